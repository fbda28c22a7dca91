/* Code with its macros expanded and its identifiers resolved. */
#ifndef SCHEME_TREE_H
#define SCHEME_TREE_H

#include "code.h"
#include "syntax.h"

struct variable {
    const char *name;
    int uses;
    bool assigned;     /* then it lives in a box, which closures and continuations share */
    struct node *loop; /* its procedure, if every use is a call that can be a jump */
    /* For generate.c: */
    struct function *owner;
    int reg;
    struct label *start;
};

enum node_kind {
    N_CONSTANT,  /* constant */
    N_LOCAL,     /* variable */
    N_GLOBAL,    /* slot, binding */
    N_SET_LOCAL, /* variable = parts[0] */
    N_IF,
    N_AND,
    N_OR,
    N_LAMBDA,      /* of `variables`, with the body parts[0] */
    N_CALL,        /* of parts[0] */
    N_PRIMITIVE,   /* a call of statics[slot], with the top `operand` registers and the parts */
    N_INSTRUCTION, /* `op` of the parts, with `operand` */
    N_INLINED,     /* `variables` = the parts; then `fast`, or `plain` if that was redefined */
    N_BLOCK,       /* the parts in turn; those of the next two kinds bind until its end */
    N_BIND,        /* variable = parts[0] */
    N_PROCEDURES,  /* each part is a lambda for its own `variable`, and sees the others */
    N_LOOP         /* runs parts[1], which may jump to the lambda parts[0] */
};

struct node {
    enum node_kind kind;
    enum opcode op;
    int slot, operand;
    struct syntax *constant;
    struct variable *variable;
    struct binding *binding;
    struct node *fast, *plain;
    bool in_a_row; /* `fast` takes its arguments from the top registers */
    const char *name;
    struct variable **variables;
    int parameters; /* the rest list included */
    bool has_rest;
    int count;
    struct node *parts[];
};

/* A procedure that is one instruction, when it is called with so many arguments. */
struct inlined {
    const char *name;
    int arguments;
    enum opcode op;
    int operand;
};

/* ---- expand.c ---- */

struct node *new_node(enum node_kind kind, int count);
struct node *node_of(enum node_kind kind, struct node *first, struct node *second);
struct node *constant(struct syntax *datum);
struct variable *bind_variable(struct syntax *identifier, struct scope *scope);

/* Each of these Moves. expand_macros stops at a form that is no macro's, and says whose it is. */
struct node *expand(struct syntax *form, struct scope *scope);
struct node *expand_named(struct syntax *form, struct scope *scope, const char *name);
special_fn *expand_macros(struct syntax **form, struct scope *scope);
special_fn expand_begin, expand_lambda, expand_definition, expand_syntax_definition;
void bind_special_forms(void);

/* ---- body.c ---- */

/* Definitions and expressions, as the whole of `scope` or as more of a module. Moves. */
struct node *expand_body(struct syntax *forms, struct scope *scope);
void bind_macro(struct syntax *binding, struct scope *scope, struct scope *rules_scope);

/* `body` in the scope of one procedure, which becomes a loop if it can. */
struct node *with_procedure(struct variable *variable, struct node *lambda, struct node *body);

/* ---- inline.c ---- */

void bind_inlined(void);

/* A faster form of a call of a global, if there is one, and otherwise the call. */
struct node *inline_call(struct node *call);

/* Turns the instruction at `site` into a jump to `target` when the global is redefined. */
void patch_if_redefined(struct binding *global, struct instruction *site,
                        const struct instruction *target);

/* Ends the inlining of a global, also in code that is compiled already, or running. */
void redefine(struct binding *global);

/* ---- generate.c ---- */

/* The closure of a lambda that captures nothing. Moves. */
value generate(struct node *lambda);

#endif
