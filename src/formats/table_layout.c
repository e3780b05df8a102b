#include "formats/table_layout.h"

#include <inttypes.h>
#include <string.h>

#include "formats/cell_number.h"
#include "formats/table_header.h"

// The comma follows those that leave it free to be a decimal mark.
static const char SEPARATORS[] = ";\t|, ";

typedef struct {
    int filled, numbers, resembling;
    Cell first_fault;
} Census;

static Census take_census(const char *line, char separator) {
    Census census = {0};
    CellCursor cursor = {line, separator};
    for (Cell cell; cell_next(&cursor, &cell);) {
        CellNumber number;
        bool is_number = cell_number_parse(cell, &number);
        census.filled += cell.length > 0;
        census.numbers += is_number;
        census.resembling += is_number || cell_resembles_number(cell);
        if (!is_number && census.first_fault.length == 0)
            census.first_fault = cell;
    }
    return census;
}

static bool is_all_numbers(const char *line, char separator) {
    Census census = take_census(line, separator);
    return census.numbers > 0 && census.numbers == census.filled;
}

static bool is_faulty_row(Census census) {
    return census.first_fault.length > 0 && 2 * census.resembling >= census.filled;
}

static bool could_separate(const char *line, char separator) {
    CellCursor cursor = {line, separator};
    Cell cell;
    return separator == ' ' || (cell_next(&cursor, &cell) && cursor.next);
}

char table_guess_separator(const char *line) {
    const char *separator = SEPARATORS;
    while (!could_separate(line, *separator))
        separator++;
    return *separator;
}

// The one that makes the line a row of numbers, or 0.
static char find_separator(const char *line, char declared) {
    if (declared)
        return is_all_numbers(line, declared) ? declared : '\0';
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (could_separate(line, *separator) && is_all_numbers(line, *separator))
            return *separator;
    return '\0';
}

// From a line such as `sep=;`, or 0.
static char declared_separator(const char *line) {
    line += *line == '"';
    return strncasecmp(line, "sep=", 4) == 0 && strchr(SEPARATORS, line[4]) ? line[4] : '\0';
}

// The separator of a header that names the axes, or 0. Words between spaces may be a sentence.
static char header_separator(const char *line, char declared, const Geometry *geometry) {
    char separator = declared ? declared : table_guess_separator(line);
    bool is_header = separator != ' ' && table_header_names_axes(line, separator, geometry);
    return is_header ? separator : '\0';
}

// Whether it has numbers enough for coordinates and a value, whatever else it holds.
static bool could_be_point(const char *line, char separator, const Geometry *geometry) {
    return separator && take_census(line, separator).numbers > geometry->axis_count;
}

static bool refuse_row(int64_t line, Cell cell, Error *error) {
    return error_set(error,
                     "line %" PRId64 ": '%s' %s. If the line is a title or a header, put # "
                     "before it",
                     line, cell_excerpt(cell).text, cell_number_fault(cell));
}

// If no row is sound, the fault of the first that is most like a row is the best explanation.
typedef struct {
    double likeness;
    Error fault;
} NearestRow;

static void consider_row(NearestRow *nearest, const TextLines *lines, char declared) {
    char separator = declared ? declared : table_guess_separator(lines->text);
    Census census = take_census(lines->text, separator);
    if (census.first_fault.length == 0)
        return;
    double likeness = (double)census.resembling / census.filled;
    if (likeness <= nearest->likeness)
        return;
    nearest->likeness = likeness;
    nearest->fault.message[0] = '\0';
    refuse_row(lines->number, census.first_fault, &nearest->fault);
}

bool table_layout_find(TextLines *lines, const Geometry *geometry, TableLayout *layout,
                       Error *error) {
    NearestRow nearest = {0, {"it has no row of numbers"}};
    char declared = '\0', of_header = '\0';
    if (!text_lines_rewind(lines, error))
        return false;
    while (text_lines_next(lines, error)) {
        if (line_is_blank(lines->text) || line_comment(lines->text))
            continue;
        declared = declared ? declared : declared_separator(lines->text);
        char separator = could_be_point(lines->text, of_header, geometry)
                             ? of_header
                             : find_separator(lines->text, declared);
        if (separator) {
            CellSpan span = cell_span(lines->text, separator);
            *layout = (TableLayout){separator, lines->number, span, lines->number};
            return true;
        }
        of_header = of_header ? of_header : header_separator(lines->text, declared, geometry);
        consider_row(&nearest, lines, declared);
    }
    return error_set(error, "%s", nearest.fault.message);
}

bool table_check_title(const TextLines *lines, const TableLayout *layout, Error *error) {
    Census census = take_census(lines->text, layout->separator);
    bool is_like_rows = census.filled == table_width(layout) || 2 * census.numbers > census.filled;
    return !is_faulty_row(census) || !is_like_rows ||
           refuse_row(lines->number, census.first_fault, error);
}
