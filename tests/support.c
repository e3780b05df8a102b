// What the suites share: running programs, scratch files, and looking into text.
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct KeptPath {
    struct KeptPath *next;
    char text[];
} KeptPath;

// Volatile, so that the list survives optimisation and the leak checker can still reach it.
static KeptPath *volatile kept_paths;
static char scratch_root[PATH_MAX];
static char *scratch_folder;
static pid_t scratch_owner;

TCase *add_case(Suite *suite, const char *name) {
    TCase *tests = tcase_create(name);
    suite_add_tcase(suite, tests);
    return tests;
}

static char *keep_path(const char *folder, const char *name) {
    size_t bytes = strlen(folder) + strlen(name) + 2;
    KeptPath *path = malloc(sizeof *path + bytes);
    if (!path)
        abort();
    snprintf(path->text, bytes, "%s/%s", folder, name);
    path->next = kept_paths;
    kept_paths = path;
    return path->text;
}

static int remove_visited(const char *path, const struct stat *status, int kind,
                          struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    nftw(path, remove_visited, 16, FTW_DEPTH | FTW_PHYS);
}

void scratch_root_create(void) {
    const char *parent = getenv("TMPDIR");
    char *pattern = keep_path(parent && *parent ? parent : "/tmp", "stenjit-tests-XXXXXX");
    if (!mkdtemp(pattern) || !realpath(pattern, scratch_root)) {
        perror(pattern);
        exit(EXIT_FAILURE);
    }
    // Some tests give up root, and must still reach their own folders.
    chmod(scratch_root, 0711);
    setenv("STENJIT_CACHE", keep_path(scratch_root, "cache"), 1);
}

void scratch_root_remove(void) {
    remove_tree(scratch_root);
}

static void remove_scratch_folder(void) {
    if (getpid() == scratch_owner)
        remove_tree(scratch_folder);
}

// Check runs each test in a process of its own, so one folder a process is one folder a test.
const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        scratch_folder = keep_path(scratch_root, "XXXXXX");
        ck_assert_msg(mkdtemp(scratch_folder), "%s: %s", scratch_folder, strerror(errno));
        scratch_owner = getpid();
        atexit(remove_scratch_folder);
    }
    return keep_path(scratch_folder, name);
}

void enter_scratch_folder(void) {
    ck_assert_int_eq(chdir(scratch_path(".")), 0);
}

const char *build_path(const char *relative) {
    return keep_path(BUILD_DIRECTORY, relative);
}

const char *source_path(const char *relative) {
    return keep_path(SOURCE_DIRECTORY, relative);
}

void write_whole_file(const char *path, const void *contents, size_t bytes) {
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    ck_assert_uint_eq(fwrite(contents, 1, bytes, file), bytes);
    ck_assert_int_eq(fclose(file), 0);
}

const char *write_scratch(const char *name, const char *text) {
    const char *path = scratch_path(name);
    write_whole_file(path, text, strlen(text));
    return path;
}

// Reads to the end rather than by size, which files under /proc do not report.
static char *read_and_close(FILE *file, size_t *bytes) {
    char *contents = NULL;
    size_t length = 0;
    FILE *copy = open_memstream(&contents, &length);
    char block[1 << 14];
    rewind(file);
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, count, copy);
    ck_assert(!ferror(file));
    ck_assert_int_eq(fclose(copy), 0);
    fclose(file);
    if (bytes)
        *bytes = length;
    return contents;
}

char *read_whole_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    return read_and_close(file, bytes);
}

void expect_file(const char *path, const char *text) {
    char *found = read_whole_file(path, NULL);
    ck_assert_str_eq(found, text);
    free(found);
}

CommandResult run_program(const char *const *argv) {
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    ck_assert(out && err);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child;
    int failure = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_msg(!failure, "%s: %s", argv[0], strerror(failure));

    int status;
    ck_assert_int_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    return (CommandResult){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = read_and_close(out, NULL),
        .err = read_and_close(err, NULL),
    };
}

CommandResult run_stenjit(const char *const *arguments) {
    size_t count = 0;
    while (arguments[count])
        count++;
    const char *argv[count + 2];
    const char *command = getenv("STENJIT_COMMAND");
    argv[0] = command && *command ? command : build_path("stenjit");
    memcpy(argv + 1, arguments, (count + 1) * sizeof *arguments);
    return run_program(argv);
}

void command_result_free(CommandResult *result) {
    free(result->out);
    free(result->err);
    *result = (CommandResult){0};
}

CommandResult succeeded(CommandResult result) {
    ck_assert_msg(result.status == 0, "status %d:\n%.2000s%.4000s", result.status, result.out,
                  result.err);
    return result;
}

void expect_success(CommandResult result) {
    succeeded(result);
    command_result_free(&result);
}

const char *const *test_backends(void) {
    enum { MOST_BACKENDS = 8 };
    static char words[256];
    static const char *backends[MOST_BACKENDS + 1];
    if (backends[0])
        return backends;
    const char *chosen = getenv("STENJIT_TEST_BACKENDS");
    snprintf(words, sizeof words, "%s", chosen && *chosen ? chosen : "reference cpu tcc");
    char *rest = NULL;
    for (int i = 0; i < MOST_BACKENDS; i++)
        backends[i] = strtok_r(i ? NULL : words, " ", &rest);
    return backends;
}

int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

void expect_contains(const char *text, const char *part, const char *file, int line) {
    ck_assert_msg(text && strstr(text, part), "%s:%d: no '%s' in: %.4000s", file, line, part,
                  text ? text : "");
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

static const char *find_member(const char *json, const char *key) {
    size_t length = strlen(key);
    for (const char *quote = strchr(json, '"'); quote; quote = strchr(quote + 1, '"')) {
        if (strncmp(quote + 1, key, length) != 0 || quote[length + 1] != '"')
            continue;
        const char *colon = skip_spaces(quote + length + 2);
        if (*colon == ':')
            return skip_spaces(colon + 1);
    }
    return NULL;
}

double json_number(const char *json, const char *key) {
    const char *value = find_member(json, key);
    ck_assert_msg(value, "no member \"%s\" in: %.1000s", key, json);
    if (strncmp(value, "null", 4) == 0)
        return NAN;
    char *end;
    double number = strtod(value, &end);
    ck_assert_msg(end != value, "\"%s\" is not a number in: %.1000s", key, json);
    return number;
}

void use_cold_cache(void) {
    ck_assert_int_eq(setenv("STENJIT_CACHE", scratch_path("cache"), 1), 0);
}
