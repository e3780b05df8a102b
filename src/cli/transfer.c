#include "cli/transfer.h"

#include <inttypes.h>
#include <math.h>

#include "api/for_mpi.h"
#include "api/internal.h"
#include "cli/world.h"
#include "formats/npy.h"

typedef struct {
    sj_program *program;
    ArrayInfo array;
    Share share;
    int64_t odd_values; // those that do not fit in a load, or are not finite in a save
} Transfer;

bool transfer_describe(sj_program *program, const char *name, ArrayInfo *array) {
    array->name = name;
    return sj_shape(program, name, &array->type, &array->rank, array->shape) == SJ_OK;
}

bool transfer_find_share(sj_program *program, const ArrayInfo *array, Share *share) {
    *share = share_of_all(array);
    share->ranks = world_ranks();
    int is_first_copy = 1;
    bool is_found =
        !share->ranks || array->rank == 0 ||
        sj_internal_part(program, array->name, share->first, share->shape, &is_first_copy) == SJ_OK;
    share->is_first_copy = is_first_copy;
    return is_found;
}

static ExitStatus begin(Transfer *transfer, sj_program *program, const char *name) {
    *transfer = (Transfer){.program = program};
    bool is_found = transfer_describe(program, name, &transfer->array) &&
                    transfer_find_share(program, &transfer->array, &transfer->share);
    return world_agree(is_found ? STATUS_OK : say_failure(program));
}

static int64_t count_odd_values(const Transfer *transfer) {
    return (int64_t)world_sum(transfer->share.is_first_copy ? (double)transfer->odd_values : 0);
}

// Rounding to f32 is what the user asked for; overflow is not.
static bool fits(double value, Storage storage) {
    if (storage == STORAGE_I32)
        return value >= INT32_MIN && value <= INT32_MAX && value == (int32_t)value;
    if (storage == STORAGE_U8)
        return value >= 0 && value <= UINT8_MAX && value == (uint8_t)value;
    return storage == STORAGE_F64 || !isfinite(value) || isfinite((float)value);
}

static bool fits_at(const double *values, sj_type type, int64_t index) {
    int parts = element_parts(type);
    for (int part = 0; part < parts; part++)
        if (!fits(values[index * parts + part], element_storage(type)))
            return false;
    return true;
}

static bool write_part(void *context, const double *values, int64_t first, int64_t count,
                       bool fortran_order, Error *error) {
    Transfer *transfer = context;
    sj_type type = transfer->array.type;
    for (int64_t i = 0; i < count; i++)
        transfer->odd_values += !fits_at(values, type, i);
    ElementRange range = {(void *)values, element_widened(type), first, count, fortran_order};
    return program_write_range(transfer->program, transfer->array.name, &range) == SJ_OK ||
           error_set(error, "%s", sj_error(transfer->program));
}

static bool is_finite(const void *data, Storage storage, int64_t index) {
    if (storage == STORAGE_F64)
        return isfinite(((const double *)data)[index]);
    return storage != STORAGE_F32 || isfinite(((const float *)data)[index]);
}

static bool is_finite_at(const void *data, sj_type type, int64_t index) {
    int parts = element_parts(type);
    for (int part = 0; part < parts; part++)
        if (!is_finite(data, element_storage(type), index * parts + part))
            return false;
    return true;
}

static bool read_part(void *context, void *data, int64_t first, int64_t count, Error *error) {
    Transfer *transfer = context;
    ElementRange range = {data, transfer->array.type, first, count, false};
    if (program_read_range(transfer->program, transfer->array.name, &range) != SJ_OK)
        return error_set(error, "%s", sj_error(transfer->program));
    for (int64_t i = 0; i < count; i++)
        transfer->odd_values += !is_finite_at(data, range.type, i);
    return true;
}

// An error of the program's own is no fault of the file's, and is shown as it is.
static ExitStatus say_transfer_failure(const sj_program *program, const Error *error) {
    return world_agree(sj_error(program) ? say_failure(program)
                                         : say_error(STATUS_FAILED, "%s", error->message));
}

ExitStatus transfer_load(sj_program *program, const char *name, const char *path, bool warn) {
    Transfer transfer;
    if (begin(&transfer, program, name))
        return STATUS_FAILED;
    ArraySink sink = {write_part, &transfer};
    Error error = {""};
    if (!npy_load_share(path, &transfer.array, &transfer.share, &sink, &error))
        return say_transfer_failure(program, &error);
    int64_t changed = count_odd_values(&transfer);
    if (warn && changed)
        say_warning("the type of '%s' cannot hold %" PRId64 " of the values in '%s', so they were "
                    "changed",
                    name, changed, path);
    return STATUS_OK;
}

ExitStatus transfer_save(sj_program *program, const char *name, const char *path,
                         int64_t *not_finite) {
    Transfer transfer;
    if (begin(&transfer, program, name))
        return STATUS_FAILED;
    ArraySource source = {read_part, &transfer};
    Error error = {""};
    if (!npy_save_share(path, &transfer.array, &transfer.share, &source, &error))
        return say_transfer_failure(program, &error);
    *not_finite = count_odd_values(&transfer);
    return STATUS_OK;
}
