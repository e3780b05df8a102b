// A checkpoint, given to sj_resume as it is, and then with its checksums made true. One that is
// refused must change nothing, and the program must be able to go on from any other.
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "io/checkpoint_header.h"
#include "io/checksum.h"

enum { POINTS = 3, WORD = 8, PLACE_OF_HEADER_BYTES = 2 * WORD };

static const char SPEC[] = SJ_SPEC(
    const c = 2, table = [1, 2];
    axis x = 3 cells periodic;
    axis y = 2 cells periodic;
    scalar rate = 0.5;
    field u, pair[2] over x;
    field mask : u8;
    field wave : complex;
    init { u = ix; }
    step { u += rate * c + pair[1] * table[ix % 2] + random(istep); t += 1; }
    run 4 steps to 10;
);

static void repair_header(Bytes file) {
    uint64_t bytes = 0;
    if (file.size >= PLACE_OF_HEADER_BYTES + WORD)
        memcpy(&bytes, file.data + PLACE_OF_HEADER_BYTES, WORD);
    if (bytes < WORD || bytes > file.size)
        return;
    uint64_t checksum = checksum_numbers(file.data, WORD, 0, (int64_t)bytes / WORD - 1);
    memcpy(file.data + bytes - WORD, &checksum, WORD);
}

typedef struct {
    Arena arena;
    Bytes file;
    FILE *stream;
} Repair;

// A name with a NUL in it would be shorter when encoded again.
static void repair_arrays(void *context) {
    Repair *repair = context;
    CheckpointHeader header =
        checkpoint_header_read(repair->stream, (int64_t)repair->file.size, &repair->arena);
    const char *numbers = repair->file.data + header.bytes;
    for (int i = 0; i < header.arrays.count; i++) {
        SavedArray *array = &header.arrays.items[i];
        int bytes = element_bytes(array->info.type) / element_parts(array->info.type);
        array->checksum = checksum_numbers(numbers, bytes, 0, saved_array_bytes(array) / bytes);
        numbers += saved_array_bytes(array);
    }
    Text encoded = checkpoint_header_encode(&header, &repair->arena);
    if (encoded.length == (size_t)header.bytes)
        memcpy(repair->file.data, encoded.data, encoded.length);
}

static Bytes repaired(FuzzInput input) {
    Repair repair = {.file = fuzz_copy(input)};
    repair_header(repair.file);
    repair.stream = fmemopen(repair.file.data, repair.file.size + 1, "r");
    FUZZ_REQUIRE(repair.stream);
    arena_try(&repair.arena, &(Error){""}, repair_arrays, &repair);
    fclose(repair.stream);
    arena_destroy(&repair.arena);
    return repair.file;
}

static void require_start(sj_program *program) {
    double u[POINTS] = {0};
    double step = -1;
    double rate = 0;
    sj_read(program, "u", u, SJ_F64, 1, (int64_t[]){POINTS}, NULL);
    sj_get(program, "istep", &step);
    sj_get(program, "rate", &rate);
    FUZZ_REQUIRE(u[0] == 0 && u[1] == 1 && u[2] == 2 && step == 0 && rate == 0.5);
}

static bool resume(sj_program *program, FuzzInput input, const char *folder) {
    if (sj_resume(program, fuzz_write(folder, "state", input)) == SJ_OK)
        return true;
    FUZZ_REQUIRE(strstr(sj_error(program), "cannot resume from"));
    sj_clear_error(program);
    require_start(program);
    return false;
}

// A run fails if t is NaN. A run to the end is left out, as the file says how long that is.
static void go_on(sj_program *program, const char *folder) {
    const char *path = fuzz_write(folder, "again", (FuzzInput){"", 0});
    FUZZ_REQUIRE(sj_checkpoint(program, path) == SJ_OK && sj_resume(program, path) == SJ_OK);
    FUZZ_REQUIRE(sj_run(program, 2) == SJ_OK || strstr(sj_error(program), "NaN"));
}

bool fuzz_checkpoint(FuzzInput input, const char *folder) {
    sj_program *program = sj_open_text(SPEC);
    sj_set_option(program, "backend", "reference");
    sj_set(program, "rate", 0.5);
    FUZZ_REQUIRE(sj_call(program, "init") == SJ_OK);
    Bytes copy = repaired(input);
    bool is_accepted = resume(program, input, folder) ||
                       resume(program, (FuzzInput){copy.data, copy.size}, folder);
    if (is_accepted)
        go_on(program, folder);
    free(copy.data);
    sj_close(program);
    return is_accepted;
}
