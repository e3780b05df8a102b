// What the suites of tables share: arrays that are saved and loaded with no command, and a spec.
#ifndef SJ_TESTS_TABLE_SUPPORT_H
#define SJ_TESTS_TABLE_SUPPORT_H

#include "formats/table.h"

enum { MOST_COMPONENTS = 4 };

typedef struct {
    ArrayInfo array;
    Geometry geometry;
    char names[MOST_COMPONENTS][32];
    const char *component_names[MOST_COMPONENTS];
    double *values; // in C order, with two for each complex element
    int64_t value_count;
    Error error, warning; // of the last load
} TableField;

// `components` is 0 for none, and `points` has up to three sizes, and then a 0. The axes are x, y
// and z, with points at 0.25, 0.75 and so on.
TableField *table_field_create(const char *name, sj_type type, int components,
                               const int64_t *points);
#define TABLE_FIELD(name, type, components, ...)                                                   \
    table_field_create(name, type, components, (const int64_t[]){__VA_ARGS__, 0})
void table_field_destroy(TableField *field);

void table_field_save(const TableField *field, const char *path);
bool table_field_load(TableField *field, const char *path);
bool table_field_load_bytes(TableField *field, const char *bytes, size_t count);

// Bit for bit, any NaN matching any other. `what` names the case in a failure.
void expect_values(const TableField *field, const double *expected, const char *what);

// Its fields are 6 by 4, of every kind, and depend on the const `seed`.
#define TABLE_SPEC "fields.stencil"
void write_table_spec(void);

// The flag for each of them, with a file whose name is the field's and then `ending`.
#define EACH_FIELD(flag, ending)                                                                   \
    flag "=θ=θ" ending, flag "=flux=flux" ending, flag "=c=c" ending, flag "=mask=mask" ending,    \
        flag "=wave=wave" ending, flag "=S=S" ending

#endif
