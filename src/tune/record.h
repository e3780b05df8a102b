// One tuning record, and its text form. docs/tuning.md describes that.
#ifndef SJ_TUNE_RECORD_H
#define SJ_TUNE_RECORD_H

#include <stdio.h>

#include "plan/schedule_text.h"

typedef enum {
    // The key.
    RECORD_PROGRAM,
    RECORD_FAMILY,
    RECORD_SHAPE,
    RECORD_REAL,
    RECORD_BACKEND,
    RECORD_ARCH,
    RECORD_DEVICE,
    RECORD_THREADS,

    RECORD_SCHEDULE,
    // For the reader only.
    RECORD_SPEC,
    RECORD_DATE,
    RECORD_STEPS,
    RECORD_SECONDS,
    RECORD_SPEEDUP,
    RECORD_FIELDS
} RecordField;

enum { RECORD_KEY_FIELDS = RECORD_SCHEDULE, LONGEST_RECORD_VALUE = 300 };

// Zero-initialise it.
typedef struct {
    char values[RECORD_FIELDS][LONGEST_RECORD_VALUE + 1]; // but for the schedule
    char schedule[SCHEDULE_TEXT_CAPACITY];
} Record;

// The value is cut to length, and made one line.
void record_set(Record *record, RecordField field, const char *format, ...) PRINTF_LIKE(3, 4);
const char *record_get(const Record *record, RecordField field);

// Of the first `count` fields.
uint64_t record_hash(const Record *record, int count);

void record_write(const Record *record, FILE *file);

typedef enum {
    RECORD_ABSENT,
    RECORD_SOUND,
    RECORD_DAMAGED,
    RECORD_NEWER,
    RECORD_UNREAD // its file may be sound, but the process lacked memory or descriptors
} RecordState;

// Reads the records of a file one after another. Initialise as {file}.
typedef struct {
    FILE *file;
    char line[SCHEDULE_TEXT_CAPACITY + 32];
    int line_number;
    size_t bytes;
    bool has_line; // that has been read but not used
} RecordReader;

// RECORD_ABSENT at the end. For a record that is not sound, `cause` says what is wrong.
RecordState record_read(RecordReader *reader, Record *record, Error *cause);

#endif
