/* Sets up a machine on a heap, runs scripts on it, and reports their errors. */
#include <stdarg.h>
#include <stdlib.h>

#include "object.h"

enum {
    SCRATCH_SLOTS = 2, /* above a frame, for the functions of object.h */
    TRACE_ENDS = 32    /* calls shown at each end of a long trace */
};

static void visit_roots(void *data, vlhgc_visitor *visitor) {
    struct vm *vm = data;
    vlhgc_visit(visitor, &vm->open_cells);
    for (struct frame *frame = vm->frame; frame > vm->frames; frame--)
        vlhgc_visit(visitor, &frame->closure);
    for (size_t i = 0; i < vm->symbol_count; i++) {
        vlhgc_visit(visitor, &vm->symbols[i].global);
        vlhgc_visit(visitor, &vm->symbols[i].text);
    }
}

/* A type that could not be made needs no check here: allocating it gives NULL. */
static void describe_types(struct vm *vm) {
    vlhgc_heap *heap = vm->heap;
    vm->types.string = VLHGC_BYTES_TYPE(heap, chars, struct string);
    vm->types.closure = VLHGC_ARRAY_TYPE(heap, cells, struct closure);
    vm->types.cell = VLHGC_TYPE(heap, struct cell, contents);
    vm->types.table = VLHGC_ARRAY_TYPE(heap, entries, struct table);
    vm->types.class = VLHGC_TYPE(heap, struct class, members, init);
    vm->types.instance = VLHGC_ARRAY_TYPE(heap, fields, struct instance, class, extra);
    vm->types.bound_method = VLHGC_TYPE(heap, struct bound_method, receiver, closure);
}

static bool set_up(struct vm *vm) {
    describe_types(vm);
    vm->errors = stderr;
    vm->open_cells = NIL;
    /* Only the pages that a program reaches take memory. Each frame has at least one slot. */
    vm->top = vm->stack = malloc((STACK_SLOTS + FRAME_SLOTS + SCRATCH_SLOTS) * sizeof *vm->stack);
    vm->frame = vm->frames = malloc((STACK_SLOTS + 2) * sizeof *vm->frames);
    vm->symbols = calloc(1, sizeof *vm->symbols);
    vm->symbol_count = vm->symbol_capacity = 1;
    return vm->stack && vm->frames && vm->symbols &&
           vlhgc_use_nan_boxing(vm->heap, REFERENCE_BITS, REFERENCE_BITS) &&
           (vm->mutator = vlhgc_attach(vm->heap)) &&
           (vm->strings = vlhgc_intern_table_new(vm->heap, string_equals)) &&
           vlhgc_root_stack(vm->heap, "the value stack", vm->stack, &vm->top) &&
           vlhgc_root_callback(vm->heap, "globals, names and frames", visit_roots, vm);
}

struct vm *lox_new(const char *options, vlhgc_error *error) {
    vlhgc_heap *heap = vlhgc_heap_new(options, error);
    if (!heap)
        return NULL;
    struct vm *vm = calloc(1, sizeof *vm);
    if (vm) {
        vm->heap = heap;
        if (set_up(vm))
            return vm;
        lox_free(vm);
    } else {
        vlhgc_heap_free(heap);
    }
    snprintf(error->message, sizeof error->message, "Out of memory.");
    return NULL;
}

void lox_free_functions(struct vm *vm, const struct function *newest_kept) {
    while (vm->functions != newest_kept) {
        struct function *function = vm->functions;
        vm->functions = function->older;
        free(function->code);
        free(function->lines);
        free(function->captures);
        free(function);
    }
}

void lox_free(struct vm *vm) {
    vlhgc_heap_free(vm->heap);
    lox_free_functions(vm, NULL);
    free(vm->stack);
    free(vm->frames);
    free(vm->symbols);
    free(vm);
}

void *lox_grow(struct vm *vm, void *array, size_t count, size_t *capacity, size_t element_bytes) {
    if (count < *capacity)
        return array;
    size_t larger = 2 * count + 4;
    array = or_fail(vm, realloc(array, larger * element_bytes));
    *capacity = larger;
    return array;
}

static void print_frame(const struct vm *vm, const struct frame *frame) {
    const struct function *function = ((struct closure *)unbox(frame->closure))->function;
    unsigned line = function->lines[frame->ip - function->code];
    if (function->name)
        fprintf(vm->errors, "[line %u] in %s()\n", line, symbol_text(vm, function->name));
    else
        fprintf(vm->errors, "[line %u] in script\n", line);
}

void lox_fail(struct vm *vm, const char *format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(vm->errors, format, arguments);
    va_end(arguments);
    fputc('\n', vm->errors);

    size_t depth = (size_t)(vm->frame - vm->frames);
    for (size_t i = depth; i > 0; i--) {
        if (i > TRACE_ENDS && i + TRACE_ENDS == depth) {
            fprintf(vm->errors, "[%zu more calls]\n", i - TRACE_ENDS);
            i = TRACE_ENDS;
        }
        print_frame(vm, &vm->frames[i]);
    }
    longjmp(*vm->escape, LOX_RUNTIME_ERROR);
}

static void define_built_ins(struct vm *vm) {
    symbol clock = symbol_for(vm, "clock", strlen("clock"));
    vm->symbols[clock].global = CLOCK;
    vm->init = symbol_for(vm, "init", strlen("init"));
}

static enum outcome try_to_run(struct vm *vm, const char *source, size_t length) {
    if (setjmp(*vm->escape))
        return LOX_RUNTIME_ERROR;
    if (!vm->init)
        define_built_ins(vm);
    struct function *script;
    enum outcome outcome = lox_compile(vm, source, length, &script);
    if (outcome == LOX_OK)
        lox_interpret(vm, script);
    return outcome;
}

enum outcome lox_run(struct vm *vm, const char *source, size_t length) {
    jmp_buf escape;
    vm->escape = &escape;
    enum outcome outcome = try_to_run(vm, source, length);
    vm->escape = NULL;
    /* After an error, closures that reached a global keep their variables. */
    cells_close(vm, vm->stack);
    vm->top = vm->stack;
    vm->frame = vm->frames;
    return outcome;
}
