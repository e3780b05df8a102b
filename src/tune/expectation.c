#include "tune/expectation.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "tune/leeway.h"

enum { PART_ELEMENTS = 1 << 16, HASH_LANES = 4 };

// Goes through a field array in the order of its memory, with a part at a time in the host's.
typedef struct {
    Machine *owner;
    View whole;
    void *part;
    int64_t first, count;
} Reader;

static Reader reader_of(const Expectation *expected, const Workspace *space, const Machine *machine,
                        int array) {
    return (Reader){space->owner, view_sorted(machine_view(machine, array)),
                    .part = expected->part};
}

static bool read_next(Reader *reader, Error *error) {
    reader->first += reader->count;
    if (reader->first == view_elements(&reader->whole))
        return false;
    View from = view_part(reader->whole, reader->first, PART_ELEMENTS);
    View to = view_in_c_order(&from, reader->part, from.storage, 1);
    reader->count = view_elements(&from);
    return machine_copy(reader->owner, to, from, error);
}

static size_t part_bytes(const Reader *reader) {
    return (size_t)(reader->count * storage_bytes(reader->whole.storage));
}

// The sign and payload of a NaN depend on the order of operands, which is the compiler's choice.
static void make_nans_alike(const Reader *reader) {
    double *wide = reader->part;
    float *narrow = reader->part;
    for (int64_t i = 0; i < reader->count && reader->whole.storage == STORAGE_F64; i++)
        if (isnan(wide[i]))
            wide[i] = NAN;
    for (int64_t i = 0; i < reader->count && reader->whole.storage == STORAGE_F32; i++)
        if (isnan(narrow[i]))
            narrow[i] = NAN;
}

// Several chains at once keep up with memory, which hash_bytes would not.
static uint64_t hash_part(uint64_t hash, const Reader *reader) {
    uint64_t lanes[HASH_LANES] = {hash};
    const char *bytes = reader->part;
    size_t whole = part_bytes(reader) / sizeof lanes * sizeof lanes;
    make_nans_alike(reader);
    for (size_t done = 0; done < whole; done += sizeof lanes) {
        uint64_t words[HASH_LANES];
        memcpy(words, bytes + done, sizeof words);
#pragma GCC unroll 4
        for (int i = 0; i < HASH_LANES; i++) {
            uint64_t product = (lanes[i] ^ words[i]) * 0x9e3779b97f4a7c15U;
            lanes[i] = product ^ product >> 32;
        }
    }
    return hash_bytes(hash_bytes(0, lanes, sizeof lanes), bytes + whole,
                      part_bytes(reader) - whole);
}

typedef struct {
    double largest, total;
} Magnitude;

static void keep_part(Expected *expected, const Reader *reader, Magnitude *magnitude) {
    Storage storage = reader->whole.storage;
    memcpy((char *)expected->values + reader->first * storage_bytes(storage), reader->part,
           part_bytes(reader));
    for (int64_t i = 0; i < reader->count; i++) {
        double size = fabs(storage_load(storage, reader->part, i));
        if (isfinite(size)) {
            magnitude->largest = size > magnitude->largest ? size : magnitude->largest;
            magnitude->total += size;
        }
    }
}

static bool take_array(Expected *expected, Reader reader, bool needs_bits, Magnitude *magnitude,
                       Error *error) {
    double bytes = (double)view_elements(&reader.whole) * storage_bytes(reader.whole.storage);
    if (!needs_bits && bytes <= CPU_DEVICE.available_bytes(NULL))
        expected->values = malloc((size_t)bytes);
    if (!needs_bits && !expected->values)
        return error_set(error, "tuning keeps the default's result to check others against, and "
                                "there is no memory for that");
    while (read_next(&reader, error)) {
        expected->hash = hash_part(expected->hash, &reader);
        if (expected->values)
            keep_part(expected, &reader, magnitude);
    }
    return !error_is_set(error);
}

// Sizes are not negative, so their bits are in their order.
static void widen_to_all_ranks(Ranks *ranks, Magnitude *size) {
    int64_t bits;
    memcpy(&bits, &size->largest, sizeof bits);
    bits = ranks_maximum(ranks, bits);
    memcpy(&size->largest, &bits, sizeof bits);
    if (ranks)
        ranks->call->sum(ranks, &size->total, 1);
}

// A field has one scale, since a part or a component may hold nothing but rounding. A number may be
// a sum in which a whole field cancels, so its own size is not enough of a scale.
static bool take_field(Expectation *expected, const Workspace *space, Machine *machine,
                       const Field *field, double roundings, Error *error) {
    int limit = field->first_array + field_array_count(field);
    Magnitude size = {0, 0};
    for (int i = field->first_array; i < limit; i++)
        if (!take_array(&expected->arrays[i], reader_of(expected, space, machine, i),
                        roundings == 0, &size, error))
            return false;
    if (!none_has_failed(machine, error))
        return false;
    widen_to_all_ranks(ranks_of(machine), &size);
    bool is_f32 = machine->program->arrays.items[field->first_array]->storage == STORAGE_F32;
    double share = fmax(expected->share, is_f32 ? roundings * FLT_EPSILON : 0);
    for (int i = field->first_array; i < limit; i++)
        expected->arrays[i].tolerance = share * size.largest;
    expected->scalar_floor = fmax(expected->scalar_floor, expected->share * size.largest +
                                                              roundings * DBL_EPSILON * size.total);
    return true;
}

typedef struct {
    Expectation *expected;
    Program *program;
} CountSearch;

static void find_counts(void *context) {
    const CountSearch *search = context;
    search->expected->is_count = leeway_find_counts(search->program).scalars;
}

bool expectation_take(Expectation *expected, const Workspace *space, Machine *machine,
                      int64_t steps, bool needs_bits, Error *error) {
    Program *program = machine->program;
    double roundings = needs_bits ? 0 : ROUNDINGS_PER_STEP * (double)(steps + 1);
    expected->share = roundings * leeway_precision(program);
    expected->arrays = calloc((size_t)space->field_count + 1, sizeof(Expected));
    expected->scalars = calloc((size_t)space->scalar_count, sizeof(double));
    expected->part = malloc(sizeof(double) * PART_ELEMENTS);
    if (!expected->arrays || !expected->scalars || !expected->part)
        return error_set(error, "out of memory");
    expected->count = space->field_count;
    memcpy(expected->scalars, machine->scalars, sizeof(double) * (size_t)space->scalar_count);
    for (int i = 0; i < program->fields.count; i++)
        if (!take_field(expected, space, machine, &program->fields.items[i], roundings, error))
            return false;
    return arena_try(program->graph.arena, error, find_counts, &(CountSearch){expected, program});
}

void expectation_free(Expectation *expected) {
    for (int i = 0; i < expected->count; i++)
        free(expected->arrays[i].values);
    free(expected->arrays);
    free(expected->scalars);
    free(expected->part);
}

static bool agree(double value, double expected, double tolerance) {
    return value == expected || (isnan(value) && isnan(expected)) ||
           (isfinite(expected) && fabs(value - expected) <= tolerance);
}

static bool is_within_tolerance(const Expected *expected, Reader reader, Error *error) {
    Storage storage = reader.whole.storage;
    while (read_next(&reader, error))
        for (int64_t i = 0; i < reader.count; i++)
            if (!agree(storage_load(storage, reader.part, i),
                       storage_load(storage, expected->values, reader.first + i),
                       expected->tolerance))
                return false;
    return !error_is_set(error);
}

static bool array_agrees(const Expected *expected, Reader start, Error *error) {
    uint64_t hash = 0;
    for (Reader reader = start; read_next(&reader, error);)
        hash = hash_part(hash, &reader);
    return hash == expected->hash ||
           (expected->values && is_within_tolerance(expected, start, error));
}

bool expectation_is_met(const Expectation *expected, const Workspace *space, const Machine *machine,
                        Error *error) {
    const Program *program = machine->program;
    for (int i = 0; i < expected->count; i++)
        if (!array_agrees(&expected->arrays[i], reader_of(expected, space, machine, i), error))
            return error_set(error, "the field '%s' differs from the default schedule's",
                             program->arrays.items[i - (int)program->arrays.items[i]->part]->name);
    for (int i = 0; i < space->scalar_count; i++) {
        double tolerance = expected->share * fabs(expected->scalars[i]) + expected->scalar_floor;
        if (!expected->is_count[i] && !agree(machine->scalars[i], expected->scalars[i], tolerance))
            return error_set(error, "the scalar '%s' differs from the default schedule's",
                             program->scalars.items[i].name);
    }
    return true;
}
