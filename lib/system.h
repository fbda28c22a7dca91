/* What the machine, its cgroups and its limits allow this process. */
#ifndef VLHGC_LIB_SYSTEM_H
#define VLHGC_LIB_SYSTEM_H

#include <stdint.h>

/* `root` is the folder that holds proc/ and sys/: "" on a real system. */

/* Physical memory, or the least limit of the process's cgroup (v1 or v2) and its ancestors. */
uint64_t vlhgc_system_memory_bytes(const char *root);

/* The CPUs that the affinity mask and the cgroup's quota allow; at least 1. */
unsigned vlhgc_system_cpus(const char *root);

#endif
