# Tests of a running heap, through the public interface. docs/testing.md describes them.

check_LIBRARIES += tests/heap/libmodel.a
tests_heap_libmodel_a_SOURCES = \
	tests/heap/model/basics.c \
	tests/heap/model/choosers.c \
	tests/heap/model/cycles.c \
	tests/heap/model/heap_steps.c \
	tests/heap/model/mirror.h \
	tests/heap/model/model.h \
	tests/heap/model/objects.c \
	tests/heap/model/paths.c \
	tests/heap/model/paths.h \
	tests/heap/model/plan.c \
	tests/heap/model/root_steps.c \
	tests/heap/model/row_steps.c \
	tests/heap/model/rows.c \
	tests/heap/model/run.c \
	tests/heap/model/strong_steps.c \
	tests/heap/model/table_steps.c \
	tests/heap/model/values.c \
	tests/heap/model/weak_steps.c

check_PROGRAMS += test-model
TESTS += test-model
test_model_SOURCES = tests/heap/model.c
test_model_CPPFLAGS = $(TEST_CPPFLAGS)
test_model_LDADD = tests/heap/libmodel.a $(TEST_LDADD)

check_PROGRAMS += vlhgc-soak
vlhgc_soak_SOURCES = tests/heap/soak.c
vlhgc_soak_LDADD = tests/heap/libmodel.a $(LDADD)

heap_fixture = tests/heap/fixture.c tests/heap/fixture.h tests/heap/process.c

check_PROGRAMS += test-heap
TESTS += test-heap
test_heap_SOURCES = \
	$(heap_fixture) \
	tests/heap/addresses.c \
	tests/heap/ages.c \
	tests/heap/allocation.c \
	tests/heap/boxes.c \
	tests/heap/boxes.h \
	tests/heap/callbacks.c \
	tests/heap/counters.c \
	tests/heap/cycles.c \
	tests/heap/debugging.c \
	tests/heap/endings.c \
	tests/heap/holes.c \
	tests/heap/inspection.c \
	tests/heap/memory.c \
	tests/heap/mistakes.c \
	tests/heap/pauses.c \
	tests/heap/notes.c \
	tests/heap/references.c \
	tests/heap/regressions.c \
	tests/heap/roots.c \
	tests/heap/sections.c \
	tests/heap/selection.c \
	tests/heap/sizing.c \
	tests/heap/sleep.c \
	tests/heap/slots.c \
	tests/heap/special.c \
	tests/heap/statistics.c \
	tests/heap/pretenuring.c \
	tests/heap/steering.c \
	tests/heap/suite.c \
	tests/heap/tables.c \
	tests/heap/threads.c \
	tests/heap/workers.c
test_heap_CPPFLAGS = $(TEST_CPPFLAGS)
test_heap_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-failures
TESTS += test-failures
test_failures_SOURCES = \
	$(heap_fixture) \
	tests/heap/failures.c \
	tests/heap/refusals.c \
	tests/heap/refusals.h
test_failures_CPPFLAGS = $(TEST_CPPFLAGS)
test_failures_LDADD = tests/heap/libmodel.a $(TEST_LDADD)
test_failures_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup \
	-Wl,--wrap=pthread_getattr_np,--wrap=pthread_setspecific,--wrap=pthread_key_create \
	-Wl,--wrap=mmap,--wrap=madvise,--wrap=mprotect,--wrap=pthread_create \
	-Wl,--wrap=vlhgc_system_memory_bytes

EXTRA_DIST += tests/aarch64 tests/coverage tests/plant-faults tests/planted-faults.txt
