/* Scratch files. Check runs each test in a process of its own, which gets a folder of its own. */
#include "tests/support/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static char all_folders[] = "/tmp/vlhgc-test-XXXXXX";

void test_folders_create(void) {
    if (!mkdtemp(all_folders)) {
        perror(all_folders);
        exit(EXIT_FAILURE);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void test_folders_remove(void) {
    nftw(all_folders, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_folder(void) {
    static char folder[sizeof all_folders + sizeof "/XXXXXX"];
    if (!folder[0]) {
        snprintf(folder, sizeof folder, "%s/XXXXXX", all_folders);
        ck_assert_ptr_nonnull(mkdtemp(folder));
    }
    return folder;
}

const char *test_write(const char *name, const char *text) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", test_folder(), name);
    for (char *slash = path + strlen(test_folder()); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    ck_assert_msg(file, "cannot write %s", path);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

char *test_read(const char *path) {
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot read %s", path);
    struct stat status;
    ck_assert_int_eq(fstat(fileno(file), &status), 0);
    size_t bytes = (size_t)status.st_size;
    char *text = calloc(bytes + 1, 1);
    ck_assert_ptr_nonnull(text);
    ck_assert_uint_eq(fread(text, 1, bytes, file), bytes);
    fclose(file);
    return text;
}
