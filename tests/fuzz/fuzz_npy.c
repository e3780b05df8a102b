// A .npy file, loaded into a real and a complex array of the shape that its header claims.
#include <stdio.h>
#include <string.h>

#include "formats/npy.h"
#include "formats/npy_header.h"
#include "fuzz.h"

typedef struct {
    int parts;
    int64_t received;
    double last;
} Tally;

static bool receive(void *context, const double *values, int64_t first, int64_t count,
                    bool fortran_order, Error *error) {
    (void)fortran_order, (void)error;
    Tally *tally = context;
    FUZZ_REQUIRE(first == tally->received && count > 0 && count <= ARRAY_PART_ELEMENTS);
    tally->received += count;
    tally->last = values[count * tally->parts - 1];
    return true;
}

static bool could_be_a_field(const NpyHeader *header) {
    double elements = 1;
    for (int i = 0; i < header->rank; i++)
        elements *= (double)header->shape[i];
    return header->rank <= SJ_MAX_RANK && elements >= 1 && elements <= 1e12;
}

static ArrayInfo array_for(const char *path) {
    ArrayInfo array = {"u", SJ_F64, 2, {3, 4}};
    NpyHeader header;
    FILE *file = fopen(path, "rb");
    FUZZ_REQUIRE(file);
    if (npy_header_read(&header, file, &(Error){""}) && could_be_a_field(&header)) {
        array.rank = header.rank;
        memcpy(array.shape, header.shape, sizeof *array.shape * (size_t)header.rank);
    }
    fclose(file);
    return array;
}

static bool load(const char *path, const ArrayInfo *array, const Share *share) {
    Tally tally = {.parts = element_is_complex(array->type) ? PART_COUNT : 1};
    Error error = {""};
    int64_t bytes;
    FILE *file = array_file_open(path, &bytes, &error);
    FUZZ_REQUIRE(file);
    bool is_loaded = npy_read(file, bytes, array, share, &(ArraySink){receive, &tally}, &error);
    fclose(file);
    FUZZ_REQUIRE(is_loaded == !error_is_set(&error));
    FUZZ_REQUIRE(tally.received == (is_loaded ? share_element_count(share, array) : 0));
    return is_loaded;
}

bool fuzz_npy(FuzzInput input, const char *folder) {
    const char *path = fuzz_write(folder, "array.npy", input);
    ArrayInfo array = array_for(path);
    Share share = share_of_all(&array);
    bool is_real = load(path, &array, &share);

    array.type = SJ_C128;
    for (int i = 0; i < array.rank; i++) {
        share.first[i] = array.shape[i] / 2;
        share.shape[i] -= share.first[i];
    }
    bool is_accepted = load(path, &array, &share);
    FUZZ_REQUIRE(is_accepted || !is_real);
    return is_accepted;
}
