// Runs g++, with no shell and an environment of its own, so that a test may change the host's.
#include "host_compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files.h"
#include "translate.h"

#ifndef HOST_COMPILER
#define HOST_COMPILER "/usr/bin/g++"
#endif

// Kernels are linked with the double, by a path that outlasts a change of working directory.
static char own_path[PATH_MAX];

__attribute__((constructor)) static void find_own_path(void) {
    Dl_info place;
    if (!dladdr(own_path, &place) || !realpath(place.dli_fname, own_path))
        abort();
}

// The exit status is ignored, since a host that ignores SIGCHLD loses it.
static void run_in(const char *folder, const char *const *arguments) {
    char *environment[] = {"PATH=/usr/local/bin:/usr/bin:/bin", "TMPDIR=.", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT | O_APPEND,
                                     0600);
    pid_t child;
    if (!posix_spawn(&child, arguments[0], &actions, NULL, (char *const *)arguments, environment))
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    posix_spawn_file_actions_destroy(&actions);
}

// Frees `text`.
static void write_in(const char *folder, const char *name, char *text) {
    char *path = format_text("%s/%s", folder, name);
    file_write(path, text, strlen(text));
    free(path);
    free(text);
}

static char *read_in(const char *folder, const char *name, size_t *bytes) {
    char *path = format_text("%s/%s", folder, name);
    char *contents = file_read(path, bytes);
    free(path);
    return contents;
}

static char *preprocess(const char *folder, Dialect dialect) {
    const char *macro = dialect == DIALECT_CUDA ? "-D__CUDACC_RTC__" : "-D__HIPCC_RTC__";
    run_in(folder, (const char *const[]){HOST_COMPILER, "-std=c++17", "-E", "-nostdinc", macro,
                                         "source.cpp", "-o", "preprocessed", NULL});
    return read_in(folder, "preprocessed", NULL);
}

static char *compile_and_link(const char *folder, size_t *bytes) {
    const char *const arguments[] = {
        HOST_COMPILER,
        "-std=c++17",
        // It compiles about as fast as -O0, and unlike -O1 never duplicates an access.
        "-Og",
        // Each operation rounds as written, and the C library computes every maths function.
        "-ffp-contract=off",
        "-fno-tree-slp-vectorize",
        "-fno-builtin",
        // A vector access must stay in one piece to be checked and counted.
        "-fno-tree-sra",
        "-fno-strict-aliasing",
        "-fsanitize=thread,bounds",
        "--param=tsan-instrument-func-entry-exit=0",
        "-fno-exceptions",
        "-fno-asynchronous-unwind-tables",
        "-fno-gnu-unique",
        "-fvisibility-inlines-hidden",
        "-fno-plt",
        "-fPIC",
        "-pipe",
        "-shared",
        "-nostdlib",
        "-fno-use-linker-plugin",
        "-Wl,-Bsymbolic,-z,noseparate-code,-z,norelro",
        "unit.ii",
        own_path,
        "-o",
        "unit.so",
        NULL,
    };
    run_in(folder, arguments);
    return read_in(folder, "unit.so", bytes);
}

char *host_compile(Dialect dialect, const char *source, const char *name, size_t *bytes,
                   char **log) {
    char *folder = folder_create();
    if (!folder) {
        *log = format_text("gpu-double: cannot make a temporary folder\n");
        return NULL;
    }
    write_in(folder, "source.cpp", translate_source(source, name));
    char *preprocessed = preprocess(folder, dialect);
    char *object = NULL;
    if (preprocessed) {
        write_in(folder, "unit.ii", translate_preprocessed(preprocessed));
        object = compile_and_link(folder, bytes);
    }
    *log = read_in(folder, "log", NULL);
    if (!*log || (!object && !**log)) {
        free(*log);
        *log = format_text("gpu-double: cannot run %s\n", HOST_COMPILER);
    }
    free(preprocessed);
    folder_remove(folder);
    return object;
}
