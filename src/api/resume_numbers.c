// Which values the scalars of a resumed run take, and warnings of how the spec has changed.
#include <string.h>

#include "api/state.h"
#include "base/map.h"

static bool are_same_bits(double a, double b) {
    return memcmp(&a, &b, sizeof a) == 0; // NOLINT(bugprone-suspicious-memory-comparison)
}

static bool was_set(const sj_program *handle, const char *name) {
    for (int i = 0; i < handle->settings.overrides.count; i++)
        if (strcmp(handle->settings.overrides.items[i].name, name) == 0)
            return true;
    return false;
}

// A job that is started again has the --set that it had before, which must not undo what the steps
// have done to the scalar since. Only a new value is a request to change it.
static void resume_scalar(sj_program *handle, Arena *arena, SavedScalar *own, double initial,
                          const SavedScalar *saved) {
    bool has_changed = !are_same_bits(initial, saved->start);
    if (has_changed && was_set(handle, own->name)) {
        own->value = own->start = initial;
        report_warning(&handle->reporter,
                       "'%s' goes on from %.15g as set, not from the checkpoint's %.15g", own->name,
                       initial, saved->value);
        return;
    }
    own->value = saved->value;
    own->start = saved->start;
    if (has_changed)
        report_warning(&handle->reporter,
                       "'%s' goes on from the checkpoint's %.15g, though this run would start it "
                       "at %.15g; use --set to change it",
                       own->name, saved->value, initial);
    else if (was_set(handle, own->name) && !are_same_bits(initial, saved->value))
        note_message(handle, SJ_PROGRESS,
                     arena_format(arena,
                                  "'%s' goes on from the checkpoint's %.15g, since it is set to "
                                  "what it started from before",
                                  own->name, saved->value));
}

// A spec's own scalar may hide a built-in one, so those go by their places.
static void resume_scalars(sj_program *handle, State *state, const CheckpointHeader *saved) {
    Map by_name = {.arena = &state->arena};
    for (int i = BUILT_IN_SCALARS; i < saved->scalars.count; i++)
        map_put_string(&by_name, saved->scalars.items[i].name, &saved->scalars.items[i]);
    for (int i = 0; i < state->header.scalars.count; i++) {
        SavedScalar *own = &state->header.scalars.items[i];
        double initial = handle->build->program->scalars.items[i].initial;
        const SavedScalar *match =
            i < BUILT_IN_SCALARS ? &saved->scalars.items[i] : map_get_string(&by_name, own->name);
        if (match && (i == SCALAR_STEP || i == SCALAR_ITERATIONS))
            own->value = match->value;
        else if (match)
            resume_scalar(handle, &state->arena, own, initial, match);
        else
            report_warning(
                &handle->reporter,
                "the checkpoint has no scalar '%s', and init does not run, so it is %.15g",
                own->name, own->value);
    }
}

static void compare_constants(sj_program *handle, State *state, const CheckpointHeader *saved) {
    Map by_name = {.arena = &state->arena};
    for (int i = 0; i < saved->constants.count; i++)
        map_put_string(&by_name, saved->constants.items[i].name, &saved->constants.items[i]);
    for (int i = 0; i < state->header.constants.count; i++) {
        const SavedConstant *own = &state->header.constants.items[i];
        const SavedConstant *match = map_get_string(&by_name, own->name);
        if (!match || match->checksum == own->checksum)
            continue;
        if (own->count == 1 && match->count == 1)
            report_warning(&handle->reporter,
                           "'%s' is now %.15g, but was %.15g before the checkpoint", own->name,
                           own->first, match->first);
        else
            report_warning(&handle->reporter, "the table '%s' has changed since the checkpoint",
                           own->name);
    }
}

void resume_numbers(sj_program *handle, State *state, const CheckpointHeader *saved) {
    resume_scalars(handle, state, saved);
    compare_constants(handle, state, saved);
    state->header.step_count = saved->step_count;
}
