#include "cli/load.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "api/arrays.h"
#include "api/internal.h"
#include "cli/world.h"
#include "formats/format.h"
#include "formats/npy.h"
#include "formats/npy_header.h"
#include "formats/picture.h"
#include "formats/table.h"

typedef struct {
    ProgramArray array;
    Geometry geometry;
    const char *path;
    Reporter reporter;
    int64_t misfits; // values that the field's type cannot hold
} Load;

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
    Load *load = context;
    const ProgramArray *array = &load->array;
    for (int64_t i = 0; i < count; i++)
        load->misfits += !fits_at(values, array->info.type, i);
    ElementRange range = {(void *)values, element_widened(array->info.type), first, count,
                          fortran_order};
    return program_write_range(array->program, array->info.name, &range) == SJ_OK ||
           error_set(error, "%s", sj_error(array->program));
}

typedef bool IntakeReader(FILE *file, const Intake *intake, Error *error);

static bool read_through_intake(Load *load, FILE *file, IntakeReader *reader, Error *cause) {
    const ProgramArray *array = &load->array;
    int64_t count = share_element_count(&array->share, &array->info);
    Intake intake = {&array->info, &load->geometry, &array->share, &load->reporter,
                     calloc((size_t)count + 1, sizeof(double) * element_parts(array->info.type))};
    if (!intake.values)
        return error_set(cause, "out of memory");
    bool is_read =
        reader(file, &intake, cause) && write_part(load, intake.values, 0, count, false, cause);
    free(intake.values);
    return is_read;
}

// A .npy file may have any name.
static bool read_file(Load *load, FILE *file, int64_t bytes, Error *cause) {
    Format format = npy_has_signature(file) ? FORMAT_NPY : format_of_name(load->path);
    if (format == FORMAT_NPY)
        return npy_read(file, bytes, &load->array.info, &load->array.share,
                        &(ArraySink){write_part, load}, cause);
    if (format == FORMAT_PNG)
        return read_through_intake(load, file, picture_read, cause);
    if (format == FORMAT_CSV || format == FORMAT_TEXT)
        return read_through_intake(load, file, table_read, cause);
    if (has_extension(load->path, ".npz"))
        return error_set(cause, "it is a .npz or zip archive; save one array with numpy.save");
    return error_set(cause, "it is not a .npy file, and its name does not end with .png, .csv, "
                            ".tsv, .txt, .dat or .asc; save it as one of those");
}

static ExitStatus read_path(Load *load) {
    Error cause = {""};
    int64_t bytes;
    FILE *file = array_file_open(load->path, &bytes, &cause);
    bool is_read = file && read_file(load, file, bytes, &cause);
    if (file)
        fclose(file);
    if (sj_error(load->array.program))
        return say_failure(load->array.program);
    return is_read ? STATUS_OK
                   : say_error(STATUS_FAILED, "cannot load '%s': %s", load->path, cause.message);
}

static void warn_of_file(void *load, const char *message) {
    say_warning("'%s': %s", ((const Load *)load)->path, message);
}

ExitStatus load_field(sj_program *program, Arena *arena, NamedValue named, bool warns) {
    Load load = {.path = named.value};
    load.reporter = (Reporter){warns ? warn_of_file : NULL, &load};
    if (program_begin_transfer(program, named.name, FOR_WRITING) != SJ_OK ||
        !program_array_find(&load.array, program, named.name))
        return world_agree(say_failure(program));
    load.geometry = program_array_geometry(&load.array, arena);
    if (world_agree(read_path(&load)))
        return STATUS_FAILED;
    double misfits = world_sum(load.array.share.is_first_copy ? (double)load.misfits : 0);
    if (warns && misfits > 0)
        say_warning("the type of '%s' cannot hold %.0f of the values in '%s', so they were changed",
                    named.name, misfits, load.path);
    return STATUS_OK;
}
