#include "tune/record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

#define HEADING "stenjit tuning record "
#define CHECK "check "
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { VERSION = 1, MOST_FILE_MIB = 64, HASH_DIGITS = 16 };

static const char *const NAMES[RECORD_FIELDS] = {
    "program", "family",   "shape", "real", "backend", "arch",    "device",
    "threads", "schedule", "spec",  "date", "steps",   "seconds", "speedup"};

const char *record_get(const Record *record, RecordField field) {
    return field == RECORD_SCHEDULE ? record->schedule : record->values[field];
}

static void trim(char *text) {
    size_t start = strspn(text, BLANKS);
    size_t end = strlen(text);
    while (end > start && strchr(BLANKS, text[end - 1]))
        end--;
    memmove(text, text + start, end - start);
    text[end - start] = '\0';
}

void record_set(Record *record, RecordField field, const char *format, ...) {
    char *value = (char *)record_get(record, field);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, field == RECORD_SCHEDULE ? sizeof record->schedule : sizeof *record->values,
              format, arguments);
    va_end(arguments);
    for (char *next = value; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = ' ';
    trim(value);
}

uint64_t record_hash(const Record *record, int count) {
    uint64_t hash = 0;
    for (int field = 0; field < count; field++)
        hash = hash_string(hash, record_get(record, (RecordField)field));
    return hash;
}

void record_write(const Record *record, FILE *file) {
    fprintf(file, HEADING "%d\n", VERSION);
    for (int field = 0; field < RECORD_FIELDS; field++)
        fprintf(file, "%s %s\n", NAMES[field], record_get(record, (RecordField)field));
    fprintf(file, CHECK "%016" PRIx64 "\n", record_hash(record, RECORD_FIELDS));
}

static bool is_too_long(const RecordReader *reader) {
    return reader->bytes > (size_t)MOST_FILE_MIB << 20;
}

// Makes `line` the next that is not blank. One with a NUL in it counts as filling the buffer.
static bool peek(RecordReader *reader) {
    char *line = reader->line;
    while (!reader->has_line && !is_too_long(reader) &&
           fgets(line, sizeof reader->line, reader->file)) {
        reader->line_number++;
        reader->bytes += strchr(line, '\n') ? strlen(line) : sizeof reader->line;
        if (starts_with(line, BYTE_ORDER_MARK))
            memset(line, ' ', strlen(BYTE_ORDER_MARK));
        trim(line);
        reader->has_line = line[0] != '\0';
    }
    return reader->has_line;
}

static bool is_at_boundary(RecordReader *reader) {
    return !peek(reader) || starts_with(reader->line, HEADING);
}

static bool read_field(RecordReader *reader, Record *record, RecordField field, Error *cause) {
    size_t length = strlen(NAMES[field]);
    if (is_at_boundary(reader) || !starts_with(reader->line, NAMES[field]) ||
        !strchr(BLANKS, reader->line[length]))
        return error_set(cause, "line %d should give its '%s'",
                         reader->line_number + !reader->has_line, NAMES[field]);
    const char *value = reader->line + length;
    record_set(record, field, "%s", value + strspn(value, BLANKS));
    reader->has_line = false;
    return true;
}

static bool is_hash(const char *text) {
    return strspn(text, "0123456789abcdef") == HASH_DIGITS && !text[HASH_DIGITS];
}

// The family goes into a file's name.
static bool read_body(RecordReader *reader, Record *record, Error *cause) {
    for (int field = 0; field < RECORD_FIELDS; field++)
        if (!read_field(reader, record, (RecordField)field, cause))
            return false;
    if (is_at_boundary(reader) || !starts_with(reader->line, CHECK))
        return error_set(cause, "it is cut short at line %d", reader->line_number);
    reader->has_line = false;
    const char *check = reader->line + strlen(CHECK);
    if (!is_hash(check) || strtoull(check, NULL, 16) != record_hash(record, RECORD_FIELDS) ||
        !is_hash(record_get(record, RECORD_FAMILY)))
        return error_set(cause, "its contents do not match the check at line %d",
                         reader->line_number);
    Schedule schedule;
    return schedule_parse_stored(&schedule, record->schedule, cause);
}

static RecordState read_from_heading(RecordReader *reader, Record *record, Error *cause) {
    reader->has_line = false;
    long version =
        starts_with(reader->line, HEADING) ? strtol(reader->line + strlen(HEADING), NULL, 10) : 0;
    if (version > VERSION) {
        error_set(cause, "it has version %ld, and this stenjit reads up to %d", version, VERSION);
        return RECORD_NEWER;
    }
    if (version < 1)
        error_set(cause, "line %d is not the start of a record", reader->line_number);
    return version >= 1 && read_body(reader, record, cause) ? RECORD_SOUND : RECORD_DAMAGED;
}

// What stops the reading is reported once.
static RecordState finish(RecordReader *reader, Error *cause) {
    if (ferror(reader->file))
        error_set(cause, "it cannot be read: %s", strerror(errno));
    else if (is_too_long(reader))
        error_set(cause, "the file is longer than %d MiB", MOST_FILE_MIB);
    reader->file = NULL;
    return error_is_set(cause) ? RECORD_DAMAGED : RECORD_ABSENT;
}

RecordState record_read(RecordReader *reader, Record *record, Error *cause) {
    if (!reader->file)
        return RECORD_ABSENT;
    if (!peek(reader))
        return finish(reader, cause);
    RecordState state = read_from_heading(reader, record, cause);
    while (state != RECORD_SOUND && !is_at_boundary(reader))
        reader->has_line = false;
    return state;
}
