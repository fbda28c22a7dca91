libcollector_la_SOURCES += \
	lib/atomic.h \
	lib/basics.h \
	lib/bits.h \
	lib/blocks.c \
	lib/blocks.h \
	lib/cancellation.h \
	lib/checkers.c \
	lib/checkers.h \
	lib/clock.h \
	lib/exit.c \
	lib/exit.h \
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
	lib/system.h \
	lib/system/streams.h

# The seam: see lib/system.h.
UNIX_SOURCES = lib/system/unix.c lib/system/unix.h
if SYSTEM_LINUX
libcollector_la_SOURCES += $(UNIX_SOURCES) lib/system/linux.c lib/system/cgroup.c lib/system/cgroup.h
endif
if SYSTEM_POSIX
libcollector_la_SOURCES += $(UNIX_SOURCES) lib/system/posix.c
endif
if SYSTEM_WINDOWS
libcollector_la_SOURCES += lib/system/windows.c
endif
if SYSTEM_WASM
libcollector_la_SOURCES += lib/system/wasm.c lib/system/one_thread.h
endif
