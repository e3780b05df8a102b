#include "cli/snapshot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "formats/number_text.h"

ExitStatus snapshot_create(Snapshot *snapshot, Arena *arena, sj_program *program) {
    *snapshot = (Snapshot){0};
    const char *name;
    for (int i = 0; (name = sj_name(program, SJ_OUTPUT, i)); i++) {
        int rank;
        if (sj_shape(program, name, NULL, &rank, NULL) == SJ_OK && rank == 0)
            LIST_APPEND(arena, snapshot->outputs, (NumberOutput){.name = name});
    }
    return sj_error(program) ? say_failure(program) : STATUS_OK;
}

bool finished_steps(sj_program *program, int64_t *steps) {
    double value = 0;
    sj_status status = sj_get(program, "istep", &value);
    *steps = (int64_t)value;
    return status == SJ_OK;
}

ExitStatus snapshot_take(Snapshot *snapshot, sj_program *program) {
    finished_steps(program, &snapshot->step);
    sj_get(program, "t", &snapshot->t);
    for (int i = 0; i < snapshot->outputs.count; i++)
        sj_get(program, snapshot->outputs.items[i].name, &snapshot->outputs.items[i].value);
    return sj_error(program) ? say_failure(program) : STATUS_OK;
}

void snapshot_print(const Snapshot *snapshot) {
    for (int i = 0; i < snapshot->outputs.count; i++) {
        NumberOutput output = snapshot->outputs.items[i];
        printf("%s = %s\n", output.name, number_short(output.value).text);
    }
}

ExitStatus snapshot_check_finite(const Snapshot *snapshot) {
    ExitStatus status = STATUS_OK;
    for (int i = 0; i < snapshot->outputs.count; i++) {
        NumberOutput output = snapshot->outputs.items[i];
        if (!isfinite(output.value))
            status = say_error(STATUS_NOT_FINITE,
                               "the output '%s' is not finite after step %" PRId64 ": it is %s",
                               output.name, snapshot->step, number_short(output.value).text);
    }
    return status;
}
