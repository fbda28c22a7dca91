/* Lesson 7: the two mistakes that lose objects. Both are made on purpose. */
#include <string.h>

#include "lesson.h"

static void forget_the_barrier(vlhgc_mutator *m) {
    struct node *old = node_new(m, 1);
    VLHGC_ROOTS(m, &old);
    grow_old(m);
    struct node *young = node_new(m, 42);
    old->other = young; /* should be vlhgc_store(m, &old->other, young) */
    puts(collect(m, VLHGC_PARTIAL).work.copy_objects ? "42 survived" : "42 is lost");
}

static void forget_a_root(vlhgc_mutator *m) {
    struct node *first = node_new(m, 42); /* should be followed by VLHGC_ROOTS(m, &first) */
    struct node *second = node_new(m, 1);
    VLHGC_ROOTS(m, &second);
    second->next = first;
    node_new(m, 0);
    puts(second->next->number == 42 ? "42 survived" : "42 is lost");
}

int main(int argc, char **argv) {
    bool barrier = argc == 2 && strcmp(argv[1], "barrier") == 0;
    if (!barrier && (argc != 2 || strcmp(argv[1], "root") != 0)) {
        fputs("Usage: lesson-mistakes barrier|root\n", stderr);
        return 2;
    }
    vlhgc_mutator *m = lesson_begin("");
    (barrier ? forget_the_barrier : forget_a_root)(m);
    lesson_end(m);
    return 0;
}
