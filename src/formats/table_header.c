#include "formats/table_header.h"

#include <stdlib.h>
#include <string.h>

static const char *const PART_SUFFIXES[] = {[PART_REAL] = "_re", [PART_IMAGINARY] = "_im"};

enum { NO_PART = -1 };

// A spec's names have only letters, digits, `_` and brackets, and so never need quotes.
void table_header_write(const ArrayInfo *array, const Geometry *geometry, FILE *file) {
    for (int axis = 0; axis < geometry->axis_count; axis++)
        fprintf(file, "%s,", geometry->axes[axis].name);
    int parts = element_parts(array->type);
    int count = geometry_components(geometry, array) * parts;
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%s%c", geometry->component_names[i / parts],
                parts > 1 ? PART_SUFFIXES[i % parts] : "", i + 1 < count ? ',' : '\n');
}

static bool is_in_either_case(Cell name, const char *text) {
    return (size_t)name.length == strlen(text) && cell_starts_with(name, text);
}

bool table_header_names_axes(const char *line, char separator, const Geometry *geometry) {
    unsigned named = 0;
    CellCursor cursor = {line, separator};
    Cell name;
    for (int column = 0; cell_next(&cursor, &name); column++) {
        for (int axis = 0; axis < geometry->axis_count; axis++) {
            if (column == 0 && cell_is(name, geometry->axes[axis].name))
                return true;
            named |= (unsigned)is_in_either_case(name, geometry->axes[axis].name) << axis;
        }
    }
    return named != 0 && named == (1u << geometry->axis_count) - 1;
}

bool table_header_is_index(Cell name) {
    return name.length == 0 || cell_is(name, "index") || cell_starts_with(name, "Unnamed: ");
}

typedef struct {
    Column *columns;
    int count;
    const ArrayInfo *array;
    const Geometry *geometry;
    int components;
} Header;

static Column *find_unused(const Header *header, bool (*matches)(Cell, const char *),
                           const char *name) {
    for (int i = 0; i < header->count; i++)
        if (header->columns[i].kind == COLUMN_UNUSED && matches(header->columns[i].name, name))
            return &header->columns[i];
    return NULL;
}

static bool assign_axes(const Header *header, Error *error) {
    for (int axis = 0; axis < header->geometry->axis_count; axis++) {
        const char *name = header->geometry->axes[axis].name;
        Column *column = find_unused(header, cell_is, name);
        column = column ? column : find_unused(header, is_in_either_case, name);
        if (!column)
            return error_set(error, "has no column for the axis %s; add one", name);
        *column = (Column){.name = column->name, .kind = COLUMN_AXIS, .which = axis};
    }
    return true;
}

// Values are counted in the order in which they are written, with `parts` for each component.
static void assign_value(Column *column, int value, int parts) {
    *column = (Column){column->name, COLUMN_VALUE, value / parts, parts > 1, value % parts};
}

static bool names_value(const Header *header, Cell name, int value, int parts) {
    const char *suffix = parts > 1 ? PART_SUFFIXES[value % parts] : "";
    Cell stem = {name.text, name.length - (int)strlen(suffix)};
    return cell_ends_with(name, suffix) &&
           cell_is(stem, header->geometry->component_names[value / parts]);
}

// NULL unless just one column has the name.
static Column *find_value(const Header *header, int value, int parts) {
    Column *found = NULL;
    for (Column *column = header->columns; column < header->columns + header->count; column++) {
        if (column->kind != COLUMN_UNUSED || !names_value(header, column->name, value, parts))
            continue;
        if (found)
            return NULL;
        found = column;
    }
    return found;
}

static bool assign_by_name(const Header *header, int parts) {
    int values = header->components * parts;
    for (int value = 0; value < values; value++)
        if (!find_value(header, value, parts))
            return false;
    for (int value = 0; value < values; value++)
        assign_value(find_value(header, value, parts), value, parts);
    return true;
}

// The end counts before the start, for a name such as image_re.
static int named_part(Cell name) {
    if (cell_ends_with(name, "re") || cell_ends_with(name, "real"))
        return PART_REAL;
    if (cell_ends_with(name, "im") || cell_ends_with(name, "imag"))
        return PART_IMAGINARY;
    if (cell_starts_with(name, "re"))
        return PART_REAL;
    return cell_starts_with(name, "im") ? PART_IMAGINARY : NO_PART;
}

// Whether the name belongs to some other place, as when columns were moved about.
static bool contradicts(const Header *header, Cell name, int value, int parts) {
    if (parts > 1 && named_part(name) != value % parts)
        return true;
    bool is_written_part = cell_ends_with(name, PART_SUFFIXES[PART_REAL]) ||
                           cell_ends_with(name, PART_SUFFIXES[PART_IMAGINARY]);
    if (parts < element_parts(header->array->type) && is_written_part)
        return true;
    const char *bracket = memchr(name.text, '[', (size_t)name.length);
    if (header->components > 1 && bracket) {
        char *end;
        long component = strtol(bracket + 1, &end, 10);
        if (*end == ']' && component != value / parts)
            return true;
    }
    for (int other = 0; other < header->components * parts; other++)
        if (other != value && names_value(header, name, other, parts))
            return true;
    return false;
}

// An index never comes last, where a field that is called `index` does.
static bool is_spare(const Header *header, const Column *column) {
    bool is_last = column == &header->columns[header->count - 1];
    return column->kind == COLUMN_UNUSED && (is_last || !table_header_is_index(column->name));
}

static bool assign_in_order(const Header *header, int parts, Error *error) {
    int value = 0;
    for (Column *column = header->columns; column < header->columns + header->count; column++) {
        if (!is_spare(header, column))
            continue;
        if (contradicts(header, column->name, value, parts))
            return error_set(error, "has '%s' in the place of %s%s; rename or move that column",
                             cell_excerpt(column->name).text,
                             header->geometry->component_names[value / parts],
                             parts > 1 ? PART_SUFFIXES[value % parts] : "");
        assign_value(column, value++, parts);
    }
    return true;
}

// A complex array may also have one column for each component, with real or complex cells.
static bool assign_values(const Header *header, Error *error) {
    int parts = element_parts(header->array->type);
    if (assign_by_name(header, parts) || assign_by_name(header, 1))
        return true;
    int spare = 0;
    for (int i = 0; i < header->count; i++)
        spare += is_spare(header, &header->columns[i]);
    if (spare == header->components * parts || spare == header->components)
        return assign_in_order(header, spare / header->components, error);
    return error_set(error,
                     "has %d column%s of values, but '%s' takes %d; keep just those, or give them "
                     "its names, such as %s%s",
                     spare, spare == 1 ? "" : "s", header->array->name, header->components * parts,
                     header->geometry->component_names[0],
                     parts > 1 ? PART_SUFFIXES[PART_REAL] : "");
}

bool table_header_assign(Column *columns, int count, const ArrayInfo *array,
                         const Geometry *geometry, Error *error) {
    Header header = {columns, count, array, geometry, geometry_components(geometry, array)};
    return assign_axes(&header, error) && assign_values(&header, error);
}
