#include "cli/save.h"

#include <math.h>
#include <string.h>

#include "api/arrays.h"
#include "api/internal.h"
#include "base/numbers.h"
#include "cli/picture_flags.h"
#include "cli/world.h"
#include "formats/gathering.h"
#include "formats/npy.h"
#include "formats/series.h"
#include "formats/table.h"
#include "formats/vtk.h"

// `is_sliced` is set if it is a picture of a slice.
static ExitStatus create_save(Save *save, const Arguments *arguments, bool *is_sliced) {
    ProgramArray array;
    Error error = {""};
    if (!program_array_find(&array, save->program, save->name))
        return say_refused_name(save->program);
    if (array.info.rank == 0)
        return say_error(STATUS_USAGE, "--save takes a grid, but '%s' is a number", save->name);
    Geometry geometry = program_array_geometry(&array, arguments->arena);
    if (save->format == FORMAT_VTI && !vtk_check(&array.info, &geometry, &error))
        return say_error(STATUS_USAGE, "cannot write '%s': %s", save->pattern, error.message);
    if (save->format != FORMAT_PNG)
        return STATUS_OK;
    if (!picture_check(&array.info, &geometry, &error))
        return say_error(STATUS_USAGE, "cannot write '%s': %s", save->pattern, error.message);
    *is_sliced |= geometry.axis_count == MAX_ARRAY_AXES;
    save->picture.shows_time = program_advances_time(save->program);
    return picture_flags_apply(arguments, save->name, &geometry, &save->picture);
}

ExitStatus saves_create(Save **saves, sj_program *program, const Arguments *arguments) {
    *saves = ARENA_ARRAY(arguments->arena, Save, arguments->saves.count);
    ExitStatus status = STATUS_OK;
    bool is_sliced = false;
    for (int i = 0; !status && i < arguments->saves.count; i++) {
        NamedValue named = arguments->saves.items[i];
        (*saves)[i] = (Save){program, arguments->arena, named.name, named.value,
                             .format = format_of_name(named.value)};
        status = create_save(&(*saves)[i], arguments, &is_sliced);
    }
    if (!status && arguments->slice.name && !is_sliced)
        status = say_error(STATUS_USAGE, "--slice is for a picture of an array with three axes");
    return world_agree(status);
}

static ExitStatus status_after(const Save *save, const Error *error) {
    if (sj_error(save->program))
        return world_agree(say_failure(save->program));
    return world_agree(error_is_set(error) ? say_error(STATUS_FAILED, "%s", error->message)
                                           : STATUS_OK);
}

ExitStatus save_open(Save *save, int64_t resumed_step) {
    Error error = {""};
    ProgramArray array;
    if (program_array_find(&array, save->program, save->name))
        save->geometry = program_array_geometry(&array, save->arena);
    const char *collection = vtk_collection_path(save->arena, save->pattern);
    if (collection && world_is_first())
        journal_open(&save->collection, collection, VTK_COLLECTION, resumed_step, &error);
    return status_after(save, &error);
}

// One file of the save.
typedef struct {
    const Save *save;
    ProgramArray array;
    char path[PATH_MAX];
    Subject subject;
} Frame;

static bool read_box(void *context, const ElementBox *box, double *values, const int64_t *strides,
                     Error *error) {
    const Save *save = context;
    return program_read_box(save->program, save->name, box->first, box->count, values, strides) ==
               SJ_OK ||
           error_set(error, "%s", sj_error(save->program));
}

static bool write_subject(void *context, FILE *file, Error *error) {
    const Frame *frame = context;
    if (frame->save->format == FORMAT_PNG)
        return picture_write(&frame->subject, &frame->save->picture, file, error);
    return table_write(&frame->subject, file, error);
}

static bool write_gathered(void *context, BoxSource whole, Error *error) {
    Frame *frame = context;
    frame->subject.source = whole;
    return whole_file_write(frame->path, write_subject, frame, error);
}

// ParaView needs a time that grows from frame to frame.
static bool write_image(Save *save, Frame *frame, Error *error) {
    int64_t step = frame->subject.step;
    double time = program_advances_time(save->program) ? frame->subject.t : (double)step;
    frame->array.fortran_order = true;
    FileArray entry = program_array_entry(&frame->array);
    return vtk_save(frame->path, &entry, &save->geometry, time, error) &&
           vtk_collection_add(&save->collection, step, time, frame->path, error);
}

static bool write_frame(Save *save, Frame *frame, Error *error) {
    if (save->format == FORMAT_VTI)
        return write_image(save, frame, error);
    if (format_is_gathered(save->format))
        return gather_for(&frame->array.info, &frame->array.share, (ShareSource){read_box, save},
                          write_gathered, frame, error);
    FileArray entry = program_array_entry(&frame->array);
    return npy_save(frame->path, &entry, error);
}

// Of this rank's share. A complex element counts once.
static int64_t count_not_finite(const ProgramArray *array) {
    enum { AT_ONCE = 1024 };
    double values[PART_COUNT * AT_ONCE];
    const ArrayInfo *info = &array->info;
    bool is_finite = true;
    program_test_finite(array->program, info->name, &is_finite);
    int64_t total = is_finite ? 0 : share_element_count(&array->share, info);
    int64_t found = 0;
    for (int64_t first = 0; first < total; first += AT_ONCE) {
        ElementRange range = {values, SJ_C128, first, smaller(total - first, AT_ONCE), false};
        if (program_read_range(array->program, info->name, &range) != SJ_OK)
            break;
        for (int64_t i = 0; i < range.count; i++)
            found += !isfinite(values[PART_COUNT * i]) || !isfinite(values[PART_COUNT * i + 1]);
    }
    return found;
}

ExitStatus save_write(Save *save, int64_t step, double t) {
    Frame frame = {.save = save};
    Error error = {""};
    if (program_begin_transfer(save->program, save->name, FOR_READING) != SJ_OK ||
        !program_array_find(&frame.array, save->program, save->name) ||
        !series_path(save->pattern, step, frame.path, &error))
        return status_after(save, &error);
    frame.subject = (Subject){&frame.array.info, &save->geometry, .step = step, .t = t};
    int64_t not_finite = frame.array.share.is_first_copy ? count_not_finite(&frame.array) : 0;
    save->not_finite = (int64_t)world_sum((double)not_finite);
    write_frame(save, &frame, &error);
    return status_after(save, &error);
}
