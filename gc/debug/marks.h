/* The check of `verify=on` that a global mark is complete. */
#ifndef VLHGC_DEBUG_MARKS_H
#define VLHGC_DEBUG_MARKS_H

#include "gc/heap/heap.h"

/* For a closing mark that has nothing left to do in its stage: no root, note or black object keeps
 * a white one alive, and no revived object one that is not revived. After its last stage, nothing
 * that stays even names a white one. A fault aborts. */
void vlhgc_verify_marks(vlhgc_heap *heap);

#endif
