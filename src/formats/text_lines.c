#include "formats/text_lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

bool text_lines_rewind(TextLines *lines, Error *error) {
    char start[8] = "";
    rewind(lines->file);
    if (fread(start, 1, sizeof start - 1, lines->file) == 0 && ferror(lines->file))
        return error_set(error, "%s", strerror(errno));
    if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff"))
        return error_set(error, "it is UTF-16 text; save it as CSV in UTF-8");
    if (starts_with(start, "PK\3\4"))
        return error_set(error, "it is an archive, such as an .xlsx workbook; save it as CSV");
    lines->number = 0;
    long skipped = starts_with(start, BYTE_ORDER_MARK) ? (long)strlen(BYTE_ORDER_MARK) : 0;
    return fseek(lines->file, skipped, SEEK_SET) == 0 || error_set(error, "%s", strerror(errno));
}

static bool grow(TextLines *lines, Error *error) {
    if (lines->capacity >= (size_t)LINE_LIMIT_MIB << 20)
        return error_set(error,
                         "line %" PRId64 " reaches the limit of %d MiB; save the values as one "
                         "column, or as .npy",
                         lines->number, LINE_LIMIT_MIB);
    size_t capacity = lines->capacity ? 2 * lines->capacity : 256;
    char *text = realloc(lines->text, capacity);
    if (!text)
        return error_set(error, "out of memory");
    lines->text = text;
    lines->capacity = capacity;
    return true;
}

static void skip_line_feed(FILE *file) {
    int byte = getc_unlocked(file);
    if (byte != '\n')
        ungetc(byte, file);
}

bool text_lines_next(TextLines *lines, Error *error) {
    lines->number++;
    size_t length = 0;
    int byte;
    for (;; length++) {
        if (length == lines->capacity && !grow(lines, error))
            return false;
        byte = getc_unlocked(lines->file);
        if (byte == EOF || byte == '\n' || byte == '\r')
            break;
        if (byte == '\0')
            return error_set(error,
                             "line %" PRId64 " has a zero byte, so the file is binary or UTF-16; "
                             "save it as CSV in UTF-8",
                             lines->number);
        lines->text[length] = (char)byte;
    }
    if (byte == '\r')
        skip_line_feed(lines->file);
    if (ferror_unlocked(lines->file))
        return error_set(error, "%s", strerror(errno));
    lines->text[length] = '\0';
    lines->has_end = byte != EOF;
    return lines->has_end || length > 0;
}

void text_lines_destroy(TextLines *lines) {
    free(lines->text);
}
