#include "formats/table_matrix.h"

#include <inttypes.h>

#include "formats/npy_header.h"
#include "formats/table_rows.h"

typedef struct {
    int64_t rows, columns;
} MatrixShape;

typedef struct {
    const Intake *intake;
    const TableLayout *layout;
    const TableTitle *title;
    MatrixShape wanted, found;
    int64_t last_line;
    Error value_fault; // held back, since a wrong shape would explain it
} Matrix;

static MatrixShape wanted_shape(const ArrayInfo *array, int64_t columns_found) {
    int64_t count = array_element_count(array);
    bool is_column = array->rank == 0 || (array->rank == 1 && columns_found != count);
    int64_t columns = is_column ? 1 : array->shape[array->rank - 1];
    return (MatrixShape){count / columns, columns};
}

static bool take_value(void *context, const TableEntry *entry, Error *error) {
    (void)error;
    Matrix *matrix = context;
    const ArrayInfo *array = matrix->intake->array;
    matrix->found.rows = entry->row + 1;
    matrix->last_line = entry->line;
    if (entry->row >= matrix->wanted.rows || entry->column >= matrix->wanted.columns ||
        error_is_set(&matrix->value_fault) ||
        !table_check_value(entry, array, &matrix->value_fault))
        return true;
    int64_t index[SJ_MAX_RANK] = {0};
    int64_t place = entry->row * matrix->wanted.columns + entry->column;
    for (int i = array->rank - 1; i >= 0; i--) {
        index[i] = place % array->shape[i];
        place /= array->shape[i];
    }
    intake_put(matrix->intake, index, entry->number.real, entry->number.imaginary);
    return true;
}

static bool could_list_points(const Matrix *matrix) {
    const Geometry *geometry = matrix->intake->geometry;
    const ArrayInfo *array = matrix->intake->array;
    int components = geometry_components(geometry, array);
    return matrix->found.rows == array_element_count(array) / components &&
           matrix->found.columns >= geometry->axis_count + components;
}

static void advise_on_points(const Matrix *matrix, Error *advice) {
    const Geometry *geometry = matrix->intake->geometry;
    bool may_be_decimal = matrix->layout->separator == ',' && matrix->found.columns == 2;
    error_set(advice, "if its rows are points, add a header that names each axis, such as %s%s",
              geometry->axes[0].name,
              may_be_decimal ? "; if its commas mark decimals, add a first line `sep=;`" : "");
}

static void advise(const Matrix *matrix, Error *advice) {
    MatrixShape found = matrix->found, wanted = matrix->wanted;
    int64_t extra_rows = found.rows - wanted.rows;
    int64_t extra_columns = found.columns - wanted.columns;
    if (found.rows == wanted.columns && found.columns == wanted.rows)
        error_set(advice, "its transpose would fit");
    else if (could_list_points(matrix))
        advise_on_points(matrix, advice);
    else if (extra_rows == 1 && (extra_columns == 0 || extra_columns == 1))
        error_set(advice, "if line %" PRId64 " is a header of numbers, put # before it%s",
                  matrix->layout->first_line, extra_columns ? ", and remove the index column" : "");
    else if (extra_rows == 0 && extra_columns == 1)
        error_set(advice, "if its first column is an index, remove that");
    else if (extra_rows == -1 && extra_columns == 0 && matrix->title->line)
        error_set(advice, "line %" PRId64 " ('%s') was taken for a title, or the file is cut short",
                  matrix->title->line, matrix->title->excerpt.text);
    else if (extra_rows < 0 && extra_columns == 0)
        error_set(advice, "it may be cut short");
    else
        error_set(advice, "save an array of that shape%s",
                  matrix->intake->array->rank > 2 ? ", as reshape(-1, n) lays it out" : "");
}

static bool check_shape(const Matrix *matrix, Error *error) {
    MatrixShape found = matrix->found, wanted = matrix->wanted;
    if (found.rows == wanted.rows && found.columns == wanted.columns)
        return true;
    const ArrayInfo *array = matrix->intake->array;
    char shape[NPY_SHAPE_TEXT_CAPACITY];
    npy_shape_format(array->rank, array->shape, shape);
    Error advice = {""};
    advise(matrix, &advice);
    return error_set(error,
                     "lines %" PRId64 " to %" PRId64 " hold %" PRId64 " by %" PRId64
                     " numbers, but '%s' has the shape %s and takes %" PRId64 " by %" PRId64 "; %s",
                     matrix->layout->first_line, matrix->last_line, found.rows, found.columns,
                     array->name, shape, wanted.rows, wanted.columns, advice.message);
}

bool table_matrix_read(TextLines *lines, const TableLayout *layout, const TableTitle *title,
                       const Intake *intake, Error *error) {
    if (title->names_index)
        return error_set(error,
                         "line %" PRId64 " ('%s') heads an index column; remove that column (with "
                         "pandas, pass index=False)",
                         title->line, title->excerpt.text);
    Matrix matrix = {.intake = intake, .layout = layout, .title = title};
    matrix.found.columns = table_width(layout);
    matrix.wanted = wanted_shape(intake->array, matrix.found.columns);
    EntrySink sink = {take_value, &matrix, intake->reporter, .ignores = NULL};
    if (!table_rows_read(lines, layout, &sink, error) || !check_shape(&matrix, error))
        return false;
    return !error_is_set(&matrix.value_fault) || error_set(error, "%s", matrix.value_fault.message);
}
