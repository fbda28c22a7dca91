/* Tells the collector about Scheme's objects, and makes them. */
#include "buffer.h"
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vlhgc/weak.h>

enum { RESERVE_BYTES = 128 << 10 };

struct runtime rt;

struct spelling {
    const char *text;
    size_t bytes;
};

static bool is_spelled(const void *address, const void *wanted) {
    const struct symbol *symbol = address;
    const struct spelling *spelling = wanted;
    return symbol->bytes == spelling->bytes && !memcmp(symbol->text, spelling->text, symbol->bytes);
}

static bool register_types(vlhgc_heap *heap) {
    vlhgc_type *types = rt.types;
    types[PAIR] = VLHGC_TYPE(heap, struct pair, car, cdr);
    types[CLOSURE] = VLHGC_ARRAY_TYPE(heap, captured, struct closure);
    types[BOX] = VLHGC_TYPE(heap, struct box, content);
    types[FLONUM] = VLHGC_TYPE(heap, struct flonum);
    types[SYMBOL] = VLHGC_BYTES_TYPE(heap, text, struct symbol);
    types[STRING] = VLHGC_BYTES_TYPE(heap, chars, struct string);
    types[BYTEVECTOR] = VLHGC_BYTES_TYPE(heap, bytes, struct bytevector);
    types[VECTOR] = VLHGC_ARRAY_TYPE(heap, items, struct vector);
    types[VALUES] = vlhgc_type_new(heap, "values", sizeof(size_t), VLHGC_REFERENCE_TAIL, NULL, 0);
    types[RECORD] = VLHGC_ARRAY_TYPE(heap, fields, struct record, type);
    types[CONDITION] = VLHGC_TYPE(heap, struct condition, message, irritants);
    types[PORT] = VLHGC_TYPE(heap, struct port);
    types[SEGMENT] = VLHGC_ARRAY_TYPE(heap, slots, struct segment, parent);
    return vlhgc_type_id(types[SEGMENT]) == SEGMENT;
}

bool heap_open(const char *options, vlhgc_error *error) {
    static value statics[MAX_STATICS];
    rt.statics = statics;
    rt.statics_end = statics + KNOWN;
    if (!(rt.heap = vlhgc_heap_new(options, error)))
        return false;
    snprintf(error->message, sizeof error->message, "out of memory");
    return vlhgc_use_low_tags(rt.heap, 1 << TAG_PAIR | 1 << TAG_OBJECT | 1 << TAG_CLOSURE) &&
           register_types(rt.heap) && (rt.symbols = vlhgc_intern_table_new(rt.heap, is_spelled)) &&
           vlhgc_root_stack(rt.heap, "globals and constants", statics, &rt.statics_end) &&
           (rt.m = vlhgc_attach(rt.heap));
}

void heap_close(void) {
    vlhgc_heap_free(rt.heap);
}

void keep_reserve(void) {
    if (rt.statics[RESERVE])
        return;
    void *reserve = vlhgc_new_array(rt.m, rt.types[BYTEVECTOR], RESERVE_BYTES);
    rt.statics[RESERVE] = reserve ? object(reserve) : 0;
}

int add_static(value v) {
    if (rt.statics_end == rt.statics + MAX_STATICS)
        fail(UNBOUND, "more than %d global variables and constants", MAX_STATICS);
    *rt.statics_end++ = v;
    return (int)(rt.statics_end - rt.statics) - 1;
}

void *allocate(enum type type, size_t length) {
    void *address = vlhgc_new_array(rt.m, rt.types[type], length);
    if (!address)
        raise_heap_full();
    return address;
}

value cons(value car, value cdr) {
    VLHGC_ROOTS(rt.m, &car, &cdr);
    struct pair *pair = vlhgc_new(rt.m, rt.types[PAIR]);
    if (!pair)
        raise_heap_full();
    *pair = (struct pair){car, cdr};
    return (value)pair + TAG_PAIR;
}

value make_flonum(double number) {
    struct flonum *flonum = allocate(FLONUM, 0);
    flonum->number = number;
    return object(flonum);
}

value make_sequence(enum type type, size_t length) {
    size_t *sequence = allocate(type, length);
    *sequence = length;
    return object(sequence);
}

value list_of(const value *rooted_items, size_t count) {
    value list = NIL;
    while (count)
        list = cons(rooted_items[--count], list);
    return list;
}

value list_to_vector(enum type type, value list) {
    VLHGC_ROOTS(rt.m, &list);
    value vector = make_sequence(type, checked_length(list));
    for (value *item = AS(vector, vector)->items; list != NIL; list = CDR(list))
        *item++ = CAR(list);
    return vector;
}

value make_string(const char *text, size_t bytes) {
    size_t length = 0;
    for (size_t at = 0; at < bytes; length++)
        decode_utf8(text, bytes, &at);
    value string = make_sequence(STRING, length);
    for (size_t at = 0, i = 0; i < length; i++)
        AS(string, string)->chars[i] = decode_utf8(text, bytes, &at);
    return string;
}

uint64_t hash_text(const char *text, size_t bytes) {
    uint64_t hash = bytes;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ (uint8_t)text[i]) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* The table is weak: a symbol that nothing else refers to is collected. */
value intern(const char *text, size_t bytes) {
    struct spelling spelling = {bytes ? text : "", bytes};
    uint64_t hash = hash_text(text, bytes);
    struct symbol *symbol = vlhgc_intern_find(rt.m, rt.symbols, hash, &spelling);
    if (symbol)
        return object(symbol);
    symbol = allocate(SYMBOL, bytes + 1);
    symbol->bytes = bytes;
    memcpy(symbol->text, spelling.text, bytes);
    if (!vlhgc_intern_add(rt.m, rt.symbols, hash, &spelling, symbol))
        raise_heap_full();
    return object(symbol);
}
