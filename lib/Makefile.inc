noinst_LTLIBRARIES += lib/libsupport.la
lib_libsupport_la_LDFLAGS =
lib_libsupport_la_SOURCES = \
	lib/atomic.h \
	lib/basics.h \
	lib/bits.h \
	lib/blocks.c \
	lib/blocks.h \
	lib/cancellation.h \
	lib/clock.h \
	lib/fault.c \
	lib/fault.h \
	lib/layout.c \
	lib/layout.h \
	lib/list.h \
	lib/memory.c \
	lib/memory.h \
	lib/pool.c \
	lib/pool.h \
	lib/spin.h \
	lib/stack.c \
	lib/stack.h \
	lib/system.c \
	lib/system.h
