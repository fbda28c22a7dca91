# Tests that run here, of programs that may have been built for another system: see tests/targets/run.

check_PROGRAMS += target-subject
target_subject_SOURCES = tests/targets/subject.c
target_subject_LDADD = tests/heap/libmodel.a $(LDADD)

check_PROGRAMS += test-target
TESTS += test-target
test_target_SOURCES = tests/targets/target.c
test_target_CPPFLAGS = $(TEST_CPPFLAGS)
test_target_LDADD = $(TEST_LDADD)

# test-model, with each run made by the target. It would only repeat test-model in `make check`.
EXTRA_PROGRAMS = test-target-model
test_target_model_SOURCES = tests/heap/model.c tests/targets/remote_model.c
test_target_model_CPPFLAGS = $(TEST_CPPFLAGS)
test_target_model_LDADD = tests/heap/libmodel.a $(TEST_LDADD)
test_target_model_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=model_run
CLEANFILES += test-target-model

EXTRA_DIST += \
	tests/targets/build \
	tests/targets/host.c \
	tests/targets/owner.c \
	tests/targets/plugin.c \
	tests/targets/run \
	tests/targets/toolchain
