# VLHGC_CHOOSE_SYSTEM: sets vlhgc_system to the host's part of lib/system/, or refuses the host.
AC_DEFUN([VLHGC_CHOOSE_SYSTEM], [
AS_CASE([$host_os],
    [linux*], [vlhgc_system=linux],
    [darwin*|freebsd*|netbsd*|openbsd*|dragonfly*], [vlhgc_system=posix],
    [mingw*], [vlhgc_system=windows],
    [emscripten*], [vlhgc_system=wasm],
    [vlhgc_system=])
AC_ARG_WITH([posix],
    [AS_HELP_STRING([--with-posix], [use only what macOS and the BSDs have too, on any Unix])],
    [AS_IF([test "$withval" != no], [vlhgc_system=posix])])
AS_IF([test -z "$vlhgc_system"],
    [AC_MSG_ERROR([libvlhgc needs Linux, macOS, a BSD, MinGW-w64 or Emscripten, not $host_os: lib/system/ has no file for it. On another Unix, try --with-posix])])
AS_CASE([$host_cpu], [x86_64|amd64|aarch64|arm64|wasm64], [],
    [AC_MSG_ERROR([libvlhgc needs x86-64, AArch64 or wasm64, not $host_cpu: it assumes little-endian 64-bit words and 48-bit addresses])])
])

# VLHGC_SET_UP_SYSTEM: the flags and libraries that the chosen system needs.
#
# Code reads a word both as uint64_t and as uintptr_t. Only Linux promises that these are one type.
AC_DEFUN([VLHGC_SET_UP_SYSTEM], [
THREAD_FLAGS=-pthread
SYSTEM_CFLAGS=-fno-strict-aliasing
AS_CASE([$vlhgc_system],
    [linux], [
        SYSTEM_CFLAGS=
        AC_SEARCH_LIBS([dladdr], [dl])
        AC_CHECK_HEADERS([valgrind/memcheck.h])],
    [posix], [
        AC_SEARCH_LIBS([dladdr], [dl])
        AC_CHECK_HEADERS([valgrind/memcheck.h])
        AC_CHECK_HEADERS([pthread_np.h], [], [], [[#include <pthread.h>]])
        vlhgc_libs=$LIBS
        LIBS="$LIBS -pthread"
        AC_CHECK_FUNCS([issetugid pthread_get_stackaddr_np pthread_getattr_np pthread_attr_get_np])
        LIBS=$vlhgc_libs],
    [windows], [
        # GCC would check formats against Microsoft's printf, though MinGW's own is used.
        # Libtool's DLL_EXPORT would tie the objects to the DLL of the threads' library.
        SYSTEM_CFLAGS="$SYSTEM_CFLAGS -Wno-format -Wp,-UDLL_EXPORT"
        # The interpreters' limits on nesting are made for a stack of 8 MiB.
        PROGRAM_LDFLAGS="-all-static -Wl,--stack,8388608"],
    [wasm], [
        # The programs are for Node, with its files and its environment.
        THREAD_FLAGS=
        PROGRAM_LDFLAGS="-sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=1MB -sMAXIMUM_MEMORY=16GB"
        PROGRAM_LDFLAGS="$PROGRAM_LDFLAGS -sSTACK_SIZE=8MB -sEXIT_RUNTIME -sEXPORTED_RUNTIME_METHODS=ENV"
        PROGRAM_LDFLAGS="$PROGRAM_LDFLAGS -sNODERAWFS -Wc,--pre-js=\$(srcdir)/examples/common/node.js"])
AC_SUBST([THREAD_FLAGS])
AC_SUBST([SYSTEM_CFLAGS])
AC_SUBST([PROGRAM_LDFLAGS])
AM_CONDITIONAL([SYSTEM_LINUX], [test "$vlhgc_system" = linux])
AM_CONDITIONAL([SYSTEM_POSIX], [test "$vlhgc_system" = posix])
AM_CONDITIONAL([SYSTEM_WINDOWS], [test "$vlhgc_system" = windows])
AM_CONDITIONAL([SYSTEM_WASM], [test "$vlhgc_system" = wasm])
])

# VLHGC_SUPPORTED_COMPILER: refuses a 32-bit ABI on such a system, and a compiler without GNU C.
AC_DEFUN([VLHGC_SUPPORTED_COMPILER], [
AS_IF([test "$GCC" != yes],
    [AC_MSG_ERROR([libvlhgc needs GCC or Clang: its headers use their attributes and built-ins])])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[char word[sizeof(void *) == 8 ? 1 : -1];]])], [],
    [AC_MSG_ERROR([libvlhgc needs 64-bit pointers: an object's header and its forwarding address share one word])])
])
