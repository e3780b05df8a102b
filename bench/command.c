// Spawns the stenjit command, and measures its time and memory.
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "support.h"

enum { MOST_WORDS = 16, MOST_OUTPUT_BYTES = 16384, OPEN_FOLDERS = 8 };

static const char COMMAND[] = BUILD_DIRECTORY "/stenjit";
static const char CACHE_SETTING[] = "STENJIT_CACHE=";

char *scratch_cache_create(void) {
    const char *parent = getenv("TMPDIR");
    char *cache = format_text("%s/stenjit-bench-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(cache))
        fail("cannot create %s: %s", cache, strerror(errno));
    return cache;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

void scratch_cache_destroy(char *cache) {
    if (nftw(cache, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        fail("cannot remove %s: %s", cache, strerror(errno));
    free(cache);
}

// The caller frees the list and its first entry.
static char **environment_with(const char *cache) {
    int count = 0;
    while (environ[count])
        count++;
    char **environment = allocate((count + 2) * sizeof *environment);
    int used = 0;
    environment[used++] = format_text("%s%s", CACHE_SETTING, cache);
    for (int i = 0; i < count; i++)
        if (strncmp(environ[i], CACHE_SETTING, strlen(CACHE_SETTING)) != 0)
            environment[used++] = environ[i];
    return environment;
}

static pid_t spawn(const char *const *arguments, char **environment, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int error = posix_spawn(&child, COMMAND, &actions, NULL, (char *const *)arguments, environment);
    if (error)
        fail("cannot start %s: %s", COMMAND, strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

// Reads to the end, and closes the descriptor. The caller frees the text.
static char *read_output(int descriptor) {
    FILE *stream = fdopen(descriptor, "r");
    if (!stream)
        fail("cannot read a pipe: %s", strerror(errno));
    char *text = allocate(MOST_OUTPUT_BYTES + 1);
    if (fread(text, 1, MOST_OUTPUT_BYTES, stream) == MOST_OUTPUT_BYTES)
        fail("%s printed more than expected", COMMAND);
    fclose(stream);
    return text;
}

static double step_seconds_in(const char *json) {
    static const char KEY[] = "\"run\":";
    const char *seconds = strstr(json, "\"seconds\":");
    const char *run = seconds ? strstr(seconds, KEY) : NULL;
    return run ? strtod(run + strlen(KEY), NULL) : NAN;
}

static Outcome measure(const char *const *arguments, char **environment) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        fail("cannot make a pipe: %s", strerror(errno));
    double start = clock_seconds();
    pid_t child = spawn(arguments, environment, ends[1]);
    close(ends[1]);
    char *json = read_output(ends[0]);
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0)
        fail("%s %s %s failed: %s", COMMAND, arguments[1], arguments[2], json);
    Outcome outcome = {clock_seconds() - start, step_seconds_in(json), 1024.0 * usage.ru_maxrss};
    free(json);
    return outcome;
}

Outcome command_run(const char *cache, const char *schedule, const char *const *words) {
    const char *arguments[MOST_WORDS] = {COMMAND};
    int count = 1;
    while (*words)
        arguments[count++] = *words++;
    arguments[count++] = "--json";
    arguments[count++] = "--backend=cpu";
    arguments[count++] = "--schedule";
    arguments[count] = schedule;

    char **environment = environment_with(cache);
    Outcome outcome = measure(arguments, environment);
    free(environment[0]);
    free(environment);
    return outcome;
}
