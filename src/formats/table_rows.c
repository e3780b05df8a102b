#include "formats/table_rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

// People do not type so many decimals, so a file that always has them was written with one format.
enum { FORMATTED_TAIL_BYTES = 7 };

typedef struct {
    int64_t line; // 0 until there is one
    Excerpt excerpt;
} Sighting;

typedef struct {
    TextLines *lines;
    const TableLayout *layout;
    const EntrySink *sink;
    TableEntry entry;
    char mark;
    Sighting first_mark;
    bool is_mark_decimal;  // beyond doubt
    int shared_tail_bytes; // of all finite numbers so far; -1 before the first, and 0 if they vary
} RowReader;

bool table_refuse(const TableEntry *entry, Error *error, const char *format, ...) {
    char rest[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    return error_set(error, "line %" PRId64 ": '%s' %s", entry->line,
                     cell_excerpt(entry->cell).text, rest);
}

static bool storage_holds(Storage storage, double value) {
    switch (storage) {
    case STORAGE_F32:
        return !isfinite(value) || isfinite((float)value);
    case STORAGE_I32:
        return value >= INT32_MIN && value <= INT32_MAX;
    case STORAGE_U8:
        return value >= 0 && value <= UINT8_MAX;
    default:
        return true;
    }
}

bool table_check_value(const TableEntry *entry, const ArrayInfo *array, Error *error) {
    const CellNumber *number = &entry->number;
    if (number->is_complex && !element_is_complex(array->type))
        return table_refuse(entry, error,
                            "is complex, but '%s' is real; save one of the parts, or declare the "
                            "field with ': complex'",
                            array->name);
    Storage storage = element_storage(array->type);
    return (storage_holds(storage, number->real) && storage_holds(storage, number->imaginary)) ||
           table_refuse(entry, error,
                        "is out of the range of '%s', which is %s; change the value or the type",
                        array->name, element_name(array->type));
}

// A mark that could set off thousands is taken as decimal, and the file must bear that out.
static bool check_mark(RowReader *reader, Error *error) {
    const TableEntry *entry = &reader->entry;
    if (!entry->number.mark)
        return true;
    if (!reader->mark) {
        reader->mark = entry->number.mark;
        reader->first_mark = (Sighting){entry->line, cell_excerpt(entry->cell)};
    }
    reader->is_mark_decimal |= !entry->number.may_be_grouped;
    return entry->number.mark == reader->mark ||
           table_refuse(entry, error,
                        "and '%s' on line %" PRId64 " mix points and commas; use one decimal "
                        "mark, and no thousands separators",
                        reader->first_mark.excerpt.text, reader->first_mark.line);
}

// Semicolons come from the countries in which a point sets off thousands.
static bool check_mark_is_settled(const RowReader *reader, Error *error) {
    bool may_group = reader->mark == ',' || (reader->mark && reader->layout->separator == ';');
    const char *text = reader->first_mark.excerpt.text;
    return !may_group || reader->is_mark_decimal ||
           error_set(error,
                     "line %" PRId64 ": '%s' is ambiguous, as its '%c' may mark decimals or "
                     "thousands; write %s0 for decimals, or save without thousands separators",
                     reader->first_mark.line, text, reader->mark, text);
}

static bool ends_file(const RowReader *reader) {
    Cell cell = reader->entry.cell;
    return !reader->lines->has_end && cell.text[cell.length] == '\0';
}

// A file that was cut within its last number looks much like one that only lacks its line end.
static bool check_ending(RowReader *reader, Error *error) {
    const TableEntry *entry = &reader->entry;
    int tail = entry->number.tail_bytes;
    int shared = reader->shared_tail_bytes;
    if (!isfinite(entry->number.real))
        return true;
    reader->shared_tail_bytes = shared < 0 || shared == tail ? tail : 0;
    if (!ends_file(reader))
        return true;
    if (shared >= FORMATTED_TAIL_BYTES && tail < shared)
        return table_refuse(entry, error,
                            "ends the file, and is shorter than every other number; save the file "
                            "again if it was cut short, or else end that line");
    report_warning(reader->sink->reporter,
                   "line %" PRId64 " has no line end; if the file was cut short, '%s' is not the "
                   "whole number",
                   entry->line, cell_excerpt(entry->cell).text);
    return true;
}

static const char *other_cause_of_text(const RowReader *reader) {
    if (reader->entry.column == 0 && !cell_resembles_number(reader->entry.cell))
        return ". If the line is a remark, put # before it";
    return ends_file(reader) ? ". The file may be cut short" : "";
}

static bool read_entry(RowReader *reader, Error *error) {
    TableEntry *entry = &reader->entry;
    if (entry->cell.length == 0)
        return error_set(error,
                         "line %" PRId64 ": cell %d is empty; write a number or nan there (with "
                         "pandas, pass na_rep='nan')",
                         entry->line, reader->layout->span.margin + entry->column + 1);
    if (!cell_number_parse(entry->cell, &entry->number))
        return table_refuse(entry, error, "%s%s", cell_number_fault(entry->cell),
                            other_cause_of_text(reader));
    if (entry->number.is_out_of_range)
        return table_refuse(entry, error, "is out of the range of an f64; write inf or 0 if meant");
    return check_mark(reader, error) && check_ending(reader, error) &&
           reader->sink->take(reader->sink->context, entry, error);
}

static const char *cure_for_ragged_row(const RowReader *reader, CellSpan span) {
    const TableLayout *layout = reader->layout;
    if (!reader->lines->has_end && span.end < layout->span.end)
        return "the file seems to be cut short";
    if (span.margin < layout->span.margin)
        return "fill the empty cell, or save without a header and an index (with pandas, pass "
               "header=False, index=False)";
    if (layout->separator == ',' && span.end + layout->span.end == 3)
        return "if the commas mark decimals, add a first line `sep=;`, or else fill every row";
    return "give every row the same number of cells, with no thousands separators, and put # "
           "before any other line";
}

static bool refuse_ragged_row(const RowReader *reader, Error *error) {
    const TableLayout *layout = reader->layout;
    CellSpan span = cell_span(reader->lines->text, layout->separator);
    int width = span.end - span.margin;
    return error_set(error,
                     "line %" PRId64 " ('%s') has %d cell%s, but line %" PRId64 " has %d%s; %s",
                     reader->entry.line, line_excerpt(reader->lines->text).text, width,
                     width == 1 ? "" : "s", layout->span_line, table_width(layout),
                     span.margin < layout->span.margin ? " after an empty one" : "",
                     cure_for_ragged_row(reader, span));
}

static bool is_ignored(const RowReader *reader) {
    const EntrySink *sink = reader->sink;
    return sink->ignores && sink->ignores(sink->context, reader->entry.column);
}

static bool read_row(RowReader *reader, Error *error) {
    TableEntry *entry = &reader->entry;
    int width = table_width(reader->layout);
    CellCursor cursor = {reader->lines->text, reader->layout->separator};
    entry->line = reader->lines->number;
    for (entry->column = -reader->layout->span.margin; cell_next(&cursor, &entry->cell);
         entry->column++) {
        bool is_inside = entry->column >= 0 && entry->column < width;
        if (is_inside && !is_ignored(reader) && !read_entry(reader, error))
            return false;
        if (!is_inside && entry->cell.length > 0)
            return refuse_ragged_row(reader, error);
    }
    entry->row++;
    return entry->column >= width || refuse_ragged_row(reader, error);
}

bool table_rows_read(TextLines *lines, const TableLayout *layout, const EntrySink *sink,
                     Error *error) {
    RowReader reader = {.lines = lines, .layout = layout, .sink = sink, .shared_tail_bytes = -1};
    if (!text_lines_rewind(lines, error))
        return false;
    while (text_lines_next(lines, error)) {
        bool is_row = lines->number >= layout->first_line && !line_is_blank(lines->text) &&
                      !line_comment(lines->text);
        if (is_row && !read_row(&reader, error))
            return false;
    }
    return !error_is_set(error) && check_mark_is_settled(&reader, error);
}
