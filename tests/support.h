// What the suites share: running programs, scratch files, and looking into text. Each function
// fails the test if it cannot do its job.
#ifndef SJ_TESTS_SUPPORT_H
#define SJ_TESTS_SUPPORT_H

#include <check.h>
#include <stddef.h>

// Gives `suite` a case of that name.
TCase *add_case(Suite *suite, const char *name);

typedef struct {
    int status; // the exit status, or 128 plus the number of the signal that ended the program
    char *out, *err;
} CommandResult;

// Runs a program found on PATH, with no shell and no input. `argv` ends with NULL.
CommandResult run_program(const char *const *argv);
#define RUN_PROGRAM(...) run_program((const char *const[]){__VA_ARGS__, NULL})

// Runs $STENJIT_COMMAND, or else the command of this build. `arguments` ends with NULL.
CommandResult run_stenjit(const char *const *arguments);
#define STENJIT(...) run_stenjit((const char *const[]){__VA_ARGS__, NULL})

void command_result_free(CommandResult *result);

// The status must be 0. The first gives the result back, and the second frees it.
CommandResult succeeded(CommandResult result);
void expect_success(CommandResult result);

// These return absolute paths that stay valid until the test ends. Each test has a scratch folder
// of its own, which starts empty and is removed afterwards.
const char *build_path(const char *relative);
const char *source_path(const char *relative);
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const char *text);

// A fixture: makes the test's scratch folder the current one.
void enter_scratch_folder(void);

// The contents with a NUL added, for the caller to free. `bytes` may be NULL.
char *read_whole_file(const char *path, size_t *bytes);
void write_whole_file(const char *path, const void *contents, size_t bytes);
void expect_file(const char *path, const char *text);

// The words of $STENJIT_TEST_BACKENDS, or else "reference", "cpu" and "tcc"; then NULL.
const char *const *test_backends(void);

int count_of(const char *text, const char *part);

// A NULL `text` contains nothing.
#define EXPECT_CONTAINS(text, part) expect_contains(text, part, __FILE__, __LINE__)
void expect_contains(const char *text, const char *part, const char *file, int line);

// The value of the first member named `key`, at any depth. NaN for null.
double json_number(const char *json, const char *key);

// For the runner. All scratch folders lie in one, as does the $STENJIT_CACHE that the tests of a
// run share; a test that needs a cold cache points that variable at a scratch path.
void scratch_root_create(void);
void scratch_root_remove(void);

// Gives the rest of this test an empty cache of its own.
void use_cold_cache(void);

#endif
