#include "cli/run_json.h"

#include <string.h>

#include "api/arrays.h"

// Returns the first value that it did not use.
static const double *put_nested(Json *json, const char *key, int rank, const int64_t *shape,
                                const double *values) {
    if (rank == 0) {
        json_put_number(json, key, *values);
        return values + 1;
    }
    json_open(json, key, '[');
    for (int64_t i = 0; i < shape[0]; i++)
        values = put_nested(json, NULL, rank - 1, shape + 1, values);
    json_close(json, ']');
    return values;
}

static void put_setting(Json *json, sj_program *program, const char *name) {
    ProgramArray found;
    if (!program_array_find(&found, program, name))
        return;
    ArrayInfo array = found.info;
    double *values = ARENA_ARRAY(json->text.arena, double, array_element_count(&array));
    if (array.rank == 0)
        sj_get(program, name, values);
    else
        sj_read(program, name, values, SJ_F64, array.rank, array.shape, NULL);
    put_nested(json, name, array.rank, array.shape, values);
}

static bool is_const(sj_program *program, const char *wanted) {
    const char *name;
    for (int i = 0; (name = sj_name(program, SJ_CONST, i)); i++)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

ExitStatus run_json_settings(Json *settings, Arena *arena, sj_program *program) {
    const char *name;
    *settings = (Json){.text = {.arena = arena}};
    json_open(settings, NULL, '{');
    for (int i = 0; (name = sj_name(program, SJ_CONST, i)); i++)
        put_setting(settings, program, name);
    for (int i = 0; (name = sj_name(program, SJ_SCALAR, i)); i++)
        put_setting(settings, program, name);
    for (int i = 0; (name = sj_name(program, SJ_AXIS, i)); i++) {
        const char *size = arena_format(arena, "n%s", name);
        if (!is_const(program, size))
            put_setting(settings, program, size);
    }
    json_close(settings, '}');
    return sj_error(program) ? say_failure(program) : STATUS_OK;
}

void run_json_results(Json *json, const Snapshot *snapshot, const ProgramFacts *facts,
                      int64_t steps, double seconds) {
    json_put_integer(json, "steps", steps);
    json_put_number(json, "t", snapshot->t);
    json_open(json, "outputs", '{');
    for (int i = 0; i < snapshot->outputs.count; i++)
        json_put_number(json, snapshot->outputs.items[i].name, snapshot->outputs.items[i].value);
    json_close(json, '}');
    json_put_string(json, "backend", facts->backend);
    json_put_string(json, "real", facts->real);
    json_put_integer(json, "ranks", facts->ranks);
    if (facts->ranks > 1) {
        json_put_string(json, "parts", facts->parts);
        json_put_string(json, "halo_mode", facts->halo_mode);
    }
    json_put_integer(json, "threads", facts->threads);
    json_put_string(json, "schedule", facts->schedule);
    json_put_bool(json, "tuned", facts->is_tuned);
    json_put_integer(json, "compiled", facts->compiled);
    json_open(json, "seconds", '{');
    json_put_number(json, "compile", facts->compile_seconds);
    json_put_number(json, "run", seconds);
    json_close(json, '}');
}
