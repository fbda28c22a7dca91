/* The compiler's memory, its names, and the way between data and syntax. */
#include "syntax.h"
#include "printer.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10, NAME_BUCKETS = 4096 };

struct syntax nil = {.kind = S_LITERAL, .word = NIL};

struct arena {
    struct block {
        struct block *older;
        char *end;
        char start[];
    } * block;
    char *top;
};

static struct arena lasting, passing, kept;
static size_t passing_bytes;
static bool keep_passing;
static int depth;

static void *take(struct arena *arena, size_t bytes) {
    bytes = (bytes + 7) & ~(size_t)7;
    if (!arena->block || bytes > (size_t)(arena->block->end - arena->top)) {
        size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        struct block *block = malloc(sizeof *block + size);
        if (!block)
            raise_heap_full();
        block->older = arena->block;
        block->end = block->start + size;
        *arena = (struct arena){block, block->start};
    }
    arena->top += bytes;
    return memset(arena->top - bytes, 0, bytes);
}

void *permanent(size_t bytes) {
    return take(&lasting, bytes);
}

void *scratch(size_t bytes) {
    if ((passing_bytes += bytes) > MAX_COMPILER_BYTES)
        fail(UNBOUND, "the code takes more than %d MiB to compile; does a macro expand for ever?",
             MAX_COMPILER_BYTES >> 20);
    return take(&passing, bytes);
}

void keep_scratch(void) {
    keep_passing = true;
}

void compiler_start(void) {
    if (keep_passing)
        kept = passing;
    while (passing.block != kept.block) {
        struct block *older = passing.block->older;
        free(passing.block);
        passing.block = older;
    }
    passing = kept;
    passing_bytes = 0;
    keep_passing = false;
    depth = 0;
}

void descend(void) {
    if (++depth > MAX_CODE_NESTING)
        fail(UNBOUND, "code is nested more than %d deep", MAX_CODE_NESTING);
}

void ascend(void) {
    depth--;
}

struct syntax *name_of(const char *text, size_t bytes) {
    static struct name *buckets[NAME_BUCKETS];
    struct name **bucket = &buckets[hash_text(text, bytes) % NAME_BUCKETS], *name;
    for (name = *bucket; name; name = name->next)
        if (name->bytes == bytes && !memcmp(name->text, text, bytes))
            return &name->identifier;
    name = permanent(sizeof *name + bytes + 1);
    name->identifier.name = name;
    name->next = *bucket;
    name->bytes = bytes;
    memcpy(name->text, text, bytes);
    *bucket = name;
    return &name->identifier;
}

struct syntax *named(const char *text) {
    return name_of(text, strlen(text));
}

static struct syntax *copy_of(struct syntax syntax) {
    return memcpy(scratch(sizeof syntax), &syntax, sizeof syntax);
}

struct syntax *alias_of(struct syntax *identifier, struct scope *scope) {
    return copy_of((struct syntax){
        .kind = S_ALIAS, .name = identifier->name, .original = identifier, .scope = scope});
}

struct syntax *pair(struct syntax *car, struct syntax *cdr) {
    return copy_of((struct syntax){.kind = S_PAIR, .car = car, .cdr = cdr});
}

struct syntax *vector_of(struct syntax *list) {
    return copy_of((struct syntax){.kind = S_VECTOR, .car = list});
}

struct syntax *literal(value v) {
    if (is_reference(v))
        return copy_of((struct syntax){.kind = S_LITERAL, .slot = add_static(v)});
    return v == NIL ? &nil : copy_of((struct syntax){.kind = S_LITERAL, .word = v});
}

struct syntax *reversed(struct syntax *list, struct syntax *tail) {
    EACH (rest, list)
        tail = pair(rest->car, tail);
    return tail;
}

struct syntax *syntax_list(struct syntax *const *items) {
    return *items ? pair(*items, syntax_list(items + 1)) : &nil;
}

int length_of(const struct syntax *list) {
    int length = 0;
    for (; list->kind == S_PAIR; list = list->cdr)
        length++;
    return list == &nil ? length : -1;
}

int check_form(struct syntax *form, int least, int most) {
    int length = length_of(form);
    if (length < least || length > most)
        syntax_error("bad syntax:", form);
    return length;
}

void syntax_error(const char *problem, struct syntax *form) {
    depth = 0;
    fail(to_datum(form), "%s", problem);
}

bool is_word(const struct syntax *syntax, const char *text) {
    return is_identifier(syntax) && !strcmp(syntax->name->text, text);
}

static struct syntax *convert(value datum, bool has_cycles);

static struct syntax *convert_list(value list, bool has_cycles) {
    struct syntax *result = &nil, **end = &result;
    if (has_cycles && count_pairs(list, NULL) < 0)
        fail(UNBOUND, "code is circular");
    for (; is_pair(list); end = &(*end)->cdr) {
        *end = pair(convert(CAR(list), has_cycles), NULL);
        list = CDR(list);
        if (has_cycles && is_word(result->car, "quote") && is_pair(list) && is_circular(CAR(list)))
            return pair(result->car, LIST(literal(CAR(list))));
    }
    *end = convert(list, has_cycles);
    return result;
}

/* A circular constant stays in the heap, as a literal that macros cannot look into. */
static struct syntax *convert(value datum, bool has_cycles) {
    if (is(SYMBOL, datum))
        return name_of(AS(symbol, datum)->text, AS(symbol, datum)->bytes);
    if (!is_pair(datum) && (!is(VECTOR, datum) || (has_cycles && is_circular(datum))))
        return literal(datum);
    struct syntax *result = &nil;
    descend();
    if (is_pair(datum)) {
        result = convert_list(datum, has_cycles);
    } else {
        for (size_t i = AS(vector, datum)->length; i--;)
            result = pair(convert(AS(vector, datum)->items[i], has_cycles), result);
        result = vector_of(result);
    }
    ascend();
    return result;
}

struct syntax *to_syntax(value datum) {
    return convert(datum, is_circular(datum));
}

value to_datum(struct syntax *syntax) {
    if (is_identifier(syntax))
        return intern(syntax->name->text, syntax->name->bytes);
    if (syntax->kind == S_LITERAL)
        return literal_value(syntax);
    if (syntax->kind == S_VECTOR)
        return list_to_vector(VECTOR, to_datum(syntax->car));
    struct syntax *tail = syntax;
    while (tail->kind == S_PAIR)
        tail = tail->cdr;
    descend();
    value list = to_datum(tail);
    VLHGC_ROOTS(rt.m, &list);
    EACH (rest, reversed(syntax, &nil)) {
        value item = to_datum(rest->car);
        list = cons(item, list);
    }
    ascend();
    return list;
}
