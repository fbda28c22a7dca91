AC_PREREQ([2.69])
AC_INIT([libvlhgc], [1.1.0])
AC_CONFIG_SRCDIR([gc/include/vlhgc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CANONICAL_HOST
VLHGC_CHOOSE_SYSTEM

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects no-define tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_PROG_CC
VLHGC_SUPPORTED_COMPILER
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([win32-dll])
AM_CONDITIONAL([BUILDS_SHARED], [test "$enable_shared" = yes])
VLHGC_SET_UP_SYSTEM

PKG_PROG_PKG_CONFIG
AS_IF([test "$vlhgc_system" != wasm],
    [PKG_CHECK_MODULES([ATOMIC_OPS], [atomic_ops], [],
        [AC_MSG_ERROR([libatomic_ops was not found (Debian: libatomic-ops-dev)])])])
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile vlhgc.pc])
AC_OUTPUT
