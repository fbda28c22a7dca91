/* What main.c shares with the primitives that face the world. */
#ifndef SCHEME_PROGRAM_H
#define SCHEME_PROGRAM_H

#include "runtime.h"

enum { EXIT_USAGE = 64, EXIT_NO_INPUT = 66, EXIT_ERROR = 70 };

/* ---- system.c ---- */

extern char **command_line; /* the program's file and its arguments, and then NULL */

/* Closes every port and the heap, and ends the process. */
noreturn void finish(int status);

/* ---- program.c ---- */

/* Reads a whole program, for the built-in %run-program to run. Moves. */
void read_program(const char *path);

/* Describes a raised object on standard error. */
void report(value raised);

#endif
