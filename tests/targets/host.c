/* Loads a plug-in, has it work, and closes it. It does not link with the library itself. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void entry(void);

#ifdef _WIN32
#include <windows.h>
#define SUFFIX ".dll"
#define open_module LoadLibraryA
#define close_module FreeLibrary
#define is_loaded(path) (GetModuleHandleA(strrchr(path, '/') + 1) != NULL)

static entry *find(void *module, const char *name) {
    return (entry *)GetProcAddress(module, name);
}
#else
#include <dlfcn.h>
#define SUFFIX ".so"
#define open_module(path) dlopen(path, RTLD_NOW)
#define close_module dlclose
#define is_loaded(path) (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)

static entry *find(void *module, const char *name) {
    union {
        void *address;
        entry *function;
    } found = {dlsym(module, name)};
    return found.function;
}
#endif

static char path[4096];
static bool frees;

static void *use_plugin(void *unused) {
    void *module = open_module(path);
    if (!module) {
        fprintf(stderr, "cannot load %s\n", path);
        exit(EXIT_FAILURE);
    }
    find(module, "plugin_work")();
    if (frees)
        find(module, "plugin_stop")();
    close_module(module);
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("Usage: target-host PLUGIN keep|free main|thread\n", stderr);
        return EXIT_FAILURE;
    }
    snprintf(path, sizeof path, PLUGIN_FOLDER "/%s" SUFFIX, argv[1]);
    frees = strcmp(argv[2], "free") == 0;
    pthread_t thread;
    if (strcmp(argv[3], "main") == 0)
        use_plugin(NULL);
    else if (pthread_create(&thread, NULL, use_plugin, NULL) || pthread_join(thread, NULL))
        return EXIT_FAILURE;
    printf("the plug-in %s\n", is_loaded(path) ? "stays" : "has gone");
    return EXIT_SUCCESS;
}
