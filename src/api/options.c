// The options: how a spec is compiled and run.
#include <stdlib.h>
#include <string.h>

#include "api/handle.h"
#include "base/numbers.h"
#include "base/suggest.h"

static const char *keep_string(sj_program *handle, const char *text) {
    return keep_bytes(handle, text, strlen(text) + 1);
}

static bool parse_count(sj_program *handle, const char *option, const char *text, int lowest,
                        int highest, int *count) {
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < lowest || number > highest)
        return error_set(&handle->error, "%s must be a whole number from %d to %d, not '%s'",
                         option, lowest, highest, text);
    *count = (int)number;
    return true;
}

static bool set_backend(sj_program *handle, const char *value) {
    const char *name = backend_is_known(value, &handle->error) ? keep_string(handle, value) : NULL;
    if (name)
        handle->backend_name = name;
    return name != NULL;
}

static bool set_device(sj_program *handle, const char *value) {
    return parse_count(handle, "device", value, 0, INT16_MAX, &handle->options.number);
}

static bool set_threads(sj_program *handle, const char *value) {
    return parse_count(handle, "threads", value, 1, MOST_THREADS, &handle->options.threads);
}

static bool set_real(sj_program *handle, const char *value) {
    if (strcmp(value, "f32") != 0 && strcmp(value, "f64") != 0)
        return error_set(&handle->error, "real must be f32 or f64, not '%s'", value);
    handle->settings.real = strcmp(value, "f32") == 0 ? TYPE_F32 : TYPE_F64;
    return true;
}

static bool set_flushing(sj_program *handle, const char *value) {
    int flushes = 0;
    if (!parse_count(handle, "flush-denormals", value, 0, 1, &flushes))
        return false;
    handle->options.flushes_denormals = flushes;
    return true;
}

static bool set_schedule(sj_program *handle, const char *value) {
    bool is_valid = schedule_parse(&handle->schedule, value, &handle->error);
    handle->has_schedule |= is_valid;
    return is_valid;
}

static bool set_arch(sj_program *handle, const char *value) {
    return target_describe(&handle->arch, value, &handle->error);
}

static bool set_parts(sj_program *handle, const char *value) {
    DecompositionRequest request = handle->request;
    request.part_count = 0;
    for (const char *rest = value; request.part_count < DIMENSIONS; rest++) {
        char *end;
        long count = strtol(rest, &end, 10);
        if (end == rest || count < 1 || count > MOST_RANKS || (*end && *end != 'x'))
            break;
        request.parts[request.part_count++] = (int)count;
        rest = end;
        if (!*end) {
            handle->request = request;
            return true;
        }
    }
    return error_set(
        &handle->error,
        "parts must be one to three counts, one for each axis, such as 4x2x1, not '%s'", value);
}

static bool set_halo_mode(sj_program *handle, const char *value) {
    static const char *const NAMES[] = {"auto", "direct", "staged"};
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        if (strcmp(value, NAMES[i]) == 0) {
            handle->halo_mode = (HaloMode)i;
            return true;
        }
    }
    return error_set(&handle->error, "gpu-halos must be auto, direct or staged, not '%s'", value);
}

typedef struct {
    sj_program *handle;
    const char *path;
} Folder;

static void append_folder(void *context) {
    const Folder *folder = context;
    sj_program *handle = folder->handle;
    LIST_APPEND(&handle->arena, handle->folders, folder->path);
    handle->has_includes = false;
}

static bool add_folder(sj_program *handle, const char *value) {
    Folder folder = {handle, keep_string(handle, value)};
    return folder.path && arena_try(&handle->arena, &handle->error, append_folder, &folder);
}

static sj_status set_option(sj_program *program, const char *name, const char *value) {
    static const struct {
        const char *name;
        bool (*set)(sj_program *handle, const char *value);
    } OPTIONS[] = {{"backend", set_backend},   {"device", set_device},
                   {"threads", set_threads},   {"real", set_real},
                   {"schedule", set_schedule}, {"flush-denormals", set_flushing},
                   {"arch", set_arch},         {"include", add_folder},
                   {"parts", set_parts},       {"gpu-halos", set_halo_mode}};
    if (!is_usable(program) || !check_given(program, name, "the option's name") ||
        !check_given(program, value, "the option's value"))
        return SJ_ERROR;
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < COUNT_OF(OPTIONS); i++) {
        if (!strcmp(name, OPTIONS[i].name)) {
            program->is_stale |= check_not_fixed(program, name) && OPTIONS[i].set(program, value);
            return status_of(program);
        }
        suggestion_consider(&suggestion, OPTIONS[i].name);
    }
    error_set(&program->error, "unknown option '%s'%s", name, suggestion_text(&suggestion));
    return SJ_ERROR;
}

sj_status sj_set_option(sj_program *program, const char *name, const char *value) {
    set_option(program, name, value);
    return agreed_status(program);
}

sj_status sj_set_stream(sj_program *program, void *stream) {
    Machine *machine = finish_work(program) && program->build ? program->build->machine : NULL;
    if (machine)
        machine->device->set_stream(&machine->context, stream, &program->error);
    if (!agree(program))
        return SJ_ERROR;
    program->is_stale |= !program->is_fixed;
    program->options.has_stream = true;
    program->options.stream = stream;
    return SJ_OK;
}

const char *program_schedule_help(void) {
    return SCHEDULE_HELP;
}
