// The header of a checkpoint, in the format that docs/checkpoints.md lays down. The arrays follow
// it, in the order of its list.
#ifndef SJ_IO_CHECKPOINT_HEADER_H
#define SJ_IO_CHECKPOINT_HEADER_H

#include <stdio.h>

#include "base/text.h"
#include "io/array.h"

enum { NO_STEP_COUNT = -1 };

typedef struct {
    const char *name;
    double value;
    double start; // as the spec or --set gave it
} SavedScalar;

// Only to tell whether it has changed.
typedef struct {
    const char *name;
    int64_t count; // of its numbers
    double first;
    uint64_t checksum;
} SavedConstant;

// A field with no components, or one component.
typedef struct {
    ArrayInfo info;
    const char *axes; // such as "x, y staggered", or "kx, ky"
    bool is_finite;
    uint64_t checksum;
} SavedArray;

typedef struct {
    int64_t step_count;        // that the `run` line asked for at the start, or NO_STEP_COUNT
    LIST(SavedScalar) scalars; // the first are t, istep and iterations
    LIST(SavedConstant) constants;
    LIST(SavedArray) arrays;
    int64_t bytes;     // of a header that has been read
    uint64_t checksum; // likewise
} CheckpointHeader;

static inline int64_t saved_array_bytes(const SavedArray *array) {
    return array_element_count(&array->info) * element_bytes(array->info.type);
}

// Both fail through the arena.
Text checkpoint_header_encode(const CheckpointHeader *header, Arena *arena);

// The file is at its start, and has so many bytes. It is refused unless the header is sound and the
// arrays fill the rest exactly. The error gives the cause, but not the file's name.
CheckpointHeader checkpoint_header_read(FILE *file, int64_t file_bytes, Arena *arena);

#endif
