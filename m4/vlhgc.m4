# VLHGC_SUPPORTED_HOST: refuses a system that the collector cannot run on.
AC_DEFUN([VLHGC_SUPPORTED_HOST], [
AS_CASE([$host_os], [linux*], [],
    [AC_MSG_ERROR([libvlhgc needs Linux, not $host_os: it relies on Linux's mmap, madvise and cgroups])])
AS_CASE([$host_cpu], [x86_64|aarch64], [],
    [AC_MSG_ERROR([libvlhgc needs x86-64 or AArch64, not $host_cpu: it assumes little-endian 64-bit words and 48-bit addresses])])
])

# VLHGC_SUPPORTED_COMPILER: refuses a 32-bit ABI on such a system, and a compiler without GNU C.
AC_DEFUN([VLHGC_SUPPORTED_COMPILER], [
AS_IF([test "$GCC" != yes],
    [AC_MSG_ERROR([libvlhgc needs GCC or Clang: its headers use their attributes and built-ins])])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[char word[sizeof(void *) == 8 ? 1 : -1];]])], [],
    [AC_MSG_ERROR([libvlhgc needs 64-bit pointers: an object's header and its forwarding address share one word])])
])
