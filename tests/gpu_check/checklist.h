// The list of checks, and what became of each. Everything in it belongs to the checklist's arena.
#ifndef GPU_CHECK_CHECKLIST_H
#define GPU_CHECK_CHECKLIST_H

#include "base/arena.h"
#include "options.h"

#define STENJIT_COMMAND (BUILD_DIRECTORY "/stenjit")
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// MET and MISSED are for targets of speed. Only FAILED counts against the exit status.
typedef enum { SKIPPED, PASSED, FAILED, MET, MISSED, OUTCOME_COUNT } Outcome;

enum { MOST_EXTRA_ROWS = 8, FORM_COUNT = 2 };

typedef struct {
    char name[64];
    Outcome outcome;
    char detail[400];
} Row;

typedef struct {
    Row rows[MOST_EXTRA_ROWS];
    int count;
} ExtraRows;

typedef struct {
    bool is_double; // of the driver, in tests/gpu_double
    double free_bytes;
} GpuFacts;

typedef struct Checklist Checklist;

// Runs in a process of its own, and ends with one of the verdicts in verdict.h.
typedef void CheckFunction(const Checklist *checklist, const void *subject);

// Either a command, which passes if its status is 0, or a function.
typedef struct {
    LIST(const char *) command;
    CheckFunction *function;
    const void *subject;
    const char *group; // neighbours with the same one share a row, unless they fail; may be NULL
    bool shows_output; // even if it passes
    Row row;
    ExtraRows *extra; // NULL until it has run
} Check;

struct Checklist {
    Options options;
    Arena *arena;
    const char *scratch; // a private folder
    GpuFacts *gpu;       // shared with the checks; the doctor's fills it in
    LIST(Check *) checks;
};

// "direct" and "stream".
extern const char *const FORMS[FORM_COUNT];

// Whether sizes must be tiny, and no speed may be given.
bool is_rehearsal(const Checklist *checklist);

// `words` ends with NULL, and its strings are borrowed.
Check *add_command(Checklist *checklist, const char *name, const char *const *words);
void extend_command(Checklist *checklist, Check *check, const char *const *words);
Check *add_function(Checklist *checklist, const char *name, CheckFunction *function,
                    const void *subject);
void add_skipped(Checklist *checklist, const char *name, const char *reason);

void conclude(Check *check, Outcome outcome, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
