/* The tests' threads and child processes, and what the kernel says of this process. */
#include "tests/heap/fixture.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void __gcov_dump(void);
__attribute__((weak)) void __asan_init(void);
__attribute__((weak)) void __tsan_init(void);

/* Locals then lie in fake stacks, where conservative scanning has to find them. */
VLHGC_API const char *__asan_default_options(void) {
    return "detect_stack_use_after_return=1";
}

/* By default it sleeps for a second at the end of each test. */
VLHGC_API const char *__tsan_default_options(void) {
    return "atexit_sleep_ms=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

bool is_sanitized(void) {
    return __asan_init || __tsan_init;
}

bool is_thread_sanitized(void) {
    return __tsan_init;
}

pthread_t start_thread(void *(*run)(void *), void *data) {
    pthread_t thread;
    expect(pthread_create(&thread, NULL, run, data) == 0);
    return thread;
}

void join_thread(pthread_t thread) {
    vlhgc_blocking_begin(m);
    expect(pthread_join(thread, NULL) == 0);
    vlhgc_blocking_end(m);
}

static void save_coverage(int signal_number) {
    (void)signal_number;
    __gcov_dump();
}

struct test_run run_in_child(void (*scenario)(void)) {
    char err[PATH_MAX];
    snprintf(err, sizeof err, "%s/stderr", test_folder());
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        if (__gcov_dump)
            sigaction(SIGABRT, &(struct sigaction){.sa_handler = save_coverage}, NULL);
        expect(freopen(err, "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0);
        scenario();
        close_heap();
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    expect(child > 0 && waitpid(child, &status, 0) == child);
    return (struct test_run){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .err = test_read(err),
    };
}

static size_t number_in(const char *path, const char *name) {
    char line[256];
    size_t value = 0;
    FILE *file = fopen(path, "r");
    expect(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, name, strlen(name)) == 0)
            value = strtoull(line + strlen(name), NULL, 10);
    fclose(file);
    expect(value > 0);
    return value;
}

static size_t process_status(const char *name) {
    return number_in("/proc/self/status", name);
}

size_t resident_bytes(void) {
    return process_status("VmRSS:") * KIB;
}

size_t peak_resident_bytes(void) {
    return process_status("VmHWM:") * KIB;
}

size_t shared_written_bytes(void) {
    return number_in("/proc/self/smaps_rollup", "Shared_Dirty:") * KIB;
}

size_t mapped_bytes(void) {
    return process_status("VmSize:") * KIB;
}

size_t writable_bytes(void) {
    return process_status("VmData:") * KIB;
}

size_t mapping_count(void) {
    size_t lines = 0;
    FILE *file = fopen("/proc/self/maps", "r");
    expect(file);
    for (int c; (c = getc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

size_t thread_count(void) {
    return process_status("Threads:");
}
