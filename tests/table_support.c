#include "table_support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

static void add_axes(TableField *field, const int64_t *points) {
    static const char *const NAMES[] = {"x", "y", "z"};
    for (int i = 0; points[i]; i++) {
        field->array.shape[field->array.rank++] = points[i];
        field->geometry.axes[field->geometry.axis_count++] =
            (GeometryAxis){NAMES[i], i, points[i], 0.25, 0.5, .negative_from = points[i]};
    }
}

TableField *table_field_create(const char *name, sj_type type, int components,
                               const int64_t *points) {
    TableField *field = calloc(1, sizeof *field);
    field->array = (ArrayInfo){name, type, .rank = components > 0, .shape = {components}};
    field->geometry.has_components = components > 0;
    field->geometry.component_names = field->component_names;
    field->component_names[0] = name;
    for (int i = 0; i < components; i++) {
        snprintf(field->names[i], sizeof field->names[i], "%s[%d]", name, i);
        field->component_names[i] = field->names[i];
    }
    add_axes(field, points);
    field->value_count = array_element_count(&field->array) * element_parts(type);
    field->values = calloc((size_t)field->value_count, sizeof(double));
    return field;
}

void table_field_destroy(TableField *field) {
    free(field->values);
    free(field);
}

static bool read_box(void *context, const ElementBox *box, double *values, Error *error) {
    const TableField *field = context;
    const ArrayInfo *array = &field->array;
    int parts = element_parts(array->type);
    int64_t count = element_box_count(box, array->rank);
    if (count > ARRAY_PART_ELEMENTS)
        return error_set(error, "the box is too large");
    for (int64_t element = 0; element < count; element++) {
        int64_t place = 0, stride = count;
        for (int i = 0; i < array->rank; i++) {
            stride /= box->count[i];
            place = place * array->shape[i] + box->first[i] + element / stride % box->count[i];
        }
        memcpy(values + element * parts, field->values + place * parts, parts * sizeof(double));
    }
    return true;
}

void table_field_save(const TableField *field, const char *path) {
    Subject subject = {&field->array, &field->geometry, .source = {read_box, (void *)field}};
    Error error = {""};
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    ck_assert_msg(table_write(&subject, file, &error), "%s", error.message);
    ck_assert_int_eq(fclose(file), 0);
}

static void keep_warning(void *warning, const char *message) {
    error_set(warning, "%s", message);
}

// As the command does, it rounds what it reads to the field's type.
static bool load_and_close(TableField *field, FILE *file) {
    ck_assert_ptr_nonnull(file);
    field->error = field->warning = (Error){""};
    memset(field->values, 0, (size_t)field->value_count * sizeof(double));
    Share share = share_of_all(&field->array);
    Reporter reporter = {keep_warning, &field->warning};
    Intake intake = {&field->array, &field->geometry, &share, &reporter, field->values};
    bool is_loaded = table_read(file, &intake, &field->error);
    fclose(file);
    ck_assert(is_loaded != error_is_set(&field->error));
    if (element_storage(field->array.type) == STORAGE_F32)
        for (int64_t i = 0; i < field->value_count; i++)
            field->values[i] = (float)field->values[i];
    return is_loaded;
}

bool table_field_load(TableField *field, const char *path) {
    return load_and_close(field, fopen(path, "r"));
}

bool table_field_load_bytes(TableField *field, const char *bytes, size_t count) {
    FILE *file = tmpfile();
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, count, file), count);
    rewind(file);
    return load_and_close(field, file);
}

void expect_values(const TableField *field, const double *expected, const char *what) {
    ck_assert_msg(!error_is_set(&field->error), "%s: %s", what, field->error.message);
    for (int64_t i = 0; i < field->value_count; i++) {
        double value = field->values[i];
        bool is_same = value == expected[i] && !signbit(value) == !signbit(expected[i]);
        if (!is_same && !(isnan(value) && isnan(expected[i])))
            ck_abort_msg("%s: value %d is %a, not %a", what, (int)i, value, expected[i]);
    }
}

void write_table_spec(void) {
    write_scratch(TABLE_SPEC, "const seed = 1\n"
                              "axis x = 6 cells from 0 to 1 periodic\n"
                              "axis y = 4 cells from 0 to 1 periodic\n"
                              "field θ\n"
                              "field flux staggered y\n"
                              "field c[NO, O3]: f32\n"
                              "field mask over y: u8\n"
                              "field wave: complex\n"
                              "spectrum S\n"
                              "init {\n"
                              "  θ = seed * (ix + iy / 7)\n"
                              "  flux = seed * x / (1 + y)\n"
                              "  NO = θ / 3;  O3 = -θ\n"
                              "  mask = seed + iy\n"
                              "  wave = θ + I * y\n"
                              "  S = seed * kx + I * ky\n"
                              "}\n");
}
