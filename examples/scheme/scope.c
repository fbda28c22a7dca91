/* What identifiers mean. */
#include "syntax.h"

struct local {
    struct syntax *identifier;
    struct binding binding;
    struct local *next;
};

/* A module's bindings hang on their identifiers, which saves it a table. */
struct entry_in_module {
    struct scope *module;
    struct binding *binding;
    struct entry_in_module *next;
};

struct scope builtin_scope;

static struct binding *newest_global;
static struct syntax *public_names[1024];
static size_t public_count;

static struct binding *find(const struct syntax *identifier, const struct scope *scope) {
    for (struct local *local = scope->locals; local; local = local->next)
        if (local->identifier == identifier)
            return &local->binding;
    if (!scope->parent)
        for (struct entry_in_module *entry = identifier->entries; entry; entry = entry->next)
            if (entry->module == scope)
                return entry->binding;
    return NULL;
}

void bind_again(struct syntax *identifier, struct scope *module, struct binding *binding) {
    struct entry_in_module *entry = permanent(sizeof *entry);
    *entry = (struct entry_in_module){module, binding, identifier->entries};
    identifier->entries = entry;
}

static struct binding *bind_in_module(struct syntax *identifier, struct scope *module, int kind) {
    struct binding *binding = find(identifier, module);
    if (binding && kind == GLOBAL && binding->kind == GLOBAL && binding->scope == module)
        return binding;
    binding = permanent(sizeof *binding);
    *binding = (struct binding){.kind = kind, .name = identifier->name, .scope = module};
    if (kind == GLOBAL) {
        binding->slot = add_static(UNBOUND);
        binding->older_global = newest_global;
        newest_global = binding;
    }
    bind_again(identifier, module, binding);
    if (module == &builtin_scope && binding->name->text[0] != '%' &&
        public_count < COUNT(public_names))
        public_names[public_count++] = identifier;
    return binding;
}

struct binding *add_binding(struct syntax *identifier, struct scope *scope, int kind) {
    if (!is_identifier(identifier))
        syntax_error("not an identifier:", identifier);
    if (!scope->parent)
        return bind_in_module(identifier, scope, kind);
    struct local *local = scratch(sizeof *local);
    *local = (struct local){
        identifier, {.kind = kind, .name = identifier->name, .scope = scope}, scope->locals};
    scope->locals = local;
    return &local->binding;
}

struct binding *resolve(struct syntax *identifier, struct scope *scope) {
    for (;;) {
        struct binding *binding = find(identifier, scope);
        if (binding)
            return binding;
        if (scope->parent) {
            scope = scope->parent;
        } else if (identifier->kind == S_ALIAS) {
            scope = identifier->scope;
            identifier = identifier->original;
        } else {
            break;
        }
    }
    /* Every module sees the built-ins, but has variables of its own for them: to redefine `map`
     * changes nothing for anyone else. */
    struct binding *builtin =
        identifier->name->text[0] == '%' ? NULL : find(identifier, &builtin_scope);
    if (builtin && builtin->kind != GLOBAL)
        return builtin;
    struct binding *binding = bind_in_module(identifier, scope, GLOBAL);
    binding->builtin = builtin;
    return binding;
}

bool same_meaning(struct syntax *a, struct scope *scope_a, struct syntax *b,
                  struct scope *scope_b) {
    const struct binding *x = resolve(a, scope_a), *y = resolve(b, scope_b);
    return x == y || (x->kind == GLOBAL && y->kind == GLOBAL && x->name == y->name);
}

bool is_keyword(struct syntax *syntax, struct scope *scope, const char *word) {
    return is_identifier(syntax) && same_meaning(syntax, scope, named(word), &builtin_scope);
}

struct scope *inner_scope(struct scope *parent) {
    struct scope *scope = scratch(sizeof *scope);
    scope->parent = parent;
    return scope;
}

struct syntax *core(const char *word) {
    return alias_of(named(word), &builtin_scope);
}

struct syntax *builtin_names(void) {
    struct syntax *names = &nil;
    for (size_t i = 0; i < public_count; i++)
        names = pair(public_names[i], names);
    return names;
}

struct binding *global_in_slot(int slot) {
    struct binding *binding = newest_global;
    while (binding->slot != slot)
        binding = binding->older_global;
    return binding;
}
