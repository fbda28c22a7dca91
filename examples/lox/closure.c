/* Closures, and the cells through which they share variables. */
#include "object.h"

/* The link of the open list at which the cell of a slot is, or belongs. */
static value *link_for(struct vm *vm, const value *slot) {
    value *link = &vm->open_cells;
    while (*link != NIL && ((struct cell *)unbox(*link))->slot > slot)
        link = &((struct cell *)unbox(*link))->contents;
    return link;
}

static value cell_for(struct vm *vm, value *slot) {
    value found = *link_for(vm, slot);
    if (found != NIL && ((struct cell *)unbox(found))->slot == slot)
        return found;

    struct cell *cell = or_fail(vm, vlhgc_new(vm->mutator, vm->types.cell));
    value *link = link_for(vm, slot); /* again, as the list may have moved */
    cell->slot = slot;
    cell->contents = *link;
    vlhgc_store(vm->mutator, link, box(TAG_OTHER, cell));
    return *link;
}

void closure_push(struct vm *vm, struct function *function, value *base) {
    struct closure *closure =
        or_fail(vm, vlhgc_new_array(vm->mutator, vm->types.closure, function->capture_count));
    closure->function = function;
    value *slot = vm->top++;
    *slot = box(TAG_CLOSURE, closure);

    for (size_t i = 0; i < function->capture_count; i++) {
        struct capture capture = function->captures[i];
        value cell = capture.in_frame
                         ? cell_for(vm, base + capture.index)
                         : ((struct closure *)unbox(vm->frame->closure))->cells[capture.index];
        closure = unbox(*slot);
        vlhgc_store(vm->mutator, &closure->cells[i], cell);
    }
}

void cells_close(struct vm *vm, const value *lowest) {
    while (vm->open_cells != NIL) {
        struct cell *cell = unbox(vm->open_cells);
        if (cell->slot < lowest)
            break;
        vm->open_cells = cell->contents;
        vlhgc_store(vm->mutator, &cell->contents, *cell->slot);
        cell->slot = NULL;
    }
}
