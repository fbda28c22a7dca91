/* Classes, instances, and the tables of their methods and fields. */
#include "object.h"

enum { SMALLEST_TABLE = 4 };

static struct table *table_new(struct vm *vm, size_t capacity) {
    size_t slots = capacity * sizeof(struct entry) / sizeof(value);
    struct table *table = or_fail(vm, vlhgc_new_array(vm->mutator, vm->types.table, slots));
    table->mask = (uint32_t)capacity - 1;
    return table;
}

static value *table_slot(value owner) {
    return has_tag(owner, TAG_INSTANCE) ? &((struct instance *)unbox(owner))->extra
                                        : &((struct class *)unbox(owner))->members;
}

static struct table *table_of(value owner) {
    return unbox(*table_slot(owner));
}

/* Gives a class or an instance a new table with the entries of `source`'s. */
static void table_rebuild(struct vm *vm, const value *owner, const value *source, size_t capacity) {
    struct table *table = table_new(vm, capacity);
    const struct table *old = table_of(*source);
    /* No barrier: the table is the newest object. */
    for (size_t i = 0; i <= old->mask; i++)
        if (old->entries[i].name)
            *table_find(box(TAG_OTHER, table), old->entries[i].name) = old->entries[i];
    table->count = old->count;
    vlhgc_store(vm->mutator, table_slot(*owner), box(TAG_OTHER, table));
}

/* The entry for a name in the table of a class or an instance, which is added if it is missing. */
static struct entry *table_claim(struct vm *vm, const value *owner, symbol name) {
    struct entry *entry = table_find(*table_slot(*owner), name);
    if (entry->name)
        return entry;
    size_t capacity = table_of(*owner)->mask + (size_t)1;
    if (table_of(*owner)->count >= capacity / 2) {
        table_rebuild(vm, owner, owner, 2 * capacity);
        entry = table_find(*table_slot(*owner), name);
    }
    table_of(*owner)->count++;
    entry->name = name;
    entry->field = NOT_A_FIELD;
    vlhgc_store(vm->mutator, &entry->contents, ABSENT);
    return entry;
}

void class_push(struct vm *vm, symbol name) {
    value members = box(TAG_OTHER, table_new(vm, SMALLEST_TABLE));
    value *slot = vm->top++;
    *slot = members;
    struct class *class = or_fail(vm, vlhgc_new(vm->mutator, vm->types.class));
    class->members = *slot;
    class->init = ABSENT;
    class->name = name;
    class->serial = vm->last_class_serial < UINT32_MAX ? ++vm->last_class_serial : 0;
    *slot = box(TAG_OTHER, class);
}

/* The field numbers come along, as the inherited methods will set the same fields. */
void class_inherit(struct vm *vm, const value *class, const value *superclass) {
    if (!is_other(*superclass, vm->types.class))
        lox_fail(vm, "Superclass must be a class.");
    table_rebuild(vm, class, superclass, table_of(*superclass)->mask + (size_t)1);
    struct class *child = unbox(*class), *parent = unbox(*superclass);
    child->field_count = parent->field_count;
    vlhgc_store(vm->mutator, &child->init, parent->init);
}

void class_add_method(struct vm *vm, const value *class, symbol name, const value *closure) {
    struct entry *entry = table_claim(vm, class, name);
    vlhgc_store(vm->mutator, &entry->contents, *closure);
    if (name == vm->init)
        vlhgc_store(vm->mutator, &((struct class *)unbox(*class))->init, *closure);
}

value class_method(struct vm *vm, const struct class *class, symbol name) {
    const struct entry *entry = table_find(class->members, name);
    if (!has_tag(entry->contents, TAG_CLOSURE))
        lox_fail(vm, "Undefined property '%s'.", symbol_text(vm, name));
    return entry->contents;
}

value method_bind(struct vm *vm, const value *receiver, value closure) {
    value *kept = vm->top++;
    *kept = closure;
    struct bound_method *bound = or_fail(vm, vlhgc_new(vm->mutator, vm->types.bound_method));
    bound->receiver = *receiver;
    bound->closure = *kept;
    return box(TAG_OTHER, bound);
}

static bool has_table(const struct instance *instance) {
    return has_tag(instance->extra, TAG_OTHER);
}

static bool has_slot(const struct vm *vm, const struct instance *instance, uint32_t field) {
    return field < vlhgc_length(vm->types.instance, instance);
}

value instance_field(const struct vm *vm, value instance, symbol name) {
    const struct instance *object = unbox(instance);
    const struct entry *member = table_find(class_of(instance)->members, name);
    if (member->name && has_slot(vm, object, member->field))
        return object->fields[member->field];
    if (!has_table(object))
        return ABSENT;
    const struct entry *entry = table_find(object->extra, name);
    return entry->name ? entry->contents : ABSENT;
}

/* Fields past the last slot all get the number MAX_FIELD_SLOTS, which no instance has. */
static uint32_t number_field(struct vm *vm, value instance, symbol name) {
    value *kept = vm->top++;
    *kept = ((struct instance *)unbox(instance))->class;
    struct entry *member = table_claim(vm, kept, name);
    struct class *class = unbox(*kept);
    if (member->field == NOT_A_FIELD)
        member->field =
            class->field_count < MAX_FIELD_SLOTS ? class->field_count++ : MAX_FIELD_SLOTS;
    return member->field;
}

void instance_set_field(struct vm *vm, const value *instance, symbol name, const value *contents) {
    uint32_t field = number_field(vm, *instance, name);
    struct instance *object = unbox(*instance);
    if (has_slot(vm, object, field)) {
        vlhgc_store(vm->mutator, &object->fields[field], *contents);
        return;
    }
    if (!has_table(object))
        vlhgc_store(vm->mutator, table_slot(*instance),
                    box(TAG_OTHER, table_new(vm, SMALLEST_TABLE)));
    struct entry *entry = table_claim(vm, instance, name);
    vlhgc_store(vm->mutator, &entry->contents, *contents);
}
