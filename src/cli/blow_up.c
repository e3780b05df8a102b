#include "cli/blow_up.h"

#include <inttypes.h>

#include "api/internal.h"
#include "cli/world.h"

static void look(Watch *watch, int64_t step) {
    int64_t *older = watch->were_spoiled;
    watch->were_spoiled = watch->are_spoiled;
    watch->are_spoiled = older;
    watch->step_before = watch->step;
    watch->step = step;
    for (int i = 0; i < watch->fields.count; i++) {
        bool is_finite = true;
        if (program_test_finite(watch->program, watch->fields.items[i], &is_finite) != SJ_OK)
            is_finite = true;
        watch->are_spoiled[i] = !is_finite;
    }
    Ranks *ranks = world_ranks();
    if (ranks && watch->fields.count)
        ranks->call->maximum(ranks, watch->are_spoiled, watch->fields.count);
}

Watch watch_create(Arena *arena, sj_program *program, int64_t step) {
    Watch watch = {.program = program};
    const char *name;
    for (int i = 0; (name = sj_name(program, SJ_FIELD, i)); i++)
        if (program_step_writes(program, name))
            LIST_APPEND(arena, watch.fields, name);
    watch.are_spoiled = ARENA_ARRAY(arena, int64_t, watch.fields.count);
    watch.were_spoiled = ARENA_ARRAY(arena, int64_t, watch.fields.count);
    look(&watch, step);
    return watch;
}

bool watch_check(Watch *watch, int64_t step) {
    if (!watch->program || watch->culprit)
        return watch->culprit != NULL;
    look(watch, step);
    for (int i = watch->fields.count - 1; i >= 0; i--)
        if (watch->are_spoiled[i] && !watch->were_spoiled[i])
            watch->culprit = watch->fields.items[i];
    return watch->culprit != NULL;
}

ExitStatus watch_say(const Watch *watch) {
    return say_error(STATUS_NOT_FINITE,
                     "the run blew up: '%s' is not finite after step %" PRId64
                     ", and was after step %" PRId64
                     "; try a shorter time step, or --allow-nonfinite if that is meant",
                     watch->culprit, watch->step, watch->step_before);
}
