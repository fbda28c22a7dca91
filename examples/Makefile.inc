noinst_HEADERS += examples/common/memory_file.h examples/common/program.h
EXTRA_DIST += examples/common/node.js

bin_PROGRAMS += vlhgc-select
vlhgc_select_SOURCES = examples/select/select.c

noinst_PROGRAMS += hello
hello_SOURCES = examples/hello.c

bin_PROGRAMS += vlhgc-bench
vlhgc_bench_SOURCES = \
	examples/bench/arguments.h \
	examples/bench/bench.c \
	examples/bench/clock.h \
	examples/bench/harness.h \
	examples/bench/lifetimes.h \
	examples/bench/random.h \
	examples/bench/structures.h \
	examples/bench/survivors.h \
	examples/bench/vlhgc_backend.h \
	examples/bench/yardstick.h

noinst_PROGRAMS += bench-threads
bench_threads_SOURCES = examples/bench/threads.c

noinst_PROGRAMS += bench-marks bench-notes
bench_marks_SOURCES = examples/bench/marks.c
bench_notes_SOURCES = examples/bench/notes.c

EXTRA_DIST += \
	examples/bench/Workloads.java \
	examples/bench/arguments.py \
	examples/bench/barrier_backend.h \
	examples/bench/boehm_backend.h \
	examples/bench/compare \
	examples/bench/contenders.py \
	examples/bench/measuring.py \
	examples/bench/plots.py \
	examples/bench/tables.py \
	examples/bench/work

check_PROGRAMS += test-bench
TESTS += test-bench
test_bench_SOURCES = tests/programs/bench.c
test_bench_CPPFLAGS = $(TEST_CPPFLAGS)
test_bench_LDADD = $(TEST_LDADD)
