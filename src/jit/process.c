// Runs programs with files in memory for streams, which unlike pipes cannot fill or raise SIGPIPE.
#include "jit/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool process_find(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/usr/bin:/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        const char *separator = length ? "/" : "./";
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, separator, name) < PATH_MAX &&
            is_program(path))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

// A compiler waits for children of its own, so it must not inherit an ignored SIGCHLD.
static void reset_signals(posix_spawnattr_t *attributes) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static bool spawn(pid_t *child, const char *const *argv, int input, int output) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    reset_signals(&attributes);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = 0;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && !failure; stream++)
        failure = posix_spawn_file_actions_adddup2(&actions,
                                                   stream == STDIN_FILENO ? input : output, stream);
    if (!failure)
        failure = posix_spawn(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return !failure;
}

// If the host ignores SIGCHLD or reaps children itself, this still returns only once the child has
// ended, but cannot learn how.
static int wait_for(pid_t child) {
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}

bool process_run(const char *const *argv, const char *input, ProcessResult *result, Error *error) {
    int input_file = memory_file_create(input, strlen(input), FIRST_PRIVATE_DESCRIPTOR);
    int output_file = memory_file_create("", 0, FIRST_PRIVATE_DESCRIPTOR);
    pid_t child;
    bool has_run =
        input_file >= 0 && output_file >= 0 && spawn(&child, argv, input_file, output_file);
    if (has_run) {
        result->status = wait_for(child);
        has_run = read_file(output_file, &result->output);
    }
    if (!has_run)
        error_set(error, "cannot run %s: %s", argv[0], strerror(errno));
    if (input_file >= 0)
        close(input_file);
    if (output_file >= 0)
        close(output_file);
    return has_run;
}
