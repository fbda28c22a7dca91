/* syntax-rules. */
#include "syntax.h"

/* What a pattern variable matched. Under an ellipsis, `form` is a list of matches, `depth` deep. */
struct match {
    struct syntax *variable, *form;
    int depth;
    const struct syntax *repeated_in; /* the pattern before its outermost ellipsis */
    struct match *next;
};

struct expansion {
    struct syntax *ellipsis, *literals, *rules;
    bool has_own_ellipsis;
    struct scope *defined_in, *used_in;
    struct match *matched;
    struct syntax *aliases; /* those made so far, so that each identifier gets one */
};

static struct expansion open_rules(struct syntax *form, struct scope *scope) {
    struct expansion e = {.ellipsis = named("..."), .defined_in = scope, .aliases = &nil};
    struct syntax *rest = form->cdr;
    if (is_identifier(rest->car)) {
        check_form(form, 3, MANY);
        e.ellipsis = rest->car;
        e.has_own_ellipsis = true;
        rest = rest->cdr;
    }
    e.literals = rest->car;
    e.rules = rest->cdr;
    return e;
}

static bool is_literal(const struct expansion *e, const struct syntax *identifier) {
    EACH (rest, e->literals)
        if (rest->car == identifier)
            return true;
    return false;
}

static bool is_ellipsis(const struct expansion *e, struct syntax *syntax) {
    return e->ellipsis && is_identifier(syntax) && syntax->name == e->ellipsis->name &&
           !is_literal(e, syntax) &&
           (e->has_own_ellipsis || is_keyword(syntax, e->defined_in, "..."));
}

static bool is_wildcard(const struct expansion *e, struct syntax *syntax) {
    return is_word(syntax, "_") && is_keyword(syntax, e->defined_in, "_");
}

static bool starts_with_ellipsis(const struct expansion *e, const struct syntax *list) {
    return list->kind == S_PAIR && is_ellipsis(e, list->car);
}

static struct match *add(struct match *next, struct syntax *variable, struct syntax *form,
                         int depth) {
    struct match *match = scratch(sizeof *match);
    *match = (struct match){variable, form, depth, NULL, next};
    return match;
}

static struct match *find(struct match *matches, const struct syntax *variable) {
    while (matches && matches->variable != variable)
        matches = matches->next;
    return matches;
}

/* Adds each variable of a pattern, with an empty list of matches. */
static struct match *add_variables(const struct expansion *e, struct syntax *pattern, int depth,
                                   struct match *matches) {
    descend();
    for (; pattern->kind == S_PAIR; pattern = pattern->cdr)
        matches =
            add_variables(e, pattern->car, depth + starts_with_ellipsis(e, pattern->cdr), matches);
    if (pattern->kind == S_VECTOR)
        matches = add_variables(e, pattern->car, depth, matches);
    else if (is_identifier(pattern) && !is_literal(e, pattern) && !is_ellipsis(e, pattern) &&
             !is_wildcard(e, pattern))
        matches = add(matches, pattern, &nil, depth);
    ascend();
    return matches;
}

static bool match(const struct expansion *e, struct syntax *pattern, struct syntax *form,
                  struct match **matches);

/* Matches `pattern` against as much of `*form` as the patterns `after` leave over. */
static bool match_many(const struct expansion *e, struct syntax *pattern, struct syntax *after,
                       struct syntax **form, struct match **matches) {
    int count = 0;
    EACH (rest, *form)
        count++;
    EACH (rest, after)
        count--;
    struct match *outer = *matches, *all = add_variables(e, pattern, 1, outer);
    for (; count > 0; count--, *form = (*form)->cdr) {
        struct match *one = NULL;
        if (!match(e, pattern, (*form)->car, &one))
            return false;
        for (struct match *m = all; m != outer; m = m->next)
            m->form = pair(find(one, m->variable)->form, m->form);
    }
    for (struct match *m = all; m != outer; m = m->next) {
        m->form = reversed(m->form, &nil);
        m->repeated_in = pattern;
    }
    *matches = all;
    return true;
}

static bool match(const struct expansion *e, struct syntax *pattern, struct syntax *form,
                  struct match **matches) {
    for (; pattern->kind == S_PAIR; pattern = pattern->cdr) {
        if (starts_with_ellipsis(e, pattern->cdr)) {
            if (!match_many(e, pattern->car, pattern->cdr->cdr, &form, matches))
                return false;
            pattern = pattern->cdr;
        } else if (form->kind == S_PAIR && match(e, pattern->car, form->car, matches)) {
            form = form->cdr;
        } else {
            return false;
        }
    }
    if (pattern->kind == S_VECTOR)
        return form->kind == S_VECTOR && match(e, pattern->car, form->car, matches);
    if (pattern->kind == S_LITERAL)
        return form->kind == S_LITERAL && is_equal(literal_value(pattern), literal_value(form));
    if (is_literal(e, pattern))
        return is_identifier(form) && same_meaning(form, e->used_in, pattern, e->defined_in);
    *matches = add(*matches, pattern, form, 0);
    return true;
}

/* Adds a copy of each match that an ellipsis after `template` steps through. One that the `inner`
 * ellipses use up is left to them, unless it was matched in step with one that they do not. */
static struct match *add_repeated(const struct expansion *e, struct syntax *template, int inner,
                                  struct match *matches, struct match *repeated) {
    for (; template->kind == S_PAIR; template = template->cdr) {
        int more = 0;
        for (struct syntax *rest = template->cdr; starts_with_ellipsis(e, rest); rest = rest->cdr)
            more++;
        repeated = add_repeated(e, template->car, inner + more, matches, repeated);
    }
    if (template->kind == S_VECTOR)
        return add_repeated(e, template->car, inner, matches, repeated);
    const struct match *m = find(matches, template);
    if (!m || m->depth <= inner)
        return repeated;
    for (const struct match *other = matches; other; other = other->next)
        if ((other == m ||
             (m->depth > 1 && m->repeated_in && other->repeated_in == m->repeated_in)) &&
            !find(repeated, other->variable))
            repeated = add(repeated, other->variable, other->form, other->depth);
    return repeated;
}

static struct syntax *instantiate(struct expansion *e, struct syntax *template,
                                  struct match *matches);

/* Pushes on `done` what a template gives that so many ellipses follow. */
static struct syntax *instantiate_many(struct expansion *e, struct syntax *template, int ellipses,
                                       struct match *matches, struct syntax *done) {
    if (!ellipses)
        return pair(instantiate(e, template, matches), done);
    struct match *repeated = add_repeated(e, template, ellipses - 1, matches, NULL);
    if (!repeated) /* as in ((a (a ...)) ...) */
        repeated = add_repeated(e, template, ellipses - 1, e->matched, NULL);
    if (!repeated)
        syntax_error("an ellipsis follows a template with nothing to repeat:", template);
    for (;;) {
        struct match *step = matches;
        for (struct match *m = repeated; m; m = m->next) {
            if (m->form == &nil)
                return done;
            step = add(step, m->variable, m->form->car, m->depth - 1);
            m->form = m->form->cdr;
        }
        done = instantiate_many(e, template, ellipses - 1, step, done);
    }
}

static struct syntax *instantiate_identifier(struct expansion *e, struct syntax *identifier,
                                             struct match *matches) {
    const struct match *m = is_wildcard(e, identifier) ? NULL : find(matches, identifier);
    if (m && m->depth)
        syntax_error("a pattern variable lacks its ellipsis:", identifier);
    if (m)
        return m->form;
    EACH (rest, e->aliases)
        if (rest->car->original == identifier)
            return rest->car;
    e->aliases = pair(alias_of(identifier, e->defined_in), e->aliases);
    return e->aliases->car;
}

static struct syntax *instantiate(struct expansion *e, struct syntax *template,
                                  struct match *matches) {
    if (is_identifier(template))
        return instantiate_identifier(e, template, matches);
    if (template->kind == S_LITERAL)
        return template;
    if (template->kind == S_VECTOR)
        return vector_of(instantiate(e, template->car, matches));
    struct syntax *done = &nil;
    if (starts_with_ellipsis(e, template)) { /* (... template) switches ellipses off */
        struct syntax *ellipsis = e->ellipsis;
        check_form(template, 2, 2);
        e->ellipsis = NULL;
        done = instantiate(e, template->cdr->car, matches);
        e->ellipsis = ellipsis;
        return done;
    }
    while (template->kind == S_PAIR) {
        struct syntax *item = template->car;
        int ellipses = 0;
        for (template = template->cdr; starts_with_ellipsis(e, template); template = template->cdr)
            ellipses++;
        done = instantiate_many(e, item, ellipses, matches, done);
    }
    return reversed(done, instantiate(e, template, matches));
}

void check_rules(struct syntax *rules, struct scope *scope) {
    if (length_of(rules) < 2 || !is_keyword(rules->car, scope, "syntax-rules"))
        syntax_error("expected syntax-rules, but got", rules);
    struct expansion e = open_rules(rules, scope);
    check_form(e.literals, 0, MANY);
    EACH (rest, e.rules) {
        if (length_of(rest->car) != 2 || rest->car->car->kind != S_PAIR)
            syntax_error("a rule needs a pattern and a template:", rest->car);
        add_variables(&e, rest->car, 0, NULL); /* refuses what is nested too deeply to walk */
    }
}

struct syntax *apply_rules(const struct binding *macro, struct syntax *form, struct scope *scope) {
    struct expansion e = open_rules(macro->rules, macro->scope);
    e.used_in = scope;
    EACH (rest, e.rules) {
        e.matched = NULL;
        if (match(&e, rest->car->car->cdr, form->cdr, &e.matched))
            return instantiate(&e, rest->car->cdr->car, e.matched);
    }
    syntax_error("bad syntax:", form);
}
