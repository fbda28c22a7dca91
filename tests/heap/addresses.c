/* What a heap takes of its process: commitment, mappings and thread-specific keys. */
#include "tests/heap/fixture.h"

#include <limits.h>
#include <sys/resource.h>

/* ---- Reserving and committing ---- */

/* Core files, mlockall and strict overcommit all go by the writable mappings. */
START_TEST(only_what_is_used_is_writable) {
    enum { NODES = 32 * MIB / NODE_BYTES };
    size_t mapped = mapped_bytes(), writable = writable_bytes();
    open_heap("heap_limit=8G,deterministic=on");
    ck_assert_uint_gt(mapped_bytes(), mapped + 8192 * MIB);
    ck_assert_uint_lt(writable_bytes(), writable + 32 * MIB);
    struct node *list = new_list(NODES);
    VLHGC_ROOTS(m, &list);
    size_t at_the_peak = writable_bytes();
    ck_assert_uint_lt(at_the_peak, writable + 96 * MIB);
    check_list(list, NODES);
    list = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_lt(writable_bytes(), at_the_peak - 16 * MIB);
}
END_TEST

/* A raw word can look like an address anywhere in the reservation. */
START_TEST(the_barrier_can_read_its_tables_for_any_address) {
    open_heap("heap_limit=8G,stress=%d", _i * 1000);
    struct node *old = new_node(1);
    VLHGC_ROOTS(m, &old);
    vlhgc_collect(m, VLHGC_GLOBAL);
    size_t probes = 0;
    for (char *far = (char *)old + 64 * MIB; vlhgc_region_of(heap, far) != SIZE_MAX;
         far += 64 * MIB, probes++) {
        size_t offset = (uintptr_t)far - m->heap_start_;
        expect(vlhgc_byte_(m->cards_, offset >> VLHGC_CARD_SHIFT_) == 0);
        expect(vlhgc_byte_(m->regions_, offset >> m->region_shift_) == (_i ? VLHGC_WANTED_ : 0));
    }
    ck_assert_uint_ge(probes, 8192 / 64);
}
END_TEST

/* Pages go back by advice, which splits no mapping. */
START_TEST(scattered_free_pages_take_no_mappings) {
    enum { BUFFERS = 2000 };
    static void *buffers[BUFFERS];
    size_t mappings = mapping_count();
    open_heap("heap_limit=8G,region_size=64K,deterministic=on");
    vlhgc_root_slots(heap, "buffers", buffers, BUFFERS);
    for (size_t i = 0; i < BUFFERS; i++)
        expect((buffers[i] = vlhgc_new_bytes(m, 40 * KIB)));
    for (size_t i = 0; i < BUFFERS; i += 2)
        buffers[i] = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_lt(heap_stats().committed_bytes, BUFFERS / 2 * 64 * KIB);
    ck_assert_uint_lt(is_sanitized() ? 0 : mapping_count(), mappings + 64);
}
END_TEST

/* ---- A system that will commit no more. The limit on data stands in for strict overcommit. ----
 */

static void allow_commitment(size_t more_bytes) {
    struct rlimit limit;
    expect(getrlimit(RLIMIT_DATA, &limit) == 0);
    limit.rlim_cur = more_bytes == SIZE_MAX ? limit.rlim_max : writable_bytes() + more_bytes;
    expect(setrlimit(RLIMIT_DATA, &limit) == 0);
}

/* Returns the length of the list. */
static size_t fill_heap(struct node **list, size_t most_bytes) {
    size_t length = 0;
    for (struct node *node; (node = vlhgc_new(m, node_type)); *list = node) {
        *node = (struct node){.next = *list, .id = ++length};
        expect(length * NODE_BYTES < most_bytes);
    }
    return length;
}

/* In the second run a request is refused first, whose tables alone would take all that is left. */
START_TEST(a_failed_commit_is_a_full_heap) {
    enum { ALLOWED_BYTES = 16 * MIB };
    if (is_sanitized()) /* it would be refused its own memory */
        return;
    open_heap("heap_limit=8G,workers=1");
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    allow_commitment(ALLOWED_BYTES);
    expect(!_i || !vlhgc_new_bytes(m, 900 * MIB));
    size_t length = fill_heap(&list, ALLOWED_BYTES);
    for (enum way way = 0; way < WAY_COUNT; way++)
        collect_by(way);
    check_list(list, length);
    list = NULL;
    make_garbage(2 * ALLOWED_BYTES);
    allow_commitment(SIZE_MAX);
    ck_assert_uint_gt(length * NODE_BYTES, ALLOWED_BYTES / 2);
    check_list(new_list(2 * ALLOWED_BYTES / NODE_BYTES), 2 * ALLOWED_BYTES / NODE_BYTES);
}
END_TEST

/* ---- Many heaps ---- */

static size_t free_keys(void) {
    static pthread_key_t keys[PTHREAD_KEYS_MAX];
    size_t count = 0;
    while (count < PTHREAD_KEYS_MAX && pthread_key_create(&keys[count], NULL) == 0)
        count++;
    for (size_t i = 0; i < count; i++)
        pthread_key_delete(keys[i]);
    return count;
}

enum { MOST_HEAPS = 2000 };
static struct tenant {
    vlhgc_heap *heap;
    uint64_t *object;
} tenants[MOST_HEAPS];
static size_t tenant_count;

static void *allocate_in_each_and_exit(void *data) {
    for (size_t i = 0; i < tenant_count; i++) {
        vlhgc_mutator *mutator = vlhgc_attach(tenants[i].heap);
        expect(mutator && (tenants[i].object = vlhgc_new_bytes(mutator, sizeof(uint64_t))));
        *tenants[i].object = i;
    }
    return data;
}

/* A collection would wait for ever for a thread that its exit had not detached. */
START_TEST(thousands_of_heaps_fit_in_a_process) {
    enum { MAPPINGS_EACH = 8 }; /* Linux allows a process 65,530 */
    size_t keys = free_keys(), mappings = mapping_count(), resident = resident_bytes();
    tenant_count = is_sanitized() ? MOST_HEAPS / 10 : MOST_HEAPS;
    for (size_t i = 0; i < tenant_count; i++) {
        expect((tenants[i].heap = vlhgc_heap_new("heap_limit=16M", NULL)));
        vlhgc_root_slots(tenants[i].heap, "object", &tenants[i].object, 1);
    }
    expect(pthread_join(start_thread(allocate_in_each_and_exit, NULL), NULL) == 0);
    ck_assert_uint_ge(free_keys(), keys - 1);
    if (!is_sanitized()) {
        ck_assert_uint_lt(mapping_count(), mappings + tenant_count * MAPPINGS_EACH);
        ck_assert_uint_lt(resident_bytes(), resident + tenant_count * 256 * KIB);
    }
    for (size_t i = 0; i < tenant_count; i++) {
        vlhgc_collect(vlhgc_attach(tenants[i].heap), VLHGC_PARTIAL);
        expect(*tenants[i].object == i);
        vlhgc_heap_free(tenants[i].heap);
    }
    ck_assert_uint_lt(is_sanitized() ? 0 : mapping_count(), mappings + 16);
}
END_TEST

void add_address_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "addresses");
    tcase_set_tags(tests, "native");
    tcase_add_test(tests, only_what_is_used_is_writable);
    tcase_add_loop_test(tests, the_barrier_can_read_its_tables_for_any_address, 0, 2);
    tcase_add_test(tests, scattered_free_pages_take_no_mappings);
    tcase_add_loop_test(tests, a_failed_commit_is_a_full_heap, 0, 2);
    tcase_add_test(tests, thousands_of_heaps_fit_in_a_process);
}
