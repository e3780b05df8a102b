// Writes an array as CSV, a box of points at a time.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/number_text.h"
#include "formats/table.h"
#include "formats/table_header.h"

// Finding digits is most of the work, and a coordinate comes up again and again.
enum { KEPT_COORDINATES = 4096 };

typedef struct {
    int64_t index;
    NumberText number; // empty at first
} KeptCoordinate;

typedef struct {
    const Subject *subject;
    FILE *file;
    int first_axis; // among the array's dimensions
    ElementBox box;
    double values[PART_COUNT * ARRAY_PART_ELEMENTS];
    KeptCoordinate coordinates[SJ_MAX_RANK][KEPT_COORDINATES];
} TableWriter;

static void write_cell(const TableWriter *writer, const char *text, char end) {
    fputs_unlocked(text, writer->file);
    putc_unlocked(end, writer->file);
}

static void write_coordinate(TableWriter *writer, int axis, int64_t index) {
    KeptCoordinate *kept = &writer->coordinates[axis][index % KEPT_COORDINATES];
    if (kept->index != index || !kept->number.text[0]) {
        double coordinate = geometry_coordinate(&writer->subject->geometry->axes[axis], index);
        *kept = (KeptCoordinate){index, number_short(coordinate)};
    }
    write_cell(writer, kept->number.text, ',');
}

static void write_row(TableWriter *writer, int64_t point, int64_t points) {
    const ArrayInfo *array = writer->subject->array;
    const ElementBox *box = &writer->box;
    int64_t stride = points;
    for (int i = writer->first_axis; i < array->rank; i++) {
        stride /= box->count[i];
        write_coordinate(writer, i - writer->first_axis,
                         box->first[i] + point / stride % box->count[i]);
    }
    bool is_single = element_storage(array->type) == STORAGE_F32;
    int parts = element_parts(array->type);
    int count = geometry_components(writer->subject->geometry, array) * parts;
    for (int i = 0; i < count; i++) {
        double value = writer->values[(i / parts * points + point) * parts + i % parts];
        NumberText number = is_single ? number_short_f32((float)value) : number_short(value);
        write_cell(writer, number.text, i + 1 < count ? ',' : '\n');
    }
}

// The largest box of all components whose points follow `first` in C order. Returns their count.
static int64_t choose_box(TableWriter *writer, int64_t first) {
    const ArrayInfo *array = writer->subject->array;
    ElementBox *box = &writer->box;
    int components = geometry_components(writer->subject->geometry, array);
    *box = (ElementBox){.count = {components}};
    int64_t points = 1;
    bool is_whole = true; // along the later axes
    for (int i = array->rank - 1; i >= writer->first_axis; i--) {
        box->first[i] = first % array->shape[i];
        first /= array->shape[i];
        int64_t room = is_whole ? ARRAY_PART_ELEMENTS / components / points : 1;
        box->count[i] = smaller(room, array->shape[i] - box->first[i]);
        is_whole &= box->count[i] == array->shape[i];
        points *= box->count[i];
    }
    return points;
}

static bool write_rows(TableWriter *writer, Error *error) {
    const Subject *subject = writer->subject;
    int components = geometry_components(subject->geometry, subject->array);
    int64_t total = array_element_count(subject->array) / components;
    for (int64_t first = 0; first < total;) {
        int64_t points = choose_box(writer, first);
        if (!subject->source.read(subject->source.context, &writer->box, writer->values, error))
            return false;
        for (int64_t point = 0; point < points; point++)
            write_row(writer, point, points);
        if (ferror(writer->file))
            return error_set(error, "%s", strerror(errno));
        first += points;
    }
    return true;
}

bool table_write(const Subject *subject, FILE *file, Error *error) {
    const ArrayInfo *array = subject->array;
    int components = geometry_components(subject->geometry, array);
    if (array->rank + components * element_parts(array->type) > HEADER_LIMIT_COLUMNS)
        return error_set(error, "'%s' has too many components for a table; save it as .npy",
                         array->name);
    TableWriter *writer = calloc(1, sizeof *writer);
    if (!writer)
        return error_set(error, "out of memory");
    writer->subject = subject;
    writer->file = file;
    writer->first_axis = subject->geometry->has_components;
    table_header_write(array, subject->geometry, file);
    bool is_good = write_rows(writer, error);
    free(writer);
    return is_good;
}
