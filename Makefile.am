# The whole build. Each folder's Makefile.inc adds to the variables that start here.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/gc/include $(ATOMIC_OPS_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -pedantic $(WERROR) $(THREAD_FLAGS) $(SYSTEM_CFLAGS) \
	-fvisibility=hidden

# Programs take the collector's objects in, whichever libraries are built: so they run from any
# folder, and tests reach hidden functions.
AM_LDFLAGS = $(PROGRAM_LDFLAGS)
LDADD = libcollector.la

# Each file is compiled once. If a shared library is built, the static one has its objects, and so
# can go into a plug-in.
AM_LIBTOOLFLAGS = --tag=disable-static

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
check_LIBRARIES =
noinst_HEADERS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md LICENSE quickstart docs
SUFFIXES =

noinst_LTLIBRARIES = libcollector.la
libcollector_la_SOURCES =
libcollector_la_LIBADD = $(ATOMIC_OPS_LIBS) -lm
libcollector_la_LDFLAGS =

lib_LTLIBRARIES = libvlhgc.la
libvlhgc_la_SOURCES =
libvlhgc_la_LIBADD = libcollector.la
libvlhgc_la_LIBTOOLFLAGS =
libvlhgc_la_LDFLAGS = -version-info 1:0:1 -no-undefined

include_HEADERS = gc/include/vlhgc.h gc/include/vlhgc.hpp
vlhgcincludedir = $(includedir)/vlhgc
vlhgcinclude_HEADERS = \
	gc/include/vlhgc/inline.h \
	gc/include/vlhgc/inspect.h \
	gc/include/vlhgc/policy.h \
	gc/include/vlhgc/runtime.h \
	gc/include/vlhgc/stats.h \
	gc/include/vlhgc/threads.h \
	gc/include/vlhgc/weak.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = vlhgc.pc

# `make distcheck` runs this. An installed file that names the build folder would look there for its
# libraries.
installcheck-local:
	for file in $(bin_PROGRAMS); do \
	    headers=`$(OBJDUMP) -p "$(DESTDIR)$(bindir)/$$file"` || exit; \
	    case $$headers in *"$(abs_builddir)"*) echo "$$file uses the build folder"; exit 1;; esac; \
	    "$(DESTDIR)$(bindir)/$$file" --version || exit; \
	done

include lib/Makefile.inc
include gc/Makefile.inc
include gc/report/Makefile.inc
include examples/Makefile.inc
include examples/lox/Makefile.inc
include examples/scheme/Makefile.inc
include examples/view/Makefile.inc
include examples/lessons/Makefile.inc
include docs/Makefile.inc
include examples/playground/Makefile.inc
include tests/Makefile.inc
include tests/heap/Makefile.inc
include tests/report/Makefile.inc
include tests/targets/Makefile.inc
include tests/view/Makefile.inc
