/* One Lox machine: its heap, its roots and its way out of an error. */
#ifndef LOX_VM_H
#define LOX_VM_H

#include <setjmp.h>
#include <stdio.h>
#include <vlhgc.h>
#include <vlhgc/weak.h>

#include "code.h"

enum {
    STACK_SLOTS = 1 << 20,   /* no frame starts above this */
    FRAME_SLOTS = UINT16_MAX /* nor is one larger than this */
};

/* What lox_run returns, which is also the program's exit status. */
enum outcome { LOX_OK = 0, LOX_COMPILE_ERROR = 65, LOX_RUNTIME_ERROR = 70 };

struct frame {
    struct instruction *ip; /* saved before a call, an allocation or an error */
    value closure;
};

struct symbol_entry {
    value global;
    value text;
    size_t local; /* while compiling: the innermost local of this name, counted from 1, or 0 */
};

struct vm {
    vlhgc_heap *heap;
    vlhgc_mutator *mutator;
    vlhgc_intern_table *strings;
    struct {
        vlhgc_type string, closure, cell, table, class, instance, bound_method;
    } types;

    /* The roots. The interpreter brings `top` and `frame` up to date before it allocates. */
    value *stack, *top;
    struct frame *frames, *frame; /* frames[0] is not used: it means that nothing runs */
    struct symbol_entry *symbols;
    size_t symbol_count, symbol_capacity;
    value open_cells; /* highest slot first; NIL ends the list */

    struct function *functions;
    symbol init;
    uint32_t last_class_serial;
    FILE *errors;
    jmp_buf *escape; /* where lox_fail goes */
};

/* On failure, returns NULL and explains in `error`. `options` are those of vlhgc_heap_new. */
struct vm *lox_new(const char *options, vlhgc_error *error);
void lox_free(struct vm *vm);

/* Compiles and runs a script. Its globals remain for the next one. */
enum outcome lox_run(struct vm *vm, const char *source, size_t length);

/* ---- For the parts of the machine ---- */

/* Compiles a script into `vm->functions`, or reports its errors. In statement.c. */
enum outcome lox_compile(struct vm *vm, const char *source, size_t length,
                         struct function **script);

/* In interpreter.c. */
void lox_interpret(struct vm *vm, struct function *script);

/* Reports a run-time error with the calls that led to it, and jumps to `vm->escape`. */
_Noreturn void lox_fail(struct vm *vm, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

/* Passes on the result of an allocation, unless it failed. */
static inline void *or_fail(struct vm *vm, void *memory) {
    if (!memory)
        lox_fail(vm, "Out of memory.");
    return memory;
}

/* Makes room in a malloc'd array for the element at index `count`. */
void *lox_grow(struct vm *vm, void *array, size_t count, size_t *capacity, size_t element_bytes);

/* Frees the functions that were compiled after `newest_kept`. */
void lox_free_functions(struct vm *vm, const struct function *newest_kept);

#endif
