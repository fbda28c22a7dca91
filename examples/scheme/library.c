/* import, define-library, cond-expand and include. */
#include "buffer.h"
#include "host.h"
#include "tree.h"

/* A set of exports is a list of (outer name . identifier), each identifier an alias that resolves
 * in its library. */
static struct syntax *libraries = &nil; /* (name . exports) of each that the program defined */

static bool is_among(const struct syntax *word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_word(word, words[i]))
            return true;
    return false;
}

static bool is_standard(const struct syntax *name) {
    static const char *const standard[] = {
        "base", "complex", "case-lambda", "char", "cxr",  "eval", "file",  "inexact",
        "lazy", "load",    "r5rs",        "read", "repl", "time", "write", "process-context"};
    return length_of(name) == 2 && is_word(name->car, "scheme") &&
           is_among(name->cdr->car, standard, COUNT(standard));
}

static bool same_name(const struct syntax *a, const struct syntax *b) {
    for (; a->kind == S_PAIR && b->kind == S_PAIR; a = a->cdr, b = b->cdr)
        if (!same_name(a->car, b->car))
            return false;
    if (is_identifier(a))
        return is_identifier(b) && a->name == b->name;
    return a->kind == S_LITERAL && b->kind == S_LITERAL && literal_value(a) == literal_value(b);
}

static struct syntax *assoc(const struct syntax *name, struct syntax *list) {
    EACH (rest, list)
        if (rest->car->kind == S_PAIR && same_name(name, rest->car->car))
            return rest->car;
    return NULL;
}

static struct syntax *plain(struct syntax *identifier) {
    if (!is_identifier(identifier))
        syntax_error("not an identifier:", identifier);
    return &identifier->name->identifier;
}

/* The name that `set`, such as (prefix ...), gives to an export; NULL if it leaves it out. */
static struct syntax *imported_name(struct syntax *set, struct syntax *name) {
    struct syntax *arguments = set->cdr->cdr;
    if (is_word(set->car, "prefix")) {
        static struct buffer text;
        check_form(set, 3, 3);
        buffer_clear(&text);
        buffer_add_text(&text, plain(arguments->car)->name->text);
        buffer_add_text(&text, name->name->text);
        return name_of(text.data, text.length);
    }
    if (is_word(set->car, "rename")) {
        struct syntax *renaming = assoc(name, arguments);
        return renaming && check_form(renaming, 2, 2) ? plain(renaming->cdr->car) : name;
    }
    bool listed = false;
    EACH (rest, arguments)
        listed |= same_name(rest->car, name);
    return listed == is_word(set->car, "only") ? name : NULL;
}

static struct syntax *exports_of(struct syntax *set) {
    static const char *const modifiers[] = {"only", "except", "prefix", "rename"};
    struct syntax *exports = &nil, *library = assoc(set, libraries);
    if (library)
        return library->cdr;
    if (is_standard(set)) {
        EACH (rest, builtin_names())
            exports = pair(pair(rest->car, alias_of(rest->car, &builtin_scope)), exports);
        return exports;
    }
    if (length_of(set) < 2 || !is_among(set->car, modifiers, COUNT(modifiers)))
        syntax_error("unknown library:", set);
    descend();
    struct syntax *inner = exports_of(set->cdr->car);
    ascend();
    if (!is_word(set->car, "prefix"))
        EACH (rest, set->cdr->cdr)
            if (!assoc(rest->car->kind == S_PAIR ? rest->car->car : rest->car, inner))
                syntax_error("the library does not export", rest->car);
    EACH (rest, inner) {
        struct syntax *name = imported_name(set, rest->car->car);
        if (name)
            exports = pair(pair(name, rest->car->cdr), exports);
    }
    return exports;
}

struct node *expand_import(struct syntax *form, struct scope *scope) {
    check_form(form, 1, MANY);
    if (scope->parent)
        syntax_error("import belongs at the top level:", form);
    EACH (set, form->cdr) {
        EACH (rest, is_standard(set->car) ? &nil : exports_of(set->car)) {
            struct syntax *name = rest->car->car, *inner = rest->car->cdr;
            if (inner->scope != &builtin_scope || inner->original != name)
                bind_again(name, scope, resolve(inner->original, inner->scope));
        }
    }
    return constant(literal(UNSPECIFIED));
}

/* Sorts a library's declarations into its exports and its body, both reversed. */
static void declare(struct syntax *declarations, struct scope *module, struct syntax **exports,
                    struct syntax **body) {
    descend();
    EACH (rest, declarations) {
        struct syntax *form = rest->car;
        check_form(form, 1, MANY);
        if (is_word(form->car, "export")) {
            EACH (spec, form->cdr) {
                bool renames = length_of(spec->car) == 3 && is_word(spec->car->car, "rename");
                struct syntax *inner = renames ? spec->car->cdr->car : spec->car;
                struct syntax *outer = renames ? spec->car->cdr->cdr->car : spec->car;
                *exports = pair(pair(plain(outer), alias_of(plain(inner), module)), *exports);
            }
        } else if (is_word(form->car, "cond-expand")) {
            declare(rewrite_cond_expand(form, module)->cdr, module, exports, body);
        } else if (is_word(form->car, "include-library-declarations")) {
            declare(rewrite_include(form, module)->cdr, module, exports, body);
        } else {
            *body = pair(form, *body);
        }
    }
    ascend();
}

struct node *expand_library(struct syntax *form, struct scope *scope) {
    check_form(form, 2, MANY);
    if (scope->parent)
        syntax_error("define-library belongs at the top level:", form);
    struct scope *module = permanent(sizeof *module);
    struct syntax *exports = &nil, *body = &nil;
    declare(form->cdr->cdr, module, &exports, &body);
    struct node *node = expand_body(reversed(body, &nil), module);
    libraries = pair(pair(form->cdr->car, exports), libraries);
    keep_scratch();
    return node;
}

struct syntax *features(void) {
    struct syntax *list = &nil;
    for (const char *const *name = host_features; *name; name++)
        list = pair(named(*name), list);
    list = reversed(list, LIST(named("vlhgc-scheme")));
    return pair(named("r7rs"), pair(named("ieee-float"), pair(named("full-unicode"), list)));
}

static bool holds(struct syntax *requirement) {
    if (is_identifier(requirement)) {
        EACH (rest, features())
            if (same_name(rest->car, requirement))
                return true;
        return is_word(requirement, "else");
    }
    int length = check_form(requirement, 1, MANY), count = 0;
    struct syntax *head = requirement->car;
    if (length == 2 && is_word(head, "library"))
        return is_standard(requirement->cdr->car) || assoc(requirement->cdr->car, libraries);
    descend();
    EACH (rest, requirement->cdr)
        count += holds(rest->car);
    ascend();
    if (!is_word(head, "and") && !is_word(head, "or") && !is_word(head, "not"))
        syntax_error("bad feature requirement:", requirement);
    return is_word(head, "and") ? count == length - 1 : is_word(head, "or") == (count > 0);
}

struct syntax *rewrite_cond_expand(struct syntax *form, struct scope *scope) {
    (void)scope;
    check_form(form, 1, MANY);
    EACH (clause, form->cdr)
        if (check_form(clause->car, 1, MANY) && holds(clause->car->car))
            return pair(core("begin"), clause->car->cdr);
    return LIST(core("begin"));
}

static struct syntax *include(struct syntax *form, bool fold_case) {
    struct syntax *forms = &nil;
    check_form(form, 2, MANY);
    EACH (rest, form->cdr) {
        value path = rest->car->kind == S_LITERAL ? literal_value(rest->car) : FALSE;
        if (!is(STRING, path))
            syntax_error("bad syntax:", form);
        const char *text = utf8_of(path, 0, AS(string, path)->length)->data;
        forms = reversed(read_included(text, fold_case), forms);
    }
    return pair(core("begin"), reversed(forms, &nil));
}

struct syntax *rewrite_include(struct syntax *form, struct scope *scope) {
    (void)scope;
    return include(form, false);
}

struct syntax *rewrite_include_ci(struct syntax *form, struct scope *scope) {
    (void)scope;
    return include(form, true);
}
