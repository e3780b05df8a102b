// Writing a checkpoint.
#include <errno.h>
#include <math.h>
#include <string.h>

#include "api/state.h"
#include "base/map.h"

enum { NO_ITEM = -1 };

typedef struct {
    State state;
    sj_program *handle;
    const char *path;
    CheckpointHeader old; // of the checkpoint that it would replace
    int64_t spoiled;      // the first item that is sound there but not here, or NO_ITEM
    FileArray *entries;
    Text header;
} Writing;

// The header comes first in the file, so the arrays are read once for it.
static bool measure_arrays(Writing *writing) {
    State *state = &writing->state;
    sj_program *handle = writing->handle;
    for (int i = 0; i < state->header.arrays.count; i++) {
        SavedArray *saved = &state->header.arrays.items[i];
        FileArray entry = program_array_entry(&state->arrays[i]);
        program_test_finite(handle, saved->info.name, &saved->is_finite);
        saved->is_finite = !ranks_maximum(handle->pact.ranks, !saved->is_finite);
        if (!state_checksum(state, &entry, &saved->checksum, &handle->error))
            return false;
    }
    return true;
}

// An array, or after those a scalar. A scalar may well be infinite, as the least of nothing is.
typedef struct {
    const char *name;
    bool is_sound;
} Item;

static int item_count(const CheckpointHeader *header) {
    return header->arrays.count + header->scalars.count;
}

static Item item_at(const CheckpointHeader *header, int64_t number) {
    if (number < header->arrays.count)
        return (Item){header->arrays.items[number].info.name,
                      header->arrays.items[number].is_finite};
    const SavedScalar *scalar = &header->scalars.items[number - header->arrays.count];
    return (Item){scalar->name, !isnan(scalar->value)};
}

static void compare_with_old(void *context) {
    Writing *writing = context;
    Map was_sound = {.arena = &writing->state.arena};
    for (int i = 0; i < item_count(&writing->old); i++)
        if (item_at(&writing->old, i).is_sound)
            map_put_string(&was_sound, item_at(&writing->old, i).name, writing);
    for (int i = item_count(&writing->state.header) - 1; i >= 0; i--) {
        Item item = item_at(&writing->state.header, i);
        if (!item.is_sound && map_get_string(&was_sound, item.name))
            writing->spoiled = i;
    }
}

static bool is_all_sound(const CheckpointHeader *header) {
    for (int i = 0; i < item_count(header); i++)
        if (!item_at(header, i).is_sound)
            return false;
    return true;
}

// What is no checkpoint is not worth keeping, but a lack of memory says nothing of that.
static bool read_old(Writing *writing) {
    FILE *file;
    Error cause = {""};
    if (state_open_file(&writing->state, writing->path, &file, &writing->old, &cause)) {
        fclose(file);
        return true;
    }
    if (strstr(cause.message, "memory"))
        error_set(&writing->handle->error, "%s", cause.message);
    return false;
}

sj_status program_step_of_checkpoint(sj_program *program, const char *path, int64_t *step) {
    Writing writing = {.handle = program, .path = path};
    *step = read_old(&writing) ? (int64_t)writing.old.scalars.items[SCALAR_STEP].value : 0;
    arena_destroy(&writing.state.arena);
    return status_of(program);
}

static bool find_spoiled(Writing *writing) {
    Ranks *ranks = writing->handle->pact.ranks;
    if (is_all_sound(&writing->state.header))
        return true;
    if ((!ranks || ranks->rank == 0) && read_old(writing))
        run_guarded(writing->handle, &writing->state.arena, compare_with_old, writing);
    writing->spoiled = ranks_maximum(ranks, writing->spoiled);
    return agree(writing->handle);
}

static void lay_out(void *context) {
    Writing *writing = context;
    State *state = &writing->state;
    writing->header = checkpoint_header_encode(&state->header, &state->arena);
    writing->entries = ARENA_ARRAY(&state->arena, FileArray, state->header.arrays.count);
    for (int i = 0; i < state->header.arrays.count; i++)
        writing->entries[i] = program_array_entry(&state->arrays[i]);
}

static bool write_header(void *context, FILE *file, Error *error) {
    const Text *header = context;
    return fwrite(header->data, header->length, 1, file) == 1 ||
           error_set(error, "%s", strerror(errno));
}

static void write_file(Writing *writing, Error *error) {
    sj_program *handle = writing->handle;
    run_guarded(handle, &writing->state.arena, lay_out, writing);
    if (!agree(handle))
        return;
    ArrayFile contents = {write_header, &writing->header, writing->entries,
                          .count = writing->state.header.arrays.count};
    array_file_write(handle->pact.ranks, writing->path, &contents, error);
}

sj_status program_checkpoint(sj_program *program, const char *path, const char **spoiled) {
    Writing writing = {.handle = program, .path = path, .spoiled = NO_ITEM};
    if (spoiled)
        *spoiled = NULL;
    if (is_usable(program) && check_given(program, path, "the path"))
        need_initialised(program);
    bool is_ready = agree(program) && state_list(&writing.state, program) &&
                    measure_arrays(&writing) && (!spoiled || find_spoiled(&writing));
    if (is_ready && spoiled && writing.spoiled != NO_ITEM)
        *spoiled = item_at(&writing.state.header, writing.spoiled).name;
    else if (is_ready)
        write_file(&writing, &program->error);
    arena_destroy(&writing.state.arena);
    return agreed_status(program);
}

sj_status sj_checkpoint(sj_program *program, const char *path) {
    const char *spoiled;
    if (program_checkpoint(program, path, &spoiled) == SJ_OK && spoiled)
        error_set(&program->error,
                  "'%s' is not finite, so the checkpoint '%s', in which it is, was kept; remove "
                  "that file or name another",
                  spoiled, path);
    return agreed_status(program);
}
