/* The least limits of the process's cgroups (v1 or v2) and their ancestors; or UINT64_MAX. */
#ifndef VLHGC_LIB_SYSTEM_CGROUP_H
#define VLHGC_LIB_SYSTEM_CGROUP_H

#include <stdint.h>

uint64_t vlhgc_cgroup_memory_bytes(const char *root);
uint64_t vlhgc_cgroup_cpus(const char *root);

#endif
