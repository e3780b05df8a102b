// Tells a table of points from a matrix, by the lines above its numbers, and reads it.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/table.h"
#include "formats/table_header.h"
#include "formats/table_matrix.h"
#include "formats/table_points.h"

typedef struct {
    TextLines lines;
    TableLayout layout;
    HeaderLine header; // the last line that names the axes; its text is owned, or NULL
    TableTitle title;
} TableReader;

// A sentence may well mention x and y, so a comment or a line of words is a header only if it is
// as wide as the rows. NumPy's savetxt makes its header a comment.
static bool is_header(const TableReader *reader, const char *text, char separator, bool is_comment,
                      const Geometry *geometry) {
    CellSpan span = cell_span(text, separator);
    bool may_be_prose = is_comment || separator == ' ' || span.end - span.margin == 1;
    return (!may_be_prose || span.end == reader->layout.span.end) &&
           table_header_names_axes(text, separator, geometry);
}

static bool keep_header(TableReader *reader, const char *text, char separator, Error *error) {
    free(reader->header.text);
    reader->header = (HeaderLine){strdup(text), separator, reader->lines.number};
    return reader->header.text || error_set(error, "out of memory");
}

static bool names_index(const char *line, const TableLayout *layout) {
    CellCursor cursor = {line, layout->separator};
    Cell first;
    return layout->span.margin == 0 && layout->span.end > 1 &&
           cell_span(line, layout->separator).end == layout->span.end &&
           cell_next(&cursor, &first) && table_header_is_index(first);
}

// As a plain matrix, it would load turned, with its marks of missing data as values.
static bool refuse_map(const TextLines *lines, Error *error) {
    return error_set(error,
                     "line %" PRId64 " starts an ESRI grid, whose rows run from north to south; "
                     "save a plain matrix with a row for each x, and nan for NODATA",
                     lines->number);
}

static bool read_heading(TableReader *reader, const Geometry *geometry, Error *error) {
    const TextLines *lines = &reader->lines;
    const char *comment = line_comment(lines->text);
    const char *text = comment ? comment : lines->text;
    char separator = comment ? table_guess_separator(comment) : reader->layout.separator;
    if (is_header(reader, text, separator, comment != NULL, geometry))
        return keep_header(reader, text, separator, error);
    if (comment || line_is_blank(text))
        return true;
    if (cell_starts_with(cell_of(text), "ncols "))
        return refuse_map(lines, error);
    bool has_index = reader->title.names_index || names_index(text, &reader->layout);
    if (!reader->title.names_index)
        reader->title = (TableTitle){lines->number, line_excerpt(text), has_index};
    return table_check_title(lines, &reader->layout, error);
}

static bool read_headings(TableReader *reader, const Geometry *geometry, Error *error) {
    bool is_good = text_lines_rewind(&reader->lines, error);
    while (is_good && reader->lines.number + 1 < reader->layout.first_line)
        is_good = text_lines_next(&reader->lines, error) && read_heading(reader, geometry, error);
    return is_good || error_set(error, "it changed while it was being read");
}

static bool read_numbers(TableReader *reader, const Intake *intake, Error *error) {
    if (reader->header.text)
        return table_points_read(&reader->lines, &reader->layout, &reader->header, intake, error);
    return table_matrix_read(&reader->lines, &reader->layout, &reader->title, intake, error);
}

bool table_read(FILE *file, const Intake *intake, Error *error) {
    TableReader reader = {.lines = {.file = file}};
    bool is_good = table_layout_find(&reader.lines, intake->geometry, &reader.layout, error) &&
                   read_headings(&reader, intake->geometry, error) &&
                   read_numbers(&reader, intake, error);
    free(reader.header.text);
    text_lines_destroy(&reader.lines);
    return is_good;
}
