/* Limits from the kernel. /proc/self/cgroup has a line "id:controllers:path" for each hierarchy;
 * version 2's names no controller. A limit on any ancestor binds as well. */
#include "lib/system.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNLIMITED UINT64_MAX

/* The limit that one cgroup's folder sets. */
typedef uint64_t limit_fn(const char *folder, bool version_2);

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* One of the numbers on a file's first line. "max", -1 and a missing file all mean no limit. */
static uint64_t read_number(const char *folder, const char *name, int index) {
    char line[64], *at = line;
    FILE *file = open_in(folder, name);
    if (!file)
        return UNLIMITED;
    long long number = 0;
    if (fgets(line, sizeof line, file))
        for (int i = 0; i <= index; i++)
            number = strtoll(at, &at, 10);
    fclose(file);
    return number > 0 ? (uint64_t)number : UNLIMITED;
}

static uint64_t memory_limit(const char *folder, bool version_2) {
    if (!version_2)
        return read_number(folder, "memory.limit_in_bytes", 0);
    /* Above memory.high the process is not killed, but it crawls. */
    return least(read_number(folder, "memory.max", 0), read_number(folder, "memory.high", 0));
}

static uint64_t cpu_limit(const char *folder, bool version_2) {
    uint64_t quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == UNLIMITED)
        return UNLIMITED;
    uint64_t period = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    return period == UNLIMITED ? UNLIMITED : (quota + period - 1) / period;
}

/* The least limit from the cgroup at `path` up to the top of its hierarchy. */
static uint64_t limit_along(const char *root, const char *controllers, const char *path,
                            limit_fn *limit_of) {
    char folder[PATH_MAX];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers);
    if (top >= PATH_MAX)
        return UNLIMITED;
    /* A container may mount only its own subtree, which lacks the path's first folders. */
    for (;; path = strchrnul(path + 1, '/')) {
        snprintf(folder + top, sizeof folder - (size_t)top, "%s", path);
        if (!*path || access(folder, F_OK) == 0)
            break;
    }
    uint64_t limit = UNLIMITED;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        limit = least(limit, limit_of(folder, !*controllers));
    }
    return limit;
}

static bool lists(const char *names, const char *name) {
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        if (length == strlen(name) && memcmp(names, name, length) == 0)
            return true;
    }
    return false;
}

static uint64_t cgroup_limit(const char *root, const char *controller, limit_fn *limit_of) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return UNLIMITED;
    uint64_t limit = UNLIMITED;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (path && (!*controllers || lists(controllers, controller)))
            limit = least(limit, limit_along(root, controllers, path, limit_of));
    }
    fclose(file);
    return limit;
}

uint64_t vlhgc_system_memory_bytes(const char *root) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return least(physical, cgroup_limit(root, "memory", memory_limit));
}

unsigned vlhgc_system_cpus(const char *root) {
    cpu_set_t mask;
    /* It fails only on a machine with more CPUs than a cpu_set_t holds. */
    int cpus = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
    return (unsigned)least((uint64_t)cpus, cgroup_limit(root, "cpu", cpu_limit));
}
