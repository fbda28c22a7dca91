/* What contest.c needs from a student. */
#ifndef LESSON_CONTEST_H
#define LESSON_CONTEST_H

#include <vlhgc/policy.h>

vlhgc_policy_fn my_policy;

#endif
