// Resuming from a checkpoint. Nothing in the program changes until all of the file has been
// checked.
#include <inttypes.h>
#include <string.h>

#include "api/state.h"
#include "base/map.h"
#include "base/numbers.h"
#include "run/guard.h"

typedef struct {
    State state;
    sj_program *handle;
    const char *path;
    FILE *file;
    CheckpointHeader saved;
    int *own_of; // for each saved array, its number in the state
} Resumption;

static const char *describe_array(Arena *arena, const SavedArray *array) {
    Text text = {.arena = arena};
    for (int i = 0; i < array->info.rank; i++)
        text_format(&text, "%s%" PRId64, i ? ", " : "(", array->info.shape[i]);
    text_format(&text, ") of %s over %s", element_name(array->info.type), array->axes);
    return text_string(&text);
}

static void check_alike(Arena *arena, const SavedArray *saved, const SavedArray *own) {
    const char *there = describe_array(arena, saved);
    const char *here = describe_array(arena, own);
    if (strcmp(there, here) != 0)
        arena_fail(arena,
                   "there '%s' has shape %s, but in this spec it has shape %s; give the same --set "
                   "and --real as in the run that wrote it",
                   own->info.name, there, here);
}

// Fields may have been declared in another order.
static void match_arrays(void *context) {
    Resumption *resumption = context;
    Arena *arena = &resumption->state.arena;
    const SavedArray *own = resumption->state.header.arrays.items;
    int own_count = resumption->state.header.arrays.count;
    Map by_name = {.arena = arena};
    for (int i = 0; i < own_count; i++)
        map_put_string(&by_name, own[i].info.name, &own[i]);
    bool *is_matched = ARENA_ARRAY(arena, bool, own_count);
    resumption->own_of = ARENA_ARRAY(arena, int, resumption->saved.arrays.count);
    for (int i = 0; i < resumption->saved.arrays.count; i++) {
        const SavedArray *saved = &resumption->saved.arrays.items[i];
        const SavedArray *match = map_get_string(&by_name, saved->info.name);
        if (!match || is_matched[match - own])
            arena_fail(arena, "it has a field '%s', which this spec lacks", saved->info.name);
        check_alike(arena, saved, match);
        resumption->own_of[i] = (int)(match - own);
        is_matched[match - own] = true;
    }
    for (int i = 0; i < own_count; i++)
        if (!is_matched[i])
            arena_fail(arena, "it lacks this spec's field '%s'", own[i].info.name);
}

static bool open_checkpoint(Resumption *resumption, Error *cause) {
    Ranks *ranks = resumption->handle->pact.ranks;
    State *state = &resumption->state;
    if (state_open_file(state, resumption->path, &resumption->file, &resumption->saved, cause))
        try_guarded(&state->arena, cause, match_arrays, resumption);
    return ranks_agree(ranks, cause) && (ranks_are_alike(ranks, resumption->saved.checksum) ||
                                         error_set(cause, "the ranks see different files there"));
}

// One array of the file, and the program's that it goes to.
typedef struct {
    StoredArray stored;
    const SavedArray *saved;
    const ProgramArray *own;
} Pair;

typedef bool PairWork(const Resumption *resumption, Pair *pair, Error *cause);

static bool for_each_pair(const Resumption *resumption, PairWork *work, Error *cause) {
    int64_t start = resumption->saved.bytes;
    for (int i = 0; i < resumption->saved.arrays.count; i++) {
        const SavedArray *saved = &resumption->saved.arrays.items[i];
        Pair pair = {{resumption->file, start, element_bytes(saved->info.type), false},
                     saved,
                     &resumption->state.arrays[resumption->own_of[i]]};
        if (!work(resumption, &pair, cause))
            return false;
        start += saved_array_bytes(saved);
    }
    return true;
}

static bool read_elements(void *context, void *data, int64_t first, int64_t count, Error *cause) {
    const Pair *pair = context;
    return array_file_read(&pair->stored, &pair->own->info, &pair->own->share,
                           (ElementRun){first, count}, data, cause);
}

static bool verify_array(const Resumption *resumption, Pair *pair, Error *cause) {
    FileArray entry = {&pair->own->info, &pair->own->share, {read_elements, pair}};
    uint64_t checksum;
    return state_checksum(&resumption->state, &entry, &checksum, cause) &&
           (checksum == pair->saved->checksum ||
            error_set(cause, "it is damaged: the checksum of '%s' is wrong", pair->own->info.name));
}

static bool load_array(const Resumption *resumption, Pair *pair, Error *cause) {
    sj_program *handle = resumption->handle;
    const ArrayInfo *array = &pair->own->info;
    int64_t total = share_element_count(&pair->own->share, array);
    if (program_begin_transfer(handle, array->name, FOR_WRITING) != SJ_OK)
        return false;
    for (int64_t first = 0; first < total; first += ARRAY_PART_ELEMENTS) {
        ElementRange range = {resumption->state.elements, array->type, first,
                              smaller(total - first, ARRAY_PART_ELEMENTS), false};
        if (!read_elements(pair, range.data, first, range.count, cause) ||
            program_write_range(handle, array->name, &range) != SJ_OK)
            break;
    }
    return ranks_agree(handle->pact.ranks, cause);
}

static void settle_numbers(void *context) {
    Resumption *resumption = context;
    resume_numbers(resumption->handle, &resumption->state, &resumption->saved);
}

static void adopt_numbers(sj_program *handle, const CheckpointHeader *header, double *starts) {
    for (int i = 0; i < header->scalars.count; i++) {
        machine_assign(handle->build->machine, i, header->scalars.items[i].value);
        starts[i] = header->scalars.items[i].start;
    }
    handle->scalar_starts = starts;
    handle->step_count = header->step_count;
    handle->is_fixed = handle->is_prepared = handle->has_initialised = true;
    handle->may_have_ended = true;
    handle->stalled_steps = 0;
}

static void resume(Resumption *resumption, Error *cause) {
    sj_program *handle = resumption->handle;
    State *state = &resumption->state;
    if (!open_checkpoint(resumption, cause) || !for_each_pair(resumption, verify_array, cause))
        return;
    run_guarded(handle, &state->arena, settle_numbers, resumption);
    size_t bytes = sizeof(double) * (size_t)state->header.scalars.count;
    double *starts = handle->scalar_starts;
    if (!starts)
        starts = keep_bytes(handle, handle->build->machine->scalars, bytes);
    if (!agree(handle))
        return;
    adopt_numbers(handle, &state->header, starts);
    for_each_pair(resumption, load_array, cause);
}

sj_status sj_resume(sj_program *program, const char *path) {
    Resumption resumption = {.handle = program, .path = path};
    Error cause = {""};
    if (is_usable(program))
        check_given(program, path, "the path");
    if (agree(program) && state_list(&resumption.state, program))
        resume(&resumption, &cause);
    if (error_is_set(&cause))
        error_set(&program->error, "cannot resume from '%s': %s", path, cause.message);
    if (resumption.file)
        fclose(resumption.file);
    arena_destroy(&resumption.state.arena);
    return agreed_status(program);
}
