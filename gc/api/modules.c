#include "gc/api/modules.h"

#include <stdlib.h>

#include "gc/api/api.h"
#include "lib/system.h"

struct module {
    struct module *next;
    void *handle;
};

bool vlhgc_modules_hold(vlhgc_heap *heap, uintptr_t address) {
    void *handle = vlhgc_system_hold_module((const void *)address);
    if (!handle)
        return true;
    struct module *module = malloc(sizeof *module);
    if (!module) {
        vlhgc_system_let_module_go(handle);
        return false;
    }
    LOCKED_HEAP(held, heap);
    *module = (struct module){heap->modules, handle};
    heap->modules = module;
    return true;
}

void vlhgc_modules_let_go(struct module *modules) {
    for (struct module *next; modules; modules = next) {
        next = modules->next;
        vlhgc_system_let_module_go(modules->handle);
        free(modules);
    }
}
