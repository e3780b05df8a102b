#include "starved_command.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/vtk.h"
#include "jit/files.h"
#include "mpi_support.h"

enum { MOST_WORDS = 64 };

typedef struct {
    const CommandUse *use;
    Starved starved;
    const char *command;
    char name[1024]; // of the attempt
    CommandResult expected;
    Allocations *seen;
} Trial;

static CommandResult run_line(const Trial *trial) {
    const char *words[MOST_WORDS + 1] = {trial->command};
    char *line = strdup(trial->use->line);
    char *rest = line;
    for (int i = 1; i < MOST_WORDS && rest; i++)
        words[i] = strsep(&rest, " ");
    ck_assert_ptr_null(rest);
    CommandResult result =
        trial->starved == STARVE_ALONE ? run_program(words) : run_on_ranks(2, words);
    free(line);
    return result;
}

// A job that is aborted leaves the last attempt's report.
static CommandResult run_starved(Trial *trial, Fault fault) {
    char text[128];
    snprintf(text, sizeof text, "%#" PRIxPTR " %" PRId64 " %d", fault.site, fault.number,
             fault.persists);
    snprintf(trial->name, sizeof trial->name, "`%s` with the fault %s", trial->use->line, text);
    setenv("STENJIT_TEST_FAULT", text, 1);
    setenv("STENJIT_TEST_STARVED_RANK", trial->starved == STARVE_SECOND_RANK ? "1" : "0", 1);
    setenv("STENJIT_TEST_SEEN", "seen", 1);
    remove_tree("out");
    ck_assert_int_eq(mkdir("out", 0700), 0);
    if (trial->use->old_log)
        write_scratch("out/log.csv", trial->use->old_log);
    CommandResult result = run_line(trial);
    free(trial->seen);
    trial->seen = (Allocations *)read_whole_file("seen", NULL);
    return result;
}

// A log or a .pvd file grows a row at a time, and a .pvd file has two lines after its rows.
static bool is_start_of(const char *path, Bytes found, Bytes expected) {
    const char *trailer = strstr(found.data, VTK_COLLECTION.trailer);
    size_t size = trailer ? (size_t)(trailer - found.data) : found.size;
    return (strstr(path, "log.csv") || strstr(path, ".pvd")) && size <= expected.size &&
           memcmp(found.data, expected.data, size) == 0;
}

static void check_file(const Trial *trial, const char *path, bool has_succeeded) {
    char model[PATH_MAX];
    snprintf(model, sizeof model, "%s/%s", trial->use->name, basename(path));
    ck_assert_msg(access(model, F_OK) == 0, "%s left %s", trial->name, path);
    Bytes found, expected;
    found.data = read_whole_file(path, &found.size);
    expected.data = read_whole_file(model, &expected.size);
    bool is_same = found.size == expected.size && !memcmp(found.data, expected.data, found.size);
    ck_assert_msg(is_same || (!has_succeeded && is_start_of(path, found, expected)),
                  "%s changed %s", trial->name, path);
    free(found.data);
    free(expected.data);
}

static glob_t list_folder(const char *folder) {
    char pattern[PATH_MAX];
    glob_t files = {0};
    snprintf(pattern, sizeof pattern, "%s/{*,.??*}", folder);
    glob(pattern, GLOB_BRACE, NULL, &files);
    return files;
}

static void check_files(const Trial *trial, bool has_succeeded) {
    glob_t found = list_folder("out");
    glob_t expected = list_folder(trial->use->name);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_file(trial, found.gl_pathv[i], has_succeeded);
    ck_assert_msg(!has_succeeded || found.gl_pathc == expected.gl_pathc, "%s left out a file",
                  trial->name);
    globfree(&found);
    globfree(&expected);
}

// When the command's own arena fails, it ends without releasing anything.
static void attempt(void *context, Fault fault) {
    Trial *trial = context;
    CommandResult result = run_starved(trial, fault);
    bool is_right = trial->use->prints_times || strcmp(result.out, trial->expected.out) == 0;
    bool blames_memory = result.status == 1 && strstr(result.err, "memory");
    ck_assert_msg(result.status == 0 ? is_right : blames_memory, "%s ended with %d:\n%s%s",
                  trial->name, result.status, result.out, result.err);
    ck_assert_msg(!trial->seen->leaked_site || strstr(result.err, "error: out of memory\n"),
                  "%s leaked a block from site %#" PRIxPTR, trial->name, trial->seen->leaked_site);
    check_files(trial, result.status == 0);
    command_result_free(&result);
}

void sweep_command(const CommandUse *use, Starved starved, FaultSweep sweep) {
    Trial trial = {use, starved, .command = build_path("tests/stenjit-starved")};
    trial.expected = run_starved(&trial, (Fault){0});
    ck_assert_msg(trial.expected.status == 0, "%s: %s", trial.name, trial.expected.err);
    remove_tree(use->name);
    ck_assert_int_eq(rename("out", use->name), 0);
    sweep.attempt = attempt;
    sweep.context = &trial;
    sweep_faults(&sweep, trial.seen);
    command_result_free(&trial.expected);
    free(trial.seen);
}
