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

# Libtool builds a shared object only if it is told where that would be installed.
if BUILDS_SHARED
PLUGIN_LDFLAGS = -module -shared -avoid-version -no-undefined -rpath /nowhere
check_LTLIBRARIES = target-plugin.la target-plugin-whole.la
target_plugin_la_SOURCES = tests/targets/plugin.c
target_plugin_la_LDFLAGS = $(PLUGIN_LDFLAGS)
target_plugin_la_LIBADD = libvlhgc.la
target_plugin_whole_la_SOURCES = tests/targets/plugin.c
target_plugin_whole_la_LDFLAGS = $(PLUGIN_LDFLAGS)
target_plugin_whole_la_LIBADD = libcollector.la

check_PROGRAMS += target-host
target_host_SOURCES = tests/targets/host.c
target_host_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN_FOLDER='"$(abs_builddir)/.libs"'
target_host_LDFLAGS =
target_host_LDADD =
EXTRA_target_host_DEPENDENCIES = $(check_LTLIBRARIES)

check_PROGRAMS += test-plugins
TESTS += test-plugins
test_plugins_SOURCES = tests/targets/plugins.c
test_plugins_CPPFLAGS = $(TEST_CPPFLAGS)
test_plugins_LDADD = $(TEST_LDADD)
endif

# The rest is about this system alone.

check_PROGRAMS += test-machines
TESTS += test-machines
test_machines_SOURCES = $(heap_fixture) tests/targets/machines.c
test_machines_CPPFLAGS = $(TEST_CPPFLAGS)
test_machines_LDADD = tests/heap/libmodel.a $(TEST_LDADD)
test_machines_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=vlhgc_memory_page_bytes

# Not part of `make check`, as it needs Valgrind.
EXTRA_PROGRAMS += test-checkers target-owner target-owner-leaks
test_checkers_SOURCES = tests/targets/checkers.c
test_checkers_CPPFLAGS = $(TEST_CPPFLAGS)
test_checkers_LDADD = $(TEST_LDADD)
EXTRA_test_checkers_DEPENDENCIES = target-owner$(EXEEXT) target-owner-leaks$(EXEEXT)
target_owner_SOURCES = tests/targets/owner.c
target_owner_leaks_SOURCES = tests/targets/owner.c
target_owner_leaks_LDFLAGS = $(AM_LDFLAGS) -fsanitize=leak

CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += tests/targets/build tests/targets/run tests/targets/toolchain
