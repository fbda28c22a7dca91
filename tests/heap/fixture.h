/* What the tests of a heap share. Each test runs in a process of its own, with one heap. */
#ifndef VLHGC_TESTS_FIXTURE_H
#define VLHGC_TESTS_FIXTURE_H

#include <pthread.h>
#include <vlhgc/inspect.h>
#include <vlhgc/policy.h>
#include <vlhgc/threads.h>

#include "lib/basics.h"
#include "tests/support/support.h"

/* ck_assert for loops and threads: unlike that, it costs nothing while the condition holds. */
#define expect(condition) (LIKELY(condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
_Noreturn void fail_at(const char *file, int line, const char *condition);

/* A case whose tests may call open_heap. */
TCase *heap_case(Suite *suite, const char *name);

/* The same, for tests that allocate hundreds of megabytes. CK_EXCLUDE_TAGS=long leaves them out. */
TCase *long_case(Suite *suite, const char *name);

/* ---- The heap ---- */

struct node {
    struct node *next, *other;
    uint64_t id;
};
enum { NODE_BYTES = 32 };

extern vlhgc_heap *heap;
extern _Thread_local vlhgc_mutator *m;
extern vlhgc_type node_type;

/* Creates the heap and attaches to it. The end of the test frees it, if close_heap has not. */
__attribute__((format(printf, 1, 2))) void open_heap(const char *options, ...);
void close_heap(void);
extern void (*before_attaching)(void); /* unless NULL, open_heap calls it */
void configure(const char *options);
vlhgc_global_stats heap_stats(void);

/* These fail the test if the heap is full. A list's ids count down to 1. */
struct node *new_node(uint64_t id);
struct node **new_array(size_t length);
struct node *new_list(size_t length);
void check_list(const struct node *list, size_t length);
void make_garbage(size_t bytes);

/* Allocates so many bytes, a quarter of them as lists of CHURN_BYTES that replace random slots of
 * the rooted `*table`, so that old data dies all over the heap. It is the same in every run. */
enum { CHURN_BYTES = 8 * NODE_BYTES };
void churn(struct node ***table, size_t slots, size_t bytes);

/* For intern tables of nodes: `wanted` points to an id. */
vlhgc_equal_fn node_has_id;

/* ---- Cycles ---- */

/* The last cycle, whose pointers are no longer valid, and totals over all cycles. */
extern struct seen {
    vlhgc_cycle cycle;
    vlhgc_copy_forward_stats work;
    vlhgc_remembered_set_stats lists;
    vlhgc_mark_stats mark;
    uint64_t cycles, aborts, traced_objects, ephemeron_visits;
    uint64_t reasons[VLHGC_WHOLE_HEAP + 1], causes[VLHGC_CAUSE_DIRTY_CARDS + 1];
    vlhgc_cycle_fn *also; /* a test's own callback */
} seen;

/* Runs increments until a global mark has ended and has been swept. */
void finish_mark(void);

/* Ways to collect, for loop tests. Each evacuates eden, or tries to. */
enum way { BY_COPYING, BY_ABORTING, BY_MARKING, BY_COMPACTING, WAY_COUNT };
void collect_by(enum way way);
void collect_every_way(void);

/* Takes every region that it may. */
vlhgc_policy_fn choose_everything;

/* The region in which an object starts, as it is now. Moves. */
vlhgc_region_stats region_holding(const void *object);

/* ---- The C stack ---- */

/* Keeps a function's locals in a frame of its own, and out of AddressSanitizer's fake stacks. */
#define ON_THE_REAL_STACK __attribute__((noinline, no_sanitize("address")))

/* Overwrites what earlier calls left below the caller's frame. */
void scrub_stack(void);

/* ---- Threads and processes ---- */

pthread_t start_thread(void *(*run)(void *), void *data);

/* Waits inside a blocking section. */
void join_thread(pthread_t thread);

/* Runs `scenario` in a child process, and gives its status and its standard error. */
struct test_run run_in_child(void (*scenario)(void));

size_t resident_bytes(void);
size_t peak_resident_bytes(void);
size_t shared_written_bytes(void); /* that another process has too, as after a fork */
size_t mapped_bytes(void);
size_t writable_bytes(void); /* of those */
size_t mapping_count(void);
size_t thread_count(void);

/* A sanitizer's own memory and threads would be counted with the heap's. */
bool is_sanitized(void);
bool is_thread_sanitized(void);

/* ---- The cases of test-heap ---- */

void add_address_tests(Suite *suite);
void add_age_tests(Suite *suite);
void add_allocation_tests(Suite *suite);
void add_callback_tests(Suite *suite);
void add_counter_tests(Suite *suite);
void add_cycle_tests(Suite *suite);
void add_debugging_tests(Suite *suite);
void add_ending_tests(Suite *suite);
void add_hole_tests(Suite *suite);
void add_inspection_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_mistake_tests(Suite *suite);
void add_pause_tests(Suite *suite);
void add_note_tests(Suite *suite);
void add_pretenuring_tests(Suite *suite);
void add_reference_tests(Suite *suite);
void add_regression_tests(Suite *suite);
void add_root_tests(Suite *suite);
void add_section_tests(Suite *suite);
void add_selection_tests(Suite *suite);
void add_sizing_tests(Suite *suite);
void add_sleep_tests(Suite *suite);
void add_slot_tests(Suite *suite);
void add_special_tests(Suite *suite);
void add_statistics_tests(Suite *suite);
void add_steering_tests(Suite *suite);
void add_table_tests(Suite *suite);
void add_thread_tests(Suite *suite);
void add_worker_tests(Suite *suite);

#endif
