#include "formats/table_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const PART_SUFFIXES[] = {[PART_REAL] = "_re", [PART_IMAGINARY] = "_im"};

enum { NO_PART = -1, NO_VALUE = -1 };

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
    Cell name;
    int number;
} Component;

typedef struct {
    Column *columns;
    int count;
    const ArrayInfo *array;
    const Geometry *geometry;
    int components;
    Component *by_name; // sorted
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

static int compare_components(const void *first, const void *second) {
    Cell one = ((const Component *)first)->name, other = ((const Component *)second)->name;
    return one.length != other.length ? one.length - other.length
                                      : memcmp(one.text, other.text, (size_t)one.length);
}

// The value that a column of this name is written for, or NO_VALUE.
static int named_value(const Header *header, Cell name, int parts) {
    int part = parts > 1 && cell_ends_with(name, PART_SUFFIXES[PART_IMAGINARY]);
    const char *suffix = parts > 1 ? PART_SUFFIXES[part] : "";
    if (!cell_ends_with(name, suffix))
        return NO_VALUE;
    Component stem = {.name = {name.text, name.length - (int)strlen(suffix)}};
    const Component *found = bsearch(&stem, header->by_name, (size_t)header->components,
                                     sizeof stem, compare_components);
    return found ? found->number * parts + part : NO_VALUE;
}

static int unassigned_value(const Header *header, const Column *column, int parts) {
    return column->kind == COLUMN_UNUSED ? named_value(header, column->name, parts) : NO_VALUE;
}

static bool names_each_value_once(const Header *header, int parts) {
    bool is_named[HEADER_LIMIT_COLUMNS] = {false};
    int named = 0;
    for (int i = 0; i < header->count; i++) {
        int value = unassigned_value(header, &header->columns[i], parts);
        if (value == NO_VALUE)
            continue;
        if (value >= header->count || is_named[value])
            return false;
        is_named[value] = true;
        named++;
    }
    return named == header->components * parts;
}

static bool assign_by_name(const Header *header, int parts) {
    if (!names_each_value_once(header, parts))
        return false;
    for (int i = 0; i < header->count; i++) {
        int value = unassigned_value(header, &header->columns[i], parts);
        if (value != NO_VALUE)
            assign_value(&header->columns[i], value, parts);
    }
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

static bool is_in_word(Cell name, int place) {
    return place >= 0 && place < name.length && isalnum((unsigned char)name.text[place]);
}

// In either case, as `o3 (ppb)` has O3.
static bool has_word(Cell name, Cell word) {
    for (int start = 0; start + word.length <= name.length; start++)
        if (!is_in_word(name, start - 1) && !is_in_word(name, start + word.length) &&
            strncasecmp(name.text + start, word.text, (size_t)word.length) == 0)
            return true;
    return false;
}

static bool speaks_of_another(const Header *header, Cell name, int component) {
    if (has_word(name, cell_of(header->geometry->component_names[component])))
        return false;
    for (int i = 0; i < header->components; i++)
        if (has_word(name, header->by_name[i].name))
            return true;
    return false;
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
    bool are_named = !strchr(header->geometry->component_names[0], '[');
    if (are_named && speaks_of_another(header, name, value / parts))
        return true;
    if (header->components > 1 && bracket) {
        char *end;
        long component = strtol(bracket + 1, &end, 10);
        if (*end == ']' && component != value / parts)
            return true;
    }
    int named = named_value(header, name, parts);
    return named != NO_VALUE && named != value;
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
    int components = geometry_components(geometry, array);
    Component *by_name = calloc((size_t)components, sizeof *by_name);
    if (!by_name)
        return error_set(error, "cannot be read: out of memory");
    for (int i = 0; i < components; i++)
        by_name[i] = (Component){cell_of(geometry->component_names[i]), i};
    qsort(by_name, (size_t)components, sizeof *by_name, compare_components);
    Header header = {columns, count, array, geometry, components, by_name};
    bool is_good = assign_axes(&header, error) && assign_values(&header, error);
    free(by_name);
    return is_good;
}
