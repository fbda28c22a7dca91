/* Source code as the compiler sees it: a copy outside the heap, so that it needs no roots. */
#ifndef SCHEME_SYNTAX_H
#define SCHEME_SYNTAX_H

#include "runtime.h"

enum syntax_kind { S_NAME, S_ALIAS, S_PAIR, S_VECTOR, S_LITERAL };

/* An identifier is a name, of which each spelling has one, or an alias. An alias stands for an
 * identifier of a macro's template in one expansion. Unless that expansion binds it, it means what
 * the original does where the macro was defined. That is all of hygiene. */
struct syntax {
    enum syntax_kind kind;
    int slot; /* the static that holds a literal or a name's symbol; 0 if none does */
    union {
        struct {
            struct syntax *car, *cdr; /* a vector has the list of its elements in `car` */
        };
        struct {
            struct entry_in_module *entries;
            struct name *name;
            struct syntax *original;
            struct scope *scope;
        };
        value word; /* a literal that is no reference */
    };
};

struct name {
    struct syntax identifier;
    struct name *next;
    size_t bytes;
    char text[];
};

/* ---- syntax.c ---- */

extern struct syntax nil;

/* Zeroed memory that lasts until the compiler next starts, or for good after keep_scratch. */
void *scratch(size_t bytes);
void keep_scratch(void);
void compiler_start(void);

/* Zeroed memory that is never freed. */
void *permanent(size_t bytes);

/* Bracket each level of a recursion over code. */
void descend(void);
void ascend(void);

struct syntax *name_of(const char *text, size_t bytes);
struct syntax *named(const char *text);
struct syntax *alias_of(struct syntax *identifier, struct scope *scope);
struct syntax *pair(struct syntax *car, struct syntax *cdr);
struct syntax *vector_of(struct syntax *list);
struct syntax *literal(value v);
struct syntax *reversed(struct syntax *list, struct syntax *tail);

/* LIST(a, b) */
#define LIST(...) syntax_list((struct syntax *[]){__VA_ARGS__, NULL})
struct syntax *syntax_list(struct syntax *const *items);

/* NOLINTBEGIN(bugprone-macro-parentheses): `rest` is declared */
#define EACH(rest, list) \
    for (struct syntax *rest = (list); (rest)->kind == S_PAIR; (rest) = (rest)->cdr)
/* NOLINTEND(bugprone-macro-parentheses) */

/* -1 unless it is a proper list. */
int length_of(const struct syntax *list);

/* The length of a form, which must be a list of `least` to `most` elements. */
int check_form(struct syntax *form, int least, int most);
noreturn void syntax_error(const char *problem, struct syntax *form);

struct syntax *to_syntax(value datum);
value to_datum(struct syntax *syntax); /* Moves */

static inline bool is_identifier(const struct syntax *syntax) {
    return syntax->kind <= S_ALIAS;
}

/* Whether it is an identifier of this spelling, whatever it is bound to. */
bool is_word(const struct syntax *syntax, const char *text);

static inline value literal_value(const struct syntax *a_literal) {
    return a_literal->slot ? rt.statics[a_literal->slot] : a_literal->word;
}

/* ---- scope.c ---- */

/* A scope without a parent is a module: a program, a library, or what is built in. */
struct scope {
    struct scope *parent;
    struct local *locals;
};

typedef struct node *special_fn(struct syntax *form, struct scope *scope);
typedef struct syntax *rewrite_fn(struct syntax *form, struct scope *scope);

struct binding {
    enum { LOCAL, GLOBAL, SPECIAL, MACRO } kind;
    struct name *name;
    struct scope *scope;       /* where it was made; for a macro, where its templates look */
    struct variable *variable; /* LOCAL */
    special_fn *expand;        /* SPECIAL */
    rewrite_fn *rewrite;       /* a MACRO written in C */
    struct syntax *rules;      /* a MACRO's syntax-rules form */
    int slot;                  /* GLOBAL */
    struct binding *builtin;   /* the GLOBAL that gives this its value, until it is defined */
    const struct inlined *inlined;
    bool redefined;        /* code that defines or assigns it has been compiled */
    struct patch *patches; /* what undoes each inlined call of it */
    const char *source;    /* a built-in definition that has not been read yet */
    struct binding *older_global;
};

extern struct scope builtin_scope;

/* What an identifier means. One that is bound nowhere becomes a global variable. */
struct binding *resolve(struct syntax *identifier, struct scope *scope);
bool same_meaning(struct syntax *a, struct scope *scope_a, struct syntax *b, struct scope *scope_b);

/* Whether it is an identifier that means what this built-in word does. */
bool is_keyword(struct syntax *syntax, struct scope *scope, const char *word);

struct scope *inner_scope(struct scope *parent);
struct binding *add_binding(struct syntax *identifier, struct scope *scope, int kind);
void bind_again(struct syntax *identifier, struct scope *module, struct binding *binding);

/* An identifier for a built-in word, which no binding of the program can capture. */
struct syntax *core(const char *word);

/* The names of everything built in that programs can see. */
struct syntax *builtin_names(void);
struct binding *global_in_slot(int slot);

/* ---- builtins.c ---- */

void builtins_open(void);

struct syntax *read_builtin(const struct binding *binding); /* Moves */

/* Gives an unbound global its built-in value, or raises an error. Both Move. */
value load_global(int slot);
value builtin_value(const char *name);

/* ---- macro.c ---- */

void check_rules(struct syntax *rules, struct scope *scope);
struct syntax *apply_rules(const struct binding *macro, struct syntax *form, struct scope *scope);

/* ---- record.c and library.c ---- */

rewrite_fn rewrite_record_type, rewrite_cond_expand, rewrite_include, rewrite_include_ci;
special_fn expand_import, expand_library;
struct syntax *features(void);

/* ---- program.c ---- */

/* The forms of a source file, which is looked for beside the program. Moves. */
struct syntax *read_included(const char *path, bool fold_case);

#endif
