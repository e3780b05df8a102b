// A text file that gains a row for a step as a run goes on, and that a resumed run continues. It is
// complete after each row, so it can be watched.
#ifndef SJ_FORMATS_JOURNAL_H
#define SJ_FORMATS_JOURNAL_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum { JOURNAL_NOT_RESUMED = -1 };

// The header and the trailer are whole lines, and the trailer may be empty.
typedef struct {
    const char *header;
    const char *before_step; // each row starts with this and its step
    const char *trailer;
} JournalForm;

// Zero-initialise it. Until it is open, the other calls do nothing.
typedef struct {
    const char *path;
    JournalForm form;
    FILE *file;
    int64_t last_step;
    int64_t kept_bytes;         // of an earlier run's file, or JOURNAL_NOT_RESUMED
    const char *rest_of_header; // that the file still lacks
} Journal;

// For a resumed run it changes nothing yet, and refuses a file of another form. The strings are
// borrowed. Close it even after a failure.
bool journal_open(Journal *journal, const char *path, JournalForm form, int64_t resumed_step,
                  Error *error);

// Comes before any row. A resumed run keeps the rows up to its step, and drops the later ones,
// which it will make again.
bool journal_start(Journal *journal, Error *error);

// Returns false if there is nothing to write, as the step has its row. Otherwise print the rest of
// the row to `file`, and end it.
bool journal_begin_row(Journal *journal, int64_t step);
bool journal_end_row(Journal *journal, Error *error);

// Sees that the rows would outlast a loss of power.
bool journal_sync(Journal *journal, Error *error);

bool journal_close(Journal *journal, Error *error);

#endif
