/* Strings. Equal ones are the same object, found through a table that keeps none of them alive. */
#include "object.h"

struct text {
    const char *chars;
    size_t length;
};

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint64_t hash_of(struct text text) {
    uint64_t hash = text.length, word;
    size_t i = 0;
    for (; i + sizeof word <= text.length; i += sizeof word) {
        memcpy(&word, text.chars + i, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; i < text.length; i++)
        word = word << 8 | (unsigned char)text.chars[i];
    return mix(mix(hash, word), 0);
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

/* If an equal string exists, the new one is garbage at once, which costs the collector nothing. */
static struct string *intern(struct vm *vm, struct string *string) {
    struct text text = {string->chars, string->length};
    return or_fail(vm, vlhgc_intern_add(vm->mutator, vm->strings, hash_of(text), &text, string));
}

value string_concatenate(struct vm *vm, const value *left, const value *right) {
    size_t left_length = ((struct string *)unbox(*left))->length;
    size_t right_length = ((struct string *)unbox(*right))->length;
    struct string *both = allocate(vm, left_length + right_length);
    memcpy(both->chars, ((struct string *)unbox(*left))->chars, left_length);
    memcpy(both->chars + left_length, ((struct string *)unbox(*right))->chars, right_length);
    return box(TAG_STRING, intern(vm, both));
}

symbol symbol_for(struct vm *vm, const char *chars, size_t length) {
    struct text text = {chars, length};
    struct string *string = vlhgc_intern_find(vm->mutator, vm->strings, hash_of(text), &text);
    if (!string) {
        string = allocate(vm, length);
        memcpy(string->chars, chars, length);
        string = intern(vm, string);
    }
    if (!string->symbol) {
        vm->symbols =
            lox_grow(vm, vm->symbols, vm->symbol_count, &vm->symbol_capacity, sizeof *vm->symbols);
        string->symbol = (symbol)vm->symbol_count++;
        vm->symbols[string->symbol] =
            (struct symbol_entry){.global = ABSENT, .text = box(TAG_STRING, string)};
    }
    return string->symbol;
}
