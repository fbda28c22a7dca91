/* Strings. Those of the source text are interned, and numbered as symbols. Those made at run time
 * are not: most die uncompared, and then they cost the collector nothing. */
#include "object.h"

struct text {
    const char *chars;
    size_t length;
};

/* FNV-1a. */
static uint64_t hash_of(struct text text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.chars[i]) * 0x100000001b3;
    return hash;
}

bool string_equals(const void *address, const void *wanted) {
    const struct string *string = address;
    const struct text *text = wanted;
    return string->length == text->length && memcmp(string->chars, text->chars, text->length) == 0;
}

static struct string *allocate(struct vm *vm, size_t length) {
    struct string *string = or_fail(
        vm,
        length > UINT32_MAX ? NULL : vlhgc_new_array(vm->mutator, vm->types.string, length + 1));
    string->length = (uint32_t)length;
    return string;
}

value string_concatenate(struct vm *vm, const value *left, const value *right) {
    size_t left_length = ((struct string *)unbox(*left))->length;
    size_t right_length = ((struct string *)unbox(*right))->length;
    struct string *both = allocate(vm, left_length + right_length);
    memcpy(both->chars, ((struct string *)unbox(*left))->chars, left_length);
    memcpy(both->chars + left_length, ((struct string *)unbox(*right))->chars, right_length);
    return box(TAG_STRING, both);
}

symbol symbol_for(struct vm *vm, const char *chars, size_t length) {
    struct text text = {chars, length};
    uint64_t hash = hash_of(text);
    struct string *string = vlhgc_intern_find(vm->mutator, vm->strings, hash, &text);
    if (string)
        return string->symbol;

    vm->symbols =
        lox_grow(vm, vm->symbols, vm->symbol_count, &vm->symbol_capacity, sizeof *vm->symbols);
    string = allocate(vm, length);
    memcpy(string->chars, chars, length);
    or_fail(vm, vlhgc_intern_add(vm->mutator, vm->strings, hash, &text, string));
    string->symbol = (symbol)vm->symbol_count++;
    vm->symbols[string->symbol] =
        (struct symbol_entry){.global = ABSENT, .text = box(TAG_STRING, string)};
    return string->symbol;
}
