// Options, and values that replace a spec's own.
#include <stdlib.h>
#include <string.h>

#include "api/handle.h"
#include "base/numbers.h"
#include "base/suggest.h"

enum { MOST_TABLE_VALUES = 1 << 20 };

typedef struct {
    sj_program *handle;
    const char *text;
    Override override;
} Change;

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

static void append_folder(void *context) {
    const Change *change = context;
    sj_program *handle = change->handle;
    LIST_APPEND(&handle->arena, handle->folders,
                arena_string(&handle->arena, change->text, strlen(change->text)));
    handle->has_includes = false;
}

static bool add_folder(sj_program *handle, const char *value) {
    return arena_try(&handle->arena, &handle->error, append_folder,
                     &(Change){handle, .text = value});
}

static bool check_not_fixed(sj_program *handle, const char *name) {
    return !handle->is_fixed ||
           error_set(
               &handle->error,
               "'%s' is compiled in, so it must be set before the program is prepared, run or "
               "written to; only a scalar can change later",
               name);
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

// Finds out from the declarations alone, since the spec may be valid only with the new value.
static bool find_settable(sj_program *handle, const char *name, bool is_table, bool *is_scalar) {
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < handle->spec.count; i++) {
        const Declaration *declaration = handle->spec.items[i];
        const char *declared = declaration->name.text;
        bool is_size =
            declaration->kind == DECLARE_AXIS && name[0] == 'n' && !strcmp(name + 1, declared);
        *is_scalar = declaration->kind == DECLARE_SCALAR;
        bool is_value = *is_scalar || declaration->kind == DECLARE_CONST;
        if (is_size || (is_value && !strcmp(name, declared)))
            return !is_table || declaration->kind == DECLARE_CONST ||
                   error_set(&handle->error, "'%s' is a single number, not a table", name);
        if (is_value)
            suggestion_consider(&suggestion, declared);
    }
    if (!strcmp(name, "istep") || !strcmp(name, "iterations"))
        return error_set(&handle->error, "'%s' can be read, but not set", name);
    *is_scalar = !strcmp(name, "t") && !is_table;
    return *is_scalar ||
           error_set(&handle->error, "the spec has no const, scalar or axis size '%s' to set%s",
                     name, suggestion_text(&suggestion));
}

static void append_override(void *context) {
    const Change *change = context;
    sj_program *handle = change->handle;
    Override override = change->override;
    override.name = arena_string(&handle->arena, override.name, strlen(override.name));
    override.values =
        arena_copy(&handle->arena, override.values, sizeof(double) * (size_t) override.count);
    LIST_APPEND(&handle->arena, handle->settings.overrides, override);
    handle->is_stale = true;
}

static void set_running_scalar(sj_program *handle, const char *name, double value) {
    Machine *machine = handle->build->machine;
    const Program *program = machine->program;
    int found = SCALAR_TIME;
    for (int i = 0, count = program_named_scalars(program); i < count; i++)
        found = strcmp(program->scalars.items[i].name, name) ? found : i;
    machine_assign(machine, found, value);
}

static sj_status apply_override(sj_program *handle, Override override) {
    bool is_scalar = false;
    if (!need_includes(handle) || !check_given(handle, override.name, "the name") ||
        !find_settable(handle, override.name, override.is_table, &is_scalar))
        return SJ_ERROR;
    if (is_scalar && handle->is_prepared)
        set_running_scalar(handle, override.name, override.values[0]);
    else if (is_scalar || check_not_fixed(handle, override.name))
        arena_try(&handle->arena, &handle->error, append_override,
                  &(Change){handle, .override = override});
    return status_of(handle);
}

sj_status sj_set(sj_program *program, const char *name, double value) {
    apply_override(program, (Override){name, &value, 1, false});
    return agreed_status(program);
}

sj_status sj_set_table(sj_program *program, const char *name, const double *values, int64_t count) {
    if (!is_usable(program) || !check_given(program, values, "the table"))
        return agreed_status(program);
    if (count < 1 || count > MOST_TABLE_VALUES)
        error_set(&program->error, "the table '%s' needs from 1 to %d numbers, not %lld",
                  name ? name : "", MOST_TABLE_VALUES, (long long)count);
    apply_override(program, (Override){name, values, (int)count, true});
    return agreed_status(program);
}

static void parse_override(void *context) {
    Change *change = context;
    change->override =
        translate_override(&change->handle->arena, change->override.name, change->text);
}

sj_status program_set_text(sj_program *program, const char *name, const char *text) {
    Change change = {program, text, {.name = name}};
    if (!is_usable(program) || !run_guarded(program, &program->arena, parse_override, &change))
        return SJ_ERROR;
    return apply_override(program, change.override);
}

static void append_loaded(void *context) {
    const Change *change = context;
    sj_program *handle = change->handle;
    LIST_APPEND(&handle->arena, handle->settings.loaded,
                arena_string(&handle->arena, change->text, strlen(change->text)));
    handle->is_stale = true;
}

bool mark_loaded(sj_program *handle, const char *name) {
    for (int i = 0; i < handle->settings.loaded.count; i++)
        if (!strcmp(handle->settings.loaded.items[i], name))
            return true;
    return arena_try(&handle->arena, &handle->error, append_loaded,
                     &(Change){handle, .text = name});
}

sj_status program_mark_loaded(sj_program *program, const char *name) {
    Entity field;
    if (find_field(program, name, &field))
        mark_loaded(program, name);
    return status_of(program);
}

const char *program_schedule_help(void) {
    return SCHEDULE_HELP;
}
