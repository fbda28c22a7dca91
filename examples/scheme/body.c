/* Bodies and top levels, where definitions mix with expressions. A first pass finds what is
 * defined, so that the second can expand each form in sight of all of it. */
#include "tree.h"

struct step {
    struct syntax *form;
    struct node *node;
    struct binding *defined; /* NULL for an expression */
    bool is_lambda;
    struct step *next;
};

struct body {
    struct scope *scope;
    struct step *first, **end;
    int count;
};

void bind_macro(struct syntax *binding, struct scope *scope, struct scope *rules_scope) {
    check_form(binding, 2, 2);
    check_rules(binding->cdr->car, rules_scope);
    struct binding *macro = add_binding(binding->car, scope, MACRO);
    macro->rules = binding->cdr->car;
    macro->scope = rules_scope;
    if (!scope->parent)
        keep_scratch();
}

static void scan_definition(struct step *step, struct scope *scope) {
    struct syntax *form = step->form;
    check_form(form, 2, MANY);
    struct syntax *target = form->cdr->car, *rest = form->cdr->cdr;
    for (; target->kind == S_PAIR && rest != &nil; target = target->car)
        rest = LIST(pair(core("lambda"), pair(target->cdr, rest)));
    if (!is_identifier(target) || length_of(rest) > 1)
        syntax_error("bad syntax:", form);
    step->form = rest == &nil ? literal(UNSPECIFIED) : rest->car;
    if (scope->parent) {
        bind_variable(target, scope);
        step->defined = resolve(target, scope);
    } else {
        if (target->kind == S_NAME)
            resolve(target, scope); /* so that (define car car) finds the built-in value */
        step->defined = add_binding(target, scope, GLOBAL);
        redefine(step->defined);
    }
}

static void scan(struct body *body, struct syntax *forms) {
    descend();
    EACH (rest, forms) {
        struct syntax *form = rest->car;
        special_fn *special = expand_macros(&form, body->scope);
        if (special == expand_begin) {
            check_form(form, 1, MANY);
            scan(body, form->cdr);
        } else if (special == expand_syntax_definition) {
            check_form(form, 3, 3);
            bind_macro(form->cdr, body->scope, body->scope);
        } else {
            struct step *step = *body->end = scratch(sizeof *step);
            body->end = &step->next;
            body->count++;
            step->form = form;
            if (special == expand_definition)
                scan_definition(step, body->scope);
            else if (special == expand_import || special == expand_library)
                step->node = special(form, body->scope);
        }
    }
    ascend();
}

static int count_tail_calls(const struct node *node, const struct variable *variable, int count) {
    switch (node->kind) {
    case N_CALL:
        return node->count == count + 1 && node->parts[0]->kind == N_LOCAL &&
               node->parts[0]->variable == variable;
    case N_IF:
        return count_tail_calls(node->parts[1], variable, count) +
               count_tail_calls(node->parts[2], variable, count);
    case N_LOOP:
        return count_tail_calls(node->parts[0]->parts[0], variable, count) +
               count_tail_calls(node->parts[1], variable, count);
    case N_AND:
    case N_OR:
    case N_BLOCK:
        return count_tail_calls(node->parts[node->count - 1], variable, count);
    default:
        return 0;
    }
}

static struct node *as_loop(struct variable *variable, struct node *lambda, struct node *body) {
    if (variable->assigned || lambda->has_rest ||
        variable->uses != count_tail_calls(lambda->parts[0], variable, lambda->parameters) +
                              count_tail_calls(body, variable, lambda->parameters))
        return NULL;
    lambda->variable = variable;
    variable->loop = lambda;
    return node_of(N_LOOP, lambda, body);
}

static struct node *assignment(enum node_kind kind, struct variable *variable, struct node *part) {
    struct node *node = node_of(kind, part, NULL);
    node->variable = variable;
    return node;
}

static struct variable *variable_of(const struct step *step) {
    return step && step->defined ? step->defined->variable : NULL;
}

/* Adds an unbroken run of lambdas: first those that call each other directly, and then those that
 * live in boxes. Returns the step after them. */
static struct step *add_lambdas(struct node *block, struct step *run) {
    int count = 0;
    for (const struct step *step = run; step && step->is_lambda; step = step->next)
        count++;
    struct node *group = block->parts[block->count++] = new_node(N_PROCEDURES, count);
    for (group->count = 0; count--; run = run->next) {
        struct variable *variable = run->node->variable = variable_of(run);
        if (variable->assigned)
            block->parts[block->count++] = assignment(N_SET_LOCAL, variable, run->node);
        else
            group->parts[group->count++] = run->node;
    }
    return run;
}

/* Makes a loop of the last procedure, if only an expression follows it. */
static void find_loop(struct step *step) {
    while (step->next && step->next->next)
        step = step->next;
    if (!step->is_lambda || !step->next || step->next->defined)
        return;
    struct node *loop = as_loop(variable_of(step), step->node, step->next->node);
    if (loop)
        *step = (struct step){.node = loop};
}

/* The tree of expanded steps. Variables that live in boxes get them first. */
static struct node *assemble(struct step *first, int count) {
    find_loop(first);
    if (!first->next && !first->defined)
        return first->node;
    struct node *block = new_node(N_BLOCK, 3 * count + 1);
    bool ends_with_value = false;
    block->count = 0;
    for (struct step *step = first; step; step = step->next) {
        ends_with_value = !step->defined;
        if (variable_of(step) && variable_of(step)->assigned)
            block->parts[block->count++] =
                assignment(N_BIND, variable_of(step), constant(literal(UNBOUND)));
    }
    for (struct step *step = first; step;) {
        struct variable *variable = variable_of(step);
        if (step->is_lambda) {
            step = add_lambdas(block, step);
            continue;
        }
        block->parts[block->count++] =
            variable ? assignment(variable->assigned ? N_SET_LOCAL : N_BIND, variable, step->node)
                     : step->node;
        step = step->next;
    }
    if (!ends_with_value)
        block->parts[block->count++] = constant(literal(UNSPECIFIED));
    return block;
}

struct node *with_procedure(struct variable *variable, struct node *lambda, struct node *body) {
    struct binding binding = {.variable = variable};
    struct step last = {.node = body};
    struct step first = {.node = lambda, .defined = &binding, .is_lambda = true, .next = &last};
    return assemble(&first, 2);
}

static void expand_step(struct step *step, struct scope *scope) {
    if (step->node)
        return;
    step->node = step->defined ? expand_named(step->form, scope, step->defined->name->text)
                               : expand(step->form, scope);
    if (step->defined && step->defined->kind == GLOBAL) {
        step->node = node_of(N_INSTRUCTION, step->node, NULL);
        step->node->op = OP_DEFINE;
        step->node->operand = step->defined->slot;
    }
}

struct node *expand_body(struct syntax *forms, struct scope *scope) {
    struct body body = {.scope = scope, .end = &body.first};
    scan(&body, forms);
    if (!body.first)
        return constant(literal(UNSPECIFIED));
    for (struct step *step = body.first; step; step = step->next)
        step->is_lambda = variable_of(step) && expand_macros(&step->form, scope) == expand_lambda;
    /* A variable that is used before its value exists needs a box. The lambdas of an unbroken run
     * come to exist together. */
    for (struct step *step = body.first, *previous = NULL; step;
         previous = step, step = step->next) {
        if (!previous || !previous->is_lambda)
            for (const struct step *s = step; s && s->is_lambda; s = s->next)
                variable_of(s)->assigned |= variable_of(s)->uses > 0;
        expand_step(step, scope);
        if (variable_of(step) && !step->is_lambda)
            variable_of(step)->assigned |= variable_of(step)->uses > 0;
    }
    return assemble(body.first, body.count);
}
