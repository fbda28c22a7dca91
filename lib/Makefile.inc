noinst_LTLIBRARIES += lib/libsupport.la
lib_libsupport_la_LDFLAGS =
lib_libsupport_la_SOURCES = lib/clock.h lib/system.c lib/system.h
