/* A libFuzzer target for the Lox compiler. It runs nothing, as a program need not end, but checks
 * that the code would stay inside its function and its frame.
 *
 * Sources: examples/lox/[a-z]*.c
 * Seeds: tests/lox/programs/[a-z]*.lox */
#include <stdlib.h>

#include "examples/lox/vm.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { INPUTS_PER_MACHINE = 1000 }; /* a machine keeps every name that it has seen */

static void require(bool truth) {
    if (!truth)
        abort();
}

static void check_code(const struct function *function) {
    unsigned last = function->code[function->code_count - 1].opcode;
    require(last == OP_RETURN || last == OP_CLOSE_RETURN || last == OP_HALT);
    for (size_t i = 0; i < function->code_count; i++) {
        const struct instruction *at = &function->code[i];
        if (at->opcode >= OP_IF_TRUTHY && at->opcode <= OP_JUMP)
            require(i + (size_t)(at->jump / (int)sizeof *at) < function->code_count);
        else
            require(at->left < at->live && at->target <= at->live);
        if (at->opcode == OP_GET_CELL || at->opcode == OP_SET_CELL)
            require(at->right < function->capture_count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct vm *vm;
    static unsigned inputs;
    if (inputs++ % INPUTS_PER_MACHINE == 0) {
        if (vm) {
            fclose(vm->errors);
            lox_free(vm);
        }
        vlhgc_error error;
        vm = lox_new("heap_limit=64M,workers=1", &error);
        require(vm && (vm->errors = fopen("/dev/null", "w")));
        require(lox_run(vm, "", 0) == LOX_OK);
    }
    struct function *script;
    lox_compile(vm, (const char *)data, size, &script);
    for (const struct function *function = vm->functions; function; function = function->older)
        check_code(function);
    lox_free_functions(vm, NULL);
    return 0;
}
