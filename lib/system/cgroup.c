/* Linux's limits. /proc/self/cgroup has a line "id:controllers:path" for each hierarchy; version
 * 2's names no controller. /proc/self/mountinfo tells where each can be read, and how much of it. A
 * limit on any ancestor binds as well. */
#include "lib/system/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/basics.h"

#define UNLIMITED UINT64_MAX

/* The limit that one cgroup's folder sets. */
typedef uint64_t limit_fn(const char *folder, bool version_2);

/* One line of /proc/self/cgroup, and what is asked of it. */
struct search {
    const char *root, *controller;
    limit_fn *limit_of;
    const char *controllers, *path;
};

/* ---- One folder ---- */

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* One of the numbers after `key`, on the first line that starts with it. "max", -1 and a missing
 * file all mean no limit. */
static uint64_t read_number(const char *folder, const char *name, const char *key, int index) {
    FILE *file = open_in(folder, name);
    if (!file)
        return UNLIMITED;
    char line[128], *at = NULL;
    while (!at && fgets(line, sizeof line, file))
        at = strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
    fclose(file);
    long long number = 0;
    for (int i = 0; at && i <= index; i++)
        number = strtoll(at, &at, 10);
    return number > 0 ? (uint64_t)number : UNLIMITED;
}

static uint64_t memory_limit(const char *folder, bool version_2) {
    /* Above memory.high the process is not killed, but it crawls. */
    if (version_2)
        return min_of(read_number(folder, "memory.max", "", 0),
                      read_number(folder, "memory.high", "", 0));
    /* The second tells of ancestors that a container cannot see. */
    return min_of(read_number(folder, "memory.limit_in_bytes", "", 0),
                  read_number(folder, "memory.stat", "hierarchical_memory_limit ", 0));
}

static uint64_t cpu_limit(const char *folder, bool version_2) {
    uint64_t quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", "", 0);
    if (quota == UNLIMITED)
        return UNLIMITED;
    uint64_t period =
        read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", "", version_2);
    return period == UNLIMITED ? UNLIMITED : divide_up(quota, period);
}

/* ---- One hierarchy ---- */

/* The least limit from the cgroup at `path` up to the mount point, which is `top` and then `name`.
 */
static uint64_t limit_along(const struct search *search, const char *top, const char *name,
                            const char *path) {
    char folder[PATH_MAX];
    int length = snprintf(folder, sizeof folder, "%s%s%s", search->root, top, name);
    if (length >= PATH_MAX)
        return UNLIMITED;
    /* A container may mount only its own subtree, which lacks the path's first folders. */
    for (;; path = strchrnul(path + 1, '/')) {
        snprintf(folder + length, sizeof folder - (size_t)length, "%s", path);
        if (!*path || access(folder, F_OK) == 0)
            break;
    }
    uint64_t limit = UNLIMITED;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + length, '/')) {
        *end = '\0';
        limit = min_of(limit, search->limit_of(folder, !*search->controllers));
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

/* The next field of a line of mountinfo, where \040 stands for a space; "" if there is none. */
static const char *next_field(char **rest) {
    char *field = strsep(rest, " \n");
    if (!field)
        return "";
    char *to = field;
    for (const char *from = field; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return field;
}

/* A line is "id parent device subtree mount-point options... - type source controllers". False if
 * it does not show the process's cgroup. */
static bool limit_in_mount(const struct search *search, char *line, uint64_t *limit) {
    char *ending = strstr(line, " - ");
    if (!ending)
        return false;
    ending += strlen(" - ");
    const char *type = next_field(&ending);
    next_field(&ending);
    if (*search->controllers
            ? strcmp(type, "cgroup") != 0 || !lists(next_field(&ending), search->controller)
            : strcmp(type, "cgroup2") != 0)
        return false;
    for (int skipped = 0; skipped < 3; skipped++)
        next_field(&line);
    const char *subtree = next_field(&line), *mount_point = next_field(&line);
    size_t length = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
    if (strncmp(search->path, subtree, length) != 0 ||
        (search->path[length] && search->path[length] != '/'))
        return false;
    *limit = min_of(*limit, limit_along(search, mount_point, "", search->path + length));
    return true;
}

static uint64_t limit_in_hierarchy(const struct search *search) {
    uint64_t limit = UNLIMITED;
    bool mounted = false;
    FILE *mounts = open_in(search->root, "proc/self/mountinfo");
    if (mounts) {
        char *line = NULL;
        for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;)
            mounted |= limit_in_mount(search, line, &limit);
        free(line);
        fclose(mounts);
    }
    if (mounted)
        return limit;
    /* The usual places. "cpu" is a link to "cpu,cpuacct" or "cpuacct,cpu". */
    const char *usual = "/sys/fs/cgroup/";
    if (*search->controllers)
        limit = limit_along(search, usual, search->controller, search->path);
    return min_of(limit, limit_along(search, usual, search->controllers, search->path));
}

/* ---- All of them ---- */

static uint64_t least_limit(const char *root, const char *controller, limit_fn *limit_of) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return UNLIMITED;
    struct search search = {.root = root, .controller = controller, .limit_of = limit_of};
    uint64_t limit = UNLIMITED;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        search.controllers = strsep(&rest, ":");
        search.path = strsep(&rest, "\n");
        if (search.path && (!*search.controllers || lists(search.controllers, controller)))
            limit = min_of(limit, limit_in_hierarchy(&search));
    }
    fclose(file);
    return limit;
}

uint64_t vlhgc_cgroup_memory_bytes(const char *root) {
    return least_limit(root, "memory", memory_limit);
}

uint64_t vlhgc_cgroup_cpus(const char *root) {
    return least_limit(root, "cpu", cpu_limit);
}
