#include "formats/table_points.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/number_text.h"
#include "formats/table_header.h"
#include "formats/table_rows.h"

// In spacings. A point that is off by a half belongs to a staggered grid, however it was rounded.
static const double SURE_DISTANCE = 1e-3, FARTHEST_ROUNDING = 0.4;

typedef struct {
    const Intake *intake;
    TableLayout layout;
    int64_t header_line, last_line;
    Column *columns;
    int last_used; // among the columns
    int components;
    int64_t total, rows;
    unsigned char *seen; // a bit for each point of the whole grid
    int64_t point[SJ_MAX_RANK];
    double (*values)[PART_COUNT]; // of the row, for each component
} Points;

static int64_t nearest_index(const GeometryAxis *axis, double coordinate) {
    double count = round((coordinate - axis->origin) / axis->spacing);
    double lowest = (double)(axis->negative_from - axis->points);
    double highest = (double)(axis->negative_from - 1);
    return modulo((int64_t)fmin(fmax(count, lowest), highest), axis->points);
}

// The coordinate may have been rounded to the digits that it shows, and to an f32 before that.
static bool is_rounding_of(const CellNumber *number, double exact, double spacing) {
    double distance = fabs(number->real - exact);
    if (distance <= SURE_DISTANCE * fabs(spacing))
        return true;
    double rounding = pow(10, number->last_place) / 2 + FLT_EPSILON * fabs(exact);
    return distance <= rounding && distance <= FARTHEST_ROUNDING * fabs(spacing);
}

static bool take_coordinate(Points *points, int which, const TableEntry *entry, Error *error) {
    const GeometryAxis *axis = &points->intake->geometry->axes[which];
    points->point[which] = nearest_index(axis, entry->number.real);
    double nearest = geometry_coordinate(axis, points->point[which]);
    if (!entry->number.is_complex && is_rounding_of(&entry->number, nearest, axis->spacing))
        return true;
    return table_refuse(entry, error,
                        "is off the grid of '%s', whose nearest %s is %s; give the field's own "
                        "coordinates with enough digits, or save a plain matrix without line "
                        "%" PRId64,
                        points->intake->array->name, axis->name, number_short(nearest).text,
                        points->header_line);
}

static bool take_value(Points *points, const Column *column, const TableEntry *entry,
                       Error *error) {
    if (column->is_part && entry->number.is_complex)
        return table_refuse(entry, error, "is complex, but its column holds just one part");
    double *value = points->values[column->which];
    value[column->part] = entry->number.real;
    if (!column->is_part)
        value[PART_IMAGINARY] = entry->number.imaginary;
    return table_check_value(entry, points->intake->array, error);
}

static bool is_seen(const Points *points, int64_t place) {
    return points->seen[place / CHAR_BIT] >> place % CHAR_BIT & 1;
}

typedef struct {
    char text[512];
} PointText;

static PointText describe_point(const Geometry *geometry, int64_t place) {
    PointText point = {""};
    int64_t stride = 1;
    for (int i = 0; i < geometry->axis_count; i++)
        stride *= geometry->axes[i].points;
    for (int i = 0; i < geometry->axis_count; i++) {
        const GeometryAxis *axis = &geometry->axes[i];
        stride /= axis->points;
        size_t length = strlen(point.text);
        snprintf(point.text + length, sizeof point.text - length, "%s%s = %.12g", i ? ", " : "",
                 axis->name, geometry_coordinate(axis, place / stride % axis->points));
    }
    return point;
}

static bool place_row(Points *points, Error *error) {
    const Geometry *geometry = points->intake->geometry;
    int64_t index[SJ_MAX_RANK] = {0};
    int64_t place = 0;
    for (int i = 0; i < geometry->axis_count; i++) {
        place = place * geometry->axes[i].points + points->point[i];
        index[geometry->has_components + i] = points->point[i];
    }
    if (is_seen(points, place))
        return error_set(error,
                         "line %" PRId64 " repeats the point %s; keep one row for each point, "
                         "with enough digits to tell them apart",
                         points->last_line, describe_point(geometry, place).text);
    points->seen[place / CHAR_BIT] |= 1 << place % CHAR_BIT;
    points->rows++;
    for (int component = 0; component < points->components; component++) {
        if (geometry->has_components)
            index[0] = component;
        const double *value = points->values[component];
        intake_put(points->intake, index, value[PART_REAL], value[PART_IMAGINARY]);
    }
    return true;
}

static bool take_entry(void *context, const TableEntry *entry, Error *error) {
    Points *points = context;
    const Column *column = &points->columns[entry->column];
    points->last_line = entry->line;
    if (column->kind == COLUMN_AXIS && !take_coordinate(points, column->which, entry, error))
        return false;
    if (column->kind == COLUMN_VALUE && !take_value(points, column, entry, error))
        return false;
    return entry->column < points->last_used || place_row(points, error);
}

static bool is_unused(const void *context, int column) {
    const Points *points = context;
    return points->columns[column].kind == COLUMN_UNUSED;
}

static bool check_complete(const Points *points, Error *error) {
    if (points->rows == points->total)
        return true;
    int64_t place = 0;
    while (is_seen(points, place))
        place++;
    return error_set(error,
                     "it ends on line %" PRId64 " with %" PRId64 " of the %" PRId64
                     " points of '%s', and the first that is missing is %s; add the rest, or save "
                     "the file again if it was cut short",
                     points->last_line, points->rows, points->total, points->intake->array->name,
                     describe_point(points->intake->geometry, place).text);
}

static bool allocate(Points *points) {
    points->columns = calloc((size_t)table_width(&points->layout), sizeof *points->columns);
    points->values = calloc((size_t)points->components, sizeof *points->values);
    points->seen = calloc((size_t)divide_up(points->total, CHAR_BIT), 1);
    return points->columns && points->values && points->seen;
}

static bool read_header(Points *points, const HeaderLine *header, Error *error) {
    CellSpan span = points->layout.span;
    CellCursor cursor = {header->text, header->separator};
    Cell name;
    for (int column = 0; column < span.end && cell_next(&cursor, &name); column++)
        if (column >= span.margin)
            points->columns[column - span.margin].name = name;
    Error fault = {""};
    int width = table_width(&points->layout);
    if (!table_header_assign(points->columns, width, points->intake->array,
                             points->intake->geometry, &fault))
        return error_set(error,
                         "the header on line %" PRId64 " ('%s') %s. If the file is a plain matrix, "
                         "remove that line",
                         header->line, line_excerpt(header->text).text, fault.message);
    for (int column = 0; column < width; column++)
        if (!is_unused(points, column))
            points->last_used = column;
    return true;
}

static bool read_points(Points *points, TextLines *lines, const HeaderLine *header, Error *error) {
    EntrySink sink = {take_entry, points, points->intake->reporter, is_unused};
    return read_header(points, header, error) &&
           table_rows_read(lines, &points->layout, &sink, error) && check_complete(points, error);
}

bool table_points_read(TextLines *lines, const TableLayout *layout, const HeaderLine *header,
                       const Intake *intake, Error *error) {
    Points points = {.intake = intake, .layout = *layout, .header_line = header->line};
    points.components = geometry_components(intake->geometry, intake->array);
    points.total = array_element_count(intake->array) / points.components;
    // The header sets the width, since even the first row may have an empty cell at either end.
    points.layout.span = cell_span(header->text, header->separator);
    points.layout.span.margin = (int)smaller(points.layout.span.margin, layout->span.margin);
    points.layout.span_line = header->line;
    if (table_width(&points.layout) > HEADER_LIMIT_COLUMNS)
        return error_set(error, "line %" PRId64 " has over %d columns; remove those not needed",
                         header->line, HEADER_LIMIT_COLUMNS);
    bool is_good = allocate(&points) ? read_points(&points, lines, header, error)
                                     : error_set(error, "out of memory");
    free(points.seen);
    free(points.values);
    free(points.columns);
    return is_good;
}
