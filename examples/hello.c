/* A whole embedding: keep a short list alive while ten million cells die around it.
 *
 *   cc hello.c $(pkg-config --cflags --libs vlhgc) -o hello
 *   VLHGC_OPTIONS=summary=on ./hello */
#include <stdio.h>
#include <vlhgc.h>

struct cell {
    struct cell *next;
    long number;
};

static int sum_a_list(vlhgc_mutator *m, vlhgc_type cell_type) {
    struct cell *list = NULL;
    VLHGC_ROOTS(m, &list); /* until the block ends, `list` follows its cell when that moves */

    for (long i = 1; i <= 10000000; i++) {
        struct cell *cell = (struct cell *)vlhgc_new(m, cell_type); /* may move any object */
        if (!cell)
            return fputs("hello: the heap is full\n", stderr), 1;
        if (i % 10000 == 0) {
            cell->number = i / 10000;
            vlhgc_store(m, &cell->next, list); /* references are written through the barrier */
            list = cell;
        }
    }
    long sum = 0;
    for (struct cell *cell = list; cell; cell = cell->next)
        sum += cell->number;
    printf("The cells that survived sum to %ld.\n", sum);
    return 0;
}

int main(void) {
    vlhgc_error error;
    vlhgc_heap *heap = vlhgc_heap_new("heap_limit=16M", &error);
    if (!heap)
        return fprintf(stderr, "hello: %s\n", error.message), 1;
    vlhgc_type cell_type = VLHGC_TYPE(heap, struct cell, next); /* names its reference fields */
    vlhgc_mutator *m = vlhgc_attach(heap);
    int status = m ? sum_a_list(m, cell_type) : 1;
    vlhgc_heap_free(heap);
    return status;
}
