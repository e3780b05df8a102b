#include "formats/cells.h"

#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/text.h"

enum { EXCERPT_BYTES = 48 };

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

static bool separates(char byte, char separator) {
    return separator == ' ' ? is_blank(byte) : byte == separator;
}

static Cell trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;
    return (Cell){start, (int)(end - start)};
}

Cell cell_of(const char *text) {
    return trimmed(text, text + strlen(text));
}

static Cell unquoted(Cell cell) {
    const char *end = cell.text + cell.length;
    bool is_quoted = cell.length >= 2 && cell.text[0] == '"' && end[-1] == '"';
    return is_quoted ? trimmed(cell.text + 1, end - 1) : cell;
}

bool cell_next(CellCursor *cursor, Cell *cell) {
    const char *start = cursor->next;
    if (start && cursor->separator == ' ') {
        start += strspn(start, " \t");
        start = *start ? start : NULL;
    }
    if (!start)
        return false;
    const char *end = start;
    for (bool is_quoted = false; *end && (is_quoted || !separates(*end, cursor->separator)); end++)
        is_quoted ^= *end == '"';
    cursor->next = *end ? end + 1 : NULL;
    *cell = unquoted(trimmed(start, end));
    return true;
}

CellSpan cell_span(const char *line, char separator) {
    CellSpan span = {0, 0};
    CellCursor cursor = {line, separator};
    Cell cell;
    for (int column = 0; cell_next(&cursor, &cell); column++) {
        if (cell.length > 0 && span.end == 0)
            span.margin = column;
        if (cell.length > 0)
            span.end = column + 1;
    }
    return span;
}

bool cell_is(Cell cell, const char *text) {
    return strncmp(cell.text, text, (size_t)cell.length) == 0 && text[cell.length] == '\0';
}

bool cell_starts_with(Cell cell, const char *text) {
    size_t length = strlen(text);
    return length <= (size_t)cell.length && strncasecmp(cell.text, text, length) == 0;
}

bool cell_ends_with(Cell cell, const char *text) {
    int length = (int)strlen(text);
    return length <= cell.length &&
           cell_starts_with((Cell){cell.text + cell.length - length, length}, text);
}

bool line_is_blank(const char *line) {
    return line[strspn(line, " \t,;|\"")] == '\0';
}

// A row that starts with a spreadsheet's error must be refused, not skipped.
const char *line_comment(const char *line) {
    static const char *const ERRORS[] = {"#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
    line += strspn(line, " \t");
    if (*line != '#' && *line != '%')
        return NULL;
    for (int i = 0; i < COUNT_OF(ERRORS); i++)
        if (strncmp(line, ERRORS[i], strlen(ERRORS[i])) == 0)
            return NULL;
    return line + 1;
}

Excerpt cell_excerpt(Cell cell) {
    Excerpt excerpt = {""};
    int done = 0;
    while (done < cell.length && done < EXCERPT_BYTES) {
        const char *next = cell.text + done;
        int bytes = (unsigned char)*next < ' ' ? 0 : utf8_character_length(next);
        if (bytes > 0)
            memcpy(excerpt.text + done, next, (size_t)bytes);
        else
            excerpt.text[done] = is_blank(*next) ? ' ' : '?';
        done += bytes > 0 ? bytes : 1;
    }
    if (done < cell.length)
        memset(excerpt.text + done, '.', 3);
    return excerpt;
}

Excerpt line_excerpt(const char *line) {
    return cell_excerpt(cell_of(line));
}
