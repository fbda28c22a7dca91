/* Binds what is built in. At the start, the Scheme in builtin/ is only searched for the lines that
 * begin "(define (name" or "(define-syntax name". A definition is read when it is first needed. */
#include "port.h"
#include "tree.h"

#include <string.h>

extern const unsigned char builtin_source[];

static void bind_primitives(const struct primitive *primitive) {
    for (; primitive->name; primitive++)
        rt.statics[add_binding(named(primitive->name), &builtin_scope, GLOBAL)->slot] =
            (value)primitive << 8 | TAG_PRIMITIVE;
}

static void bind_definitions(const char *opening, int kind) {
    for (const char *at = (const char *)builtin_source; (at = strstr(at, opening)); at++) {
        const char *name = at + strlen(opening);
        add_binding(name_of(name, strcspn(name, " )\n")), &builtin_scope, kind)->source = at;
    }
}

static void bind_record_type(const char *variable, const char *name) {
    int slot = add_binding(named(variable), &builtin_scope, GLOBAL)->slot;
    rt.statics[slot] = intern(name, strlen(name));
    struct record *type = allocate(RECORD, 1);
    type->type = FALSE;
    type->fields[0] = rt.statics[slot];
    rt.statics[slot] = object(type);
}

void builtins_open(void) {
    static const struct primitive *const tables[] = {
        number_primitives, data_primitives,   sequence_primitives, text_primitives,
        port_primitives,   system_primitives, program_primitives};
    static const char *const variables[] = {"%winds", "%handlers", "%input", "%output", "%error"};
    for (size_t i = 0; i < COUNT(tables); i++)
        bind_primitives(tables[i]);
    for (size_t slot = 0; slot < COUNT(variables); slot++)
        add_binding(named(variables[slot]), &builtin_scope, GLOBAL)->slot = (int)slot;
    bind_special_forms();
    bind_inlined();
    bind_definitions("\n(define (", GLOBAL);
    bind_definitions("\n(define-syntax ", MACRO);
    rt.statics[WINDS] = rt.statics[HANDLERS] = NIL;
    rt.statics[HEAP_FULL] = make_condition(PLAIN_ERROR, make_string("out of memory", 13), NIL);
    bind_record_type("%promise-type", "promise");
    bind_record_type("%environment-type", "environment");
    open_standard_ports();
}

struct syntax *read_builtin(const struct binding *binding) {
    struct stream stream = {.memory = {.data = (char *)binding->source, .length = SIZE_MAX}};
    return to_syntax(read_datum(&stream, NULL));
}

/* One that is an instruction gets a procedure that is a call of itself, inlined. */
static struct syntax *lambda_of(const struct binding *builtin) {
    if (builtin->source) {
        struct syntax *rest = read_builtin(builtin)->cdr;
        return pair(named("lambda"), pair(rest->car->cdr, rest->cdr));
    }
    struct syntax *formals = &nil;
    for (int i = 0; i < builtin->inlined->arguments; i++)
        formals = pair(core("%argument"), formals);
    return LIST(named("lambda"), formals, pair(&builtin->name->identifier, formals));
}

static value load(const struct binding *global) {
    value *slot = &rt.statics[global->slot];
    if (*slot != UNBOUND)
        return *slot;
    if (global->builtin)
        return *slot = load(global->builtin);
    if (!global->source && !global->inlined)
        fail(intern(global->name->text, global->name->bytes), "unbound variable:");
    compiler_start();
    struct node *lambda = expand_named(lambda_of(global), &builtin_scope, global->name->text);
    return *slot = generate(lambda);
}

value load_global(int slot) {
    return load(global_in_slot(slot));
}

value builtin_value(const char *name) {
    return load(resolve(named(name), &builtin_scope));
}
