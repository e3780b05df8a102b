// A program's state in the terms of a checkpoint: what writing one and resuming from one share.
#ifndef SJ_API_STATE_H
#define SJ_API_STATE_H

#include "api/arrays.h"
#include "api/handle.h"
#include "io/checkpoint_header.h"

// Zero-initialise it, and destroy the arena.
typedef struct {
    Arena arena;
    CheckpointHeader header; // its arrays' checksums and finiteness are not filled in
    ProgramArray *arrays;    // one for each of the header's
    void *elements;          // room for ARRAY_PART_ELEMENTS of any type
} State;

// Gives every field its memory, and lists the state. Every rank calls it, and all get one result.
bool state_list(State *state, sj_program *handle);

// Of the whole array, whose shares the ranks read from their sources. Every rank calls it, and all
// get the same error.
bool state_checksum(const State *state, const FileArray *entry, uint64_t *checksum, Error *error);

// Fails with the cause, but not the file's name. If it succeeds, the caller closes `*file`.
bool state_open_file(State *state, const char *path, FILE **file, CheckpointHeader *header,
                     Error *cause);

// resume_numbers.c. Gives the state's header the numbers to go on with. It fails through the arena.
void resume_numbers(sj_program *handle, State *state, const CheckpointHeader *saved);

#endif
