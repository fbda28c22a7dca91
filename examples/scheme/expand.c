/* Turns expressions into trees. The forms that are not here are macros in builtin/syntax.scm. */
#include "tree.h"

struct node *new_node(enum node_kind kind, int count) {
    struct node *node = scratch(sizeof *node + (size_t)count * sizeof(struct node *));
    node->kind = kind;
    node->count = count;
    return node;
}

struct node *node_of(enum node_kind kind, struct node *first, struct node *second) {
    struct node *node = new_node(kind, second ? 2 : 1);
    node->parts[0] = first;
    if (second)
        node->parts[1] = second;
    return node;
}

struct node *constant(struct syntax *datum) {
    struct node *node = new_node(N_CONSTANT, 0);
    if (is_identifier(datum)) {
        struct syntax *name = &datum->name->identifier;
        if (!name->slot)
            name->slot = add_static(to_datum(name));
        node->constant = name;
    } else {
        node->constant = datum->kind == S_LITERAL ? datum : literal(to_datum(datum));
    }
    return node;
}

struct variable *bind_variable(struct syntax *identifier, struct scope *scope) {
    struct binding *binding = add_binding(identifier, scope, LOCAL);
    binding->variable = scratch(sizeof(struct variable));
    binding->variable->name = identifier->name->text;
    return binding->variable;
}

static struct node *expand_each(enum node_kind kind, struct syntax *forms, struct scope *scope) {
    struct node *node = new_node(kind, length_of(forms));
    for (int i = 0; i < node->count; i++, forms = forms->cdr)
        node->parts[i] = expand(forms->car, scope);
    return node;
}

static struct node *reference(struct binding *binding, struct syntax *identifier) {
    if (binding->kind != LOCAL && binding->kind != GLOBAL)
        syntax_error("a keyword is used as a variable:", identifier);
    struct node *node = new_node(binding->kind == LOCAL ? N_LOCAL : N_GLOBAL, 0);
    node->slot = binding->slot;
    node->binding = binding;
    if ((node->variable = binding->variable))
        node->variable->uses++;
    return node;
}

/* A call of a lambda expression only binds its parameters. */
static struct node *expand_call(struct syntax *form, struct scope *scope) {
    check_form(form, 1, MANY);
    struct node *call = expand_each(N_CALL, form, scope), *callee = call->parts[0];
    if (callee->kind == N_GLOBAL)
        return inline_call(call);
    if (callee->kind != N_LAMBDA || callee->has_rest || callee->parameters != call->count - 1)
        return call;
    for (int i = 0; i < callee->parameters; i++) {
        call->parts[i] = node_of(N_BIND, call->parts[i + 1], NULL);
        call->parts[i]->variable = callee->variables[i];
    }
    call->parts[call->count - 1] = callee->parts[0];
    call->kind = N_BLOCK;
    return call;
}

special_fn *expand_macros(struct syntax **form, struct scope *scope) {
    while ((*form)->kind == S_PAIR && is_identifier((*form)->car)) {
        struct binding *binding = resolve((*form)->car, scope);
        if (binding->kind != MACRO)
            return binding->expand;
        if (!binding->rewrite && !binding->rules) {
            binding->rules = read_builtin(binding)->cdr->cdr->car;
            keep_scratch();
        }
        *form =
            binding->rewrite ? binding->rewrite(*form, scope) : apply_rules(binding, *form, scope);
    }
    return NULL;
}

struct node *expand(struct syntax *form, struct scope *scope) {
    special_fn *special = expand_macros(&form, scope);
    if (is_identifier(form))
        return reference(resolve(form, scope), form);
    if (form->kind != S_PAIR && form != &nil)
        return constant(form);
    descend();
    struct node *node = (special ? special : expand_call)(form, scope);
    ascend();
    return node;
}

struct node *expand_named(struct syntax *form, struct scope *scope, const char *name) {
    struct node *node = expand(form, scope);
    if (node->kind == N_LAMBDA)
        node->name = name;
    return node;
}

static struct node *expand_quote(struct syntax *form, struct scope *scope) {
    (void)scope;
    check_form(form, 2, 2);
    return constant(form->cdr->car);
}

static struct node *expand_if(struct syntax *form, struct scope *scope) {
    if (check_form(form, 3, 4) == 3)
        form = LIST(form->car, form->cdr->car, form->cdr->cdr->car, literal(UNSPECIFIED));
    return expand_each(N_IF, form->cdr, scope);
}

static struct node *expand_and(struct syntax *form, struct scope *scope) {
    return check_form(form, 1, MANY) == 1 ? constant(literal(TRUE))
                                          : expand_each(N_AND, form->cdr, scope);
}

static struct node *expand_or(struct syntax *form, struct scope *scope) {
    return check_form(form, 1, MANY) == 1 ? constant(literal(FALSE))
                                          : expand_each(N_OR, form->cdr, scope);
}

struct node *expand_begin(struct syntax *form, struct scope *scope) {
    int length = check_form(form, 1, MANY);
    if (length <= 2)
        return length == 2 ? expand(form->cdr->car, scope) : constant(literal(UNSPECIFIED));
    return expand_each(N_BLOCK, form->cdr, scope);
}

static struct node *expand_set(struct syntax *form, struct scope *scope) {
    if (check_form(form, 3, 3) && !is_identifier(form->cdr->car))
        syntax_error("bad syntax:", form);
    struct binding *binding = resolve(form->cdr->car, scope);
    struct node *node = node_of(N_SET_LOCAL, expand(form->cdr->cdr->car, scope), NULL);
    if ((node->variable = reference(binding, form->cdr->car)->variable)) {
        node->variable->assigned = true;
        return node;
    }
    redefine(binding);
    node->kind = N_INSTRUCTION;
    node->op = OP_SET_GLOBAL;
    node->operand = binding->slot;
    return node;
}

struct node *expand_lambda(struct syntax *form, struct scope *scope) {
    check_form(form, 3, MANY);
    struct node *lambda = new_node(N_LAMBDA, 1);
    struct syntax *formals = form->cdr->car, *end = formals;
    for (; end->kind == S_PAIR; end = end->cdr)
        lambda->parameters++;
    lambda->name = "lambda";
    lambda->has_rest = end != &nil;
    lambda->parameters += lambda->has_rest;
    lambda->variables = scratch((size_t)lambda->parameters * sizeof(struct variable *));
    scope = inner_scope(scope);
    struct variable **variable = lambda->variables;
    EACH (rest, formals)
        *variable++ = bind_variable(rest->car, scope);
    if (lambda->has_rest)
        *variable = bind_variable(end, scope);
    lambda->parts[0] = expand_body(form->cdr->cdr, inner_scope(scope));
    return lambda;
}

static struct node *expand_let(struct syntax *form, struct scope *scope) {
    check_form(form, 3, MANY);
    struct syntax *label = is_identifier(form->cdr->car) ? form->cdr->car : NULL;
    struct syntax *rest = label ? form->cdr->cdr : form->cdr, *names = &nil, *values = &nil;
    if (length_of(rest->car) < 0 || rest->cdr == &nil)
        syntax_error("bad syntax:", form);
    EACH (binding, reversed(rest->car, &nil)) {
        if (length_of(binding->car) != 2)
            syntax_error("bad binding in let:", binding->car);
        names = pair(binding->car->car, names);
        values = pair(binding->car->cdr->car, values);
    }
    struct syntax *lambda = pair(core("lambda"), pair(names, rest->cdr));
    if (!label)
        return expand_call(pair(lambda, values), scope);
    struct node *call = expand_each(N_CALL, pair(literal(FALSE), values), scope);
    scope = inner_scope(scope);
    struct variable *variable = bind_variable(label, scope);
    call->parts[0] = expand(label, scope);
    return with_procedure(variable, expand_named(lambda, scope, variable->name), call);
}

static struct node *with_macros(struct syntax *form, struct scope *scope, bool recursive) {
    check_form(form, 3, MANY);
    check_form(form->cdr->car, 0, MANY);
    struct scope *inner = inner_scope(scope);
    EACH (rest, form->cdr->car)
        bind_macro(rest->car, inner, recursive ? inner : scope);
    return expand_body(form->cdr->cdr, inner_scope(inner));
}

static struct node *expand_let_syntax(struct syntax *form, struct scope *scope) {
    return with_macros(form, scope, false);
}

static struct node *expand_letrec_syntax(struct syntax *form, struct scope *scope) {
    return with_macros(form, scope, true);
}

static bool is_marked(struct syntax *form, struct scope *scope, const char *word) {
    return form->kind == S_PAIR && form->cdr->kind == S_PAIR && form->cdr->cdr == &nil &&
           is_keyword(form->car, scope, word);
}

/* The expression that builds a template, or NULL if it is constant. */
static struct syntax *quasi(struct syntax *template, int level, struct scope *scope);

static struct syntax *or_quoted(struct syntax *expression, struct syntax *template) {
    return expression ? expression : LIST(core("quote"), template);
}

static struct syntax *quasi_list(struct syntax *list, int level, struct scope *scope) {
    struct syntax *pieces = &nil;
    bool varies = false;
    do {
        struct syntax *item = list->car, *piece;
        if (!level && is_marked(item, scope, "unquote-splicing")) {
            piece = item->cdr->car;
            varies = true;
        } else {
            piece = quasi(item, level, scope);
            varies |= piece != NULL;
            piece = LIST(core("list"), or_quoted(piece, item));
        }
        pieces = pair(piece, pieces);
        list = list->cdr;
    } while (list->kind == S_PAIR && !is_marked(list, scope, "unquote"));
    struct syntax *tail = quasi(list, level, scope);
    if (!varies && !tail)
        return NULL;
    return pair(core("append"),
                reversed(pieces, list == &nil ? list : LIST(or_quoted(tail, list))));
}

static struct syntax *quasi(struct syntax *template, int level, struct scope *scope) {
    struct syntax *result = NULL;
    descend();
    if (template->kind == S_VECTOR) {
        if ((result = quasi(template->car, level, scope)))
            result = LIST(core("list->vector"), result);
    } else if (is_marked(template, scope, "unquote") ||
               is_marked(template, scope, "unquote-splicing")) {
        result = level ? quasi_list(template, level - 1, scope) : template->cdr->car;
    } else if (template->kind == S_PAIR) {
        result = quasi_list(template, level + is_marked(template, scope, "quasiquote"), scope);
    }
    ascend();
    return result;
}

static struct syntax *rewrite_quasiquote(struct syntax *form, struct scope *scope) {
    check_form(form, 2, 2);
    return or_quoted(quasi(form->cdr->car, 0, scope), form->cdr->car);
}

static struct node *expand_syntax_error(struct syntax *form, struct scope *scope) {
    (void)scope;
    check_form(form, 2, MANY);
    value parts = to_datum(form->cdr);
    raise_value(make_condition(PLAIN_ERROR, CAR(parts), CDR(parts)));
}

/* expand_body takes the definitions that are in place, and knows them by these two functions. */
struct node *expand_definition(struct syntax *form, struct scope *scope) {
    (void)scope;
    syntax_error("a definition stands where an expression must:", form);
}

struct node *expand_syntax_definition(struct syntax *form, struct scope *scope) {
    (void)scope;
    syntax_error("a macro's definition stands where an expression must:", form);
}

void bind_special_forms(void) {
    static const struct {
        const char *name;
        special_fn *expand;
        rewrite_fn *rewrite;
    } forms[] = {
        {"quote", expand_quote, NULL},
        {"if", expand_if, NULL},
        {"and", expand_and, NULL},
        {"or", expand_or, NULL},
        {"begin", expand_begin, NULL},
        {"set!", expand_set, NULL},
        {"lambda", expand_lambda, NULL},
        {"let", expand_let, NULL},
        {"let-syntax", expand_let_syntax, NULL},
        {"letrec-syntax", expand_letrec_syntax, NULL},
        {"syntax-error", expand_syntax_error, NULL},
        {"define", expand_definition, NULL},
        {"define-syntax", expand_syntax_definition, NULL},
        {"import", expand_import, NULL},
        {"define-library", expand_library, NULL},
        {"quasiquote", NULL, rewrite_quasiquote},
        {"define-record-type", NULL, rewrite_record_type},
        {"cond-expand", NULL, rewrite_cond_expand},
        {"include", NULL, rewrite_include},
        {"include-ci", NULL, rewrite_include_ci},
    };
    static const char *const markers[] = {
        "else", "=>", "...", "_", "unquote", "unquote-splicing", "syntax-rules"};
    for (size_t i = 0; i < COUNT(forms); i++) {
        struct binding *binding =
            add_binding(named(forms[i].name), &builtin_scope, forms[i].expand ? SPECIAL : MACRO);
        binding->expand = forms[i].expand;
        binding->rewrite = forms[i].rewrite;
    }
    for (size_t i = 0; i < COUNT(markers); i++)
        add_binding(named(markers[i]), &builtin_scope, GLOBAL);
}
