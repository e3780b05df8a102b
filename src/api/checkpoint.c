// Writing a checkpoint.
#include <errno.h>
#include <string.h>

#include "api/state.h"
#include "base/map.h"

typedef struct {
    State state;
    sj_program *handle;
    const char *path;
    CheckpointHeader old; // of the checkpoint that it would replace
    int64_t spoiled;      // an array that is finite there but not here, or NO_ARRAY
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

static void compare_with_old(void *context) {
    Writing *writing = context;
    Map was_finite = {.arena = &writing->state.arena};
    for (int i = 0; i < writing->old.arrays.count; i++)
        if (writing->old.arrays.items[i].is_finite)
            map_put_string(&was_finite, writing->old.arrays.items[i].info.name, writing);
    for (int i = writing->state.header.arrays.count - 1; i >= 0; i--) {
        const SavedArray *saved = &writing->state.header.arrays.items[i];
        if (!saved->is_finite && map_get_string(&was_finite, saved->info.name))
            writing->spoiled = i;
    }
}

static bool is_all_finite(const CheckpointHeader *header) {
    for (int i = 0; i < header->arrays.count; i++)
        if (!header->arrays.items[i].is_finite)
            return false;
    return true;
}

// What is no checkpoint is not worth keeping, but a lack of memory says nothing of that.
static void look_at_old(Writing *writing) {
    sj_program *handle = writing->handle;
    FILE *file;
    Error cause = {""};
    if (state_open_file(&writing->state, writing->path, &file, &writing->old, &cause)) {
        fclose(file);
        run_guarded(handle, &writing->state.arena, compare_with_old, writing);
    } else if (strstr(cause.message, "memory")) {
        error_set(&handle->error, "%s", cause.message);
    }
}

static bool find_spoiled(Writing *writing) {
    Ranks *ranks = writing->handle->pact.ranks;
    if (is_all_finite(&writing->state.header))
        return true;
    if (!ranks || ranks->rank == 0)
        look_at_old(writing);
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
    Writing writing = {.handle = program, .path = path, .spoiled = NO_ARRAY};
    if (spoiled)
        *spoiled = NULL;
    if (is_usable(program) && check_given(program, path, "the path"))
        need_initialised(program);
    bool is_ready = agree(program) && state_list(&writing.state, program) &&
                    measure_arrays(&writing) && (!spoiled || find_spoiled(&writing));
    if (is_ready && spoiled && writing.spoiled != NO_ARRAY)
        *spoiled = writing.state.header.arrays.items[writing.spoiled].info.name;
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
