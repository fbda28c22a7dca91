/* define-record-type, as plain definitions. It is in C because fields need numbers. */
#include "syntax.h"

static struct syntax *define(struct syntax *name, struct syntax *formals, struct syntax *body) {
    return LIST(core("define"), name, LIST(core("lambda"), formals, body));
}

static struct syntax *field_name(struct syntax *field) {
    if (!is_identifier(field))
        check_form(field, 1, 3);
    return is_identifier(field) ? field : field->car;
}

/* `spec` is (name field ...), or a name alone, which takes every field. */
static struct syntax *constructor(struct syntax *spec, struct syntax *type, struct syntax *fields) {
    struct syntax *names = &nil, *arguments = &nil;
    EACH (rest, fields)
        names = pair(field_name(rest->car), names);
    if (is_identifier(spec))
        spec = pair(spec, reversed(names, &nil));
    int unmatched = check_form(spec, 1, MANY) - 1;
    EACH (name, names) {
        struct syntax *argument = literal(FALSE);
        EACH (rest, spec->cdr)
            if (rest->car == name->car)
                argument = rest->car;
        unmatched -= is_identifier(argument);
        arguments = pair(argument, arguments);
    }
    if (unmatched)
        syntax_error("a constructor's arguments must be distinct fields:", spec);
    return define(spec->car, spec->cdr, pair(core("%record"), pair(type, arguments)));
}

struct syntax *rewrite_record_type(struct syntax *form, struct scope *scope) {
    (void)scope;
    check_form(form, 4, MAX_REGISTERS);
    struct syntax *name = field_name(form->cdr->car), *rest = form->cdr->cdr;
    struct syntax *spec = rest->car, *predicate = rest->cdr->car, *fields = rest->cdr->cdr;
    struct syntax *type = core("%type"), *record = core("%instance"), *content = core("%content");
    if (!is_identifier(name))
        syntax_error("bad syntax:", form);
    struct syntax *made = LIST(core("%record"), literal(FALSE), LIST(core("quote"), name));
    struct syntax *done = LIST(LIST(core("define"), name, type), LIST(core("define"), type, made));
    if (spec->kind != S_LITERAL)
        done = pair(constructor(spec, type, fields), done);
    if (predicate->kind != S_LITERAL)
        done = pair(define(predicate, LIST(record), LIST(core("%record?"), record, type)), done);
    int count = 0;
    EACH (field, fields) {
        struct syntax *index = literal(fixnum(count++));
        int length = length_of(field->car);
        if (length > 1)
            done = pair(define(field->car->cdr->car, LIST(record),
                               LIST(core("%record-ref"), record, type, index)),
                        done);
        if (length > 2)
            done = pair(define(field->car->cdr->cdr->car, LIST(record, content),
                               LIST(core("%record-set!"), record, type, content, index)),
                        done);
    }
    return pair(core("begin"), reversed(done, &nil));
}
