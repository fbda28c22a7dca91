/* The objects in the collected heap. Every reference between them is a boxed value.
 *
 * A function that allocates may move any object. So it takes its operands as pointers to slots
 * below `vm->top`, and reads them again afterwards. */
#ifndef LOX_OBJECT_H
#define LOX_OBJECT_H

#include "vm.h"

/* ---- Strings and symbols: string.c ---- */

struct string {
    uint32_t length;
    symbol symbol; /* 0 if it was made at run time */
    char chars[];  /* with a NUL after them */
};

vlhgc_equal_fn string_equals;
value string_concatenate(struct vm *vm, const value *left, const value *right);

static inline bool values_equal(value a, value b) {
    if (a == b || !has_tag(a, TAG_STRING) || !has_tag(b, TAG_STRING))
        return values_same(a, b);
    const struct string *x = unbox(a), *y = unbox(b);
    return !(x->symbol && y->symbol) && x->length == y->length &&
           memcmp(x->chars, y->chars, x->length) == 0;
}

/* `chars` must lie outside the heap. A symbol's string is never collected. */
symbol symbol_for(struct vm *vm, const char *chars, size_t length);

static inline const char *symbol_text(const struct vm *vm, symbol name) {
    return ((const struct string *)unbox(vm->symbols[name].text))->chars;
}

/* ---- Closures: closure.c ---- */

/* A captured variable. It stays in its slot until it goes out of scope, and then moves in here. */
struct cell {
    value *slot;    /* NULL once it is closed */
    value contents; /* while it is open, the next open cell */
};

struct closure {
    struct function *function;
    value cells[];
};

/* Puts a closure in the slot `vm->top`, for the running frame, which starts at `base`. */
void closure_push(struct vm *vm, struct function *function, value *base);

/* Closes the cells of all slots from `lowest` up. */
void cells_close(struct vm *vm, const value *lowest);

/* ---- Classes and instances: class.c ---- */

/* To the collector an entry is two slots. The first always reads as a number, as `field` is small.
 */
struct entry {
    symbol name; /* 0 in a free entry */
    uint32_t field;
    value contents;
};

/* A hash table that is at most half full. Symbols are dense, so they are their own hashes. */
struct table {
    uint32_t mask, count;
    struct entry entries[];
};

/* A class numbers field names in the order that its instances first set them. An instance has
 * slots for the names known when it was made, and keeps any others in a table of its own. */
enum { MAX_FIELD_SLOTS = 32, NOT_A_FIELD = 255 };

struct class {
    value members; /* a table: for each name its field number, and its method or ABSENT */
    value init;    /* or ABSENT */
    symbol name;
    uint32_t serial; /* names the class in caches; 0 if the numbers have run out */
    uint32_t field_count;
    bool has_instances;
};

struct instance {
    value class;
    /* The number of `fields`, until it needs a table: then the table, which is negative if read as
     * an integer. So one comparison tells the interpreter that a field is simply in its slot. */
    value extra;
    value fields[];
};

struct bound_method {
    value receiver, closure;
};

/* The entry for a name, or else the free one where it belongs. */
static inline struct entry *table_find(value table_value, symbol name) {
    struct table *table = unbox(table_value);
    uint32_t i = name & table->mask;
    while (__builtin_expect(table->entries[i].name != name, 0) && table->entries[i].name)
        i = (i + 1) & table->mask;
    return &table->entries[i];
}

static inline struct class *class_of(value instance) {
    return unbox(((struct instance *)unbox(instance))->class);
}

static inline bool is_other(value v, vlhgc_type type) {
    return has_tag(v, TAG_OTHER) && vlhgc_type_id_of(unbox(v)) == vlhgc_type_id(type);
}

/* Puts a class in the slot `vm->top`. */
void class_push(struct vm *vm, symbol name);
void class_inherit(struct vm *vm, const value *class, const value *superclass);
void class_add_method(struct vm *vm, const value *class, symbol name, const value *closure);

/* Fails if there is no such method. */
value class_method(struct vm *vm, const struct class *class, symbol name);
value method_bind(struct vm *vm, const value *receiver, value closure);

/* Replaces the class in a slot with a new instance of it. */
static inline void instance_new(struct vm *vm, value *slot) {
    struct class *class = unbox(*slot);
    /* The first instance is about to teach the class its fields, so it gets room for any. */
    size_t count = class->has_instances ? class->field_count : MAX_FIELD_SLOTS;
    class->has_instances = true;
    struct instance *instance =
        or_fail(vm, vlhgc_new_array(vm->mutator, vm->types.instance, count));
    instance->class = *slot;
    instance->extra = count;
    for (size_t i = 0; i < count; i++)
        instance->fields[i] = ABSENT;
    *slot = box(TAG_INSTANCE, instance);
}

/* ABSENT if the instance has no such field. */
value instance_field(const struct vm *vm, value instance, symbol name);
void instance_set_field(struct vm *vm, const value *instance, symbol name, const value *contents);

#endif
