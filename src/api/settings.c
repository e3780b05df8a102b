// Values that replace a spec's own: of consts, scalars and sizes, and of fields that are loaded.
#include <string.h>

#include "api/handle.h"
#include "base/suggest.h"

enum { MOST_TABLE_VALUES = 1 << 20 };

typedef struct {
    sj_program *handle;
    const char *text;
    Override override;
} Change;

bool check_not_fixed(sj_program *handle, const char *name) {
    return !handle->is_fixed ||
           error_set(
               &handle->error,
               "'%s' is compiled in, so it must be set before the program is prepared, run or "
               "written to; only a scalar can change later",
               name);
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
