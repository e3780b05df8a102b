#include "cli/comparison.h"

#include <float.h>
#include <math.h>

#include "api/arrays.h"
#include "api/internal.h"
#include "base/numbers.h"
#include "cli/world.h"
#include "tune/leeway.h"

enum { MOST_VALUES = PART_COUNT * ARRAY_PART_ELEMENTS };

Comparison comparison_create(Arena *arena, sj_program *program, sj_program *reference,
                             bool needs_bits, double precision) {
    return (Comparison){
        .program = program,
        .reference = reference,
        .needs_bits = needs_bits,
        .precision = precision,
        .values = ARENA_ARRAY(arena, double, MOST_VALUES),
        .reference_values = ARENA_ARRAY(arena, double, MOST_VALUES),
    };
}

static bool open_array(ProgramArray *array, sj_program *program, const char *name) {
    return program_array_find(array, program, name) &&
           (array->info.rank == 0 || program_begin_transfer(program, name, FOR_READING) == SJ_OK);
}

// A complex element gives two values.
static bool read_range(sj_program *program, const ArrayInfo *array, ElementRun run,
                       double *values) {
    ElementRange range = {values, element_widened(array->type), run.first, run.count, false};
    return (array->rank == 0 ? sj_get(program, array->name, values)
                             : program_read_range(program, array->name, &range)) == SJ_OK;
}

// Returns how many elements it read: 0 at the end or on an error.
static int64_t read_part(sj_program *program, const ArrayInfo *array, int64_t first,
                         double *values) {
    int64_t count = smaller(array_element_count(array) - first, ARRAY_PART_ELEMENTS);
    return count && read_range(program, array, (ElementRun){first, count}, values) ? count : 0;
}

typedef struct {
    double largest, total;
} Magnitude;

// Of the reference's finite values.
static Magnitude measure(Comparison *comparison, const ArrayInfo *array) {
    Magnitude magnitude = {0, 0};
    double *values = comparison->reference_values;
    int64_t count;
    for (int64_t first = 0; (count = read_part(comparison->reference, array, first, values));
         first += count) {
        for (int64_t i = 0; i < count * element_parts(array->type); i++) {
            double size = isfinite(values[i]) ? fabs(values[i]) : 0;
            magnitude.largest = fmax(magnitude.largest, size);
            magnitude.total += size;
        }
    }
    return magnitude;
}

// A number may be a sum in which a whole field cancels, so its own size is not enough of a scale.
static double one_rounding(const Comparison *comparison, const ArrayInfo *array, double largest,
                           bool is_field) {
    if (is_field)
        return fmax(comparison->precision, array->type == SJ_F32 ? FLT_EPSILON : 0) * largest;
    return comparison->precision * fmax(largest, comparison->largest_value) +
           DBL_EPSILON * fmin(comparison->largest_total, DBL_MAX);
}

static bool agree(double value, double reference, bool needs_bits, double tolerance) {
    if (isnan(value) || isnan(reference))
        return isnan(value) && isnan(reference);
    if (needs_bits)
        return value == reference && !signbit(value) == !signbit(reference);
    return value == reference || fabs(value - reference) <= tolerance;
}

// `place` counts values, and so both parts of complex elements.
static void locate(Mismatch *mismatch, const ArrayInfo *array, int64_t place) {
    int64_t index = place / element_parts(array->type);
    if (element_is_complex(array->type))
        mismatch->part = place % PART_COUNT == PART_REAL ? "real" : "imaginary";
    mismatch->name = array->name;
    mismatch->rank = array->rank;
    for (int i = array->rank - 1; i >= 0; i--) {
        mismatch->point[i] = index % array->shape[i];
        index /= array->shape[i];
    }
}

// Reads the reference's values for these elements of the share.
static bool read_expected(Comparison *comparison, const ArrayInfo *array, const Share *share,
                          int64_t first, int64_t count) {
    for (int64_t done = 0; done < count;) {
        ElementRun run = share_run(share, array, first + done, count - done, false);
        double *values = comparison->reference_values + done * element_parts(array->type);
        if (!read_range(comparison->reference, array, run, values))
            return false;
        done += run.count;
    }
    return true;
}

#define NOWHERE INT64_MAX

typedef struct {
    int64_t place; // as for `locate`
    double value, reference;
} Difference;

// The first in this rank's share. It stops at an error.
static Difference find_difference(Comparison *comparison, const ArrayInfo *array,
                                  const Share *share, bool needs_bits, double tolerance) {
    const double *values = comparison->values;
    const double *expected = comparison->reference_values;
    int parts = element_parts(array->type);
    int64_t total = share_element_count(share, array);
    for (int64_t first = 0; first < total; first += ARRAY_PART_ELEMENTS) {
        int64_t count = smaller(total - first, ARRAY_PART_ELEMENTS);
        if (!read_range(comparison->program, array, (ElementRun){first, count},
                        comparison->values) ||
            !read_expected(comparison, array, share, first, count))
            break;
        for (int64_t i = 0; i < count * parts; i++) {
            if (agree(values[i], expected[i], needs_bits, tolerance))
                continue;
            int64_t element = share_run(share, array, first + i / parts, 1, false).first;
            return (Difference){element * parts + i % parts, values[i], expected[i]};
        }
    }
    return (Difference){.place = NOWHERE};
}

static Difference first_of_all_ranks(Ranks *ranks, Difference own) {
    int64_t place = -ranks_maximum(ranks, -own.place);
    if (ranks && place != NOWHERE)
        ranks->call->broadcast(ranks, &own, sizeof own,
                               (int)ranks_maximum(ranks, own.place == place ? ranks->rank : 0));
    return own;
}

static bool check_values(Comparison *comparison, const char *kind, const ArrayInfo *array,
                         bool needs_bits, double tolerance) {
    ProgramArray found;
    if (!open_array(&found, comparison->program, array->name))
        return false;
    Share share = found.share;
    Difference own = find_difference(comparison, array, &share, needs_bits, tolerance);
    if (!world_all(!sj_error(comparison->program) && !sj_error(comparison->reference)))
        return false;
    Difference first = first_of_all_ranks(share.ranks, own);
    if (first.place == NOWHERE)
        return true;
    comparison->mismatch = (Mismatch){.kind = kind,
                                      .value = first.value,
                                      .reference = first.reference,
                                      .tolerance = needs_bits ? 0 : tolerance};
    locate(&comparison->mismatch, array, first.place);
    return false;
}

static bool check_one(Comparison *comparison, sj_kind kind, const char *name, int64_t step) {
    static const char *const KINDS[] = {
        [SJ_FIELD] = "field", [SJ_SCALAR] = "scalar", [SJ_OUTPUT] = "output"};
    ProgramArray found;
    if (program_counts_iterations(comparison->program, name))
        return true;
    if (!world_all(open_array(&found, comparison->reference, name)))
        return false;
    ArrayInfo array = found.info;
    Magnitude magnitude = measure(comparison, &array);
    if (kind == SJ_FIELD) {
        comparison->largest_value = fmax(comparison->largest_value, magnitude.largest);
        comparison->largest_total = fmax(comparison->largest_total, magnitude.total);
    }
    double rounding = one_rounding(comparison, &array, magnitude.largest, kind == SJ_FIELD);
    double tolerance = ROUNDINGS_PER_STEP * (double)(step + 1) * rounding;
    bool needs_bits = comparison->needs_bits && kind != SJ_OUTPUT;
    return check_values(comparison, KINDS[kind], &array, needs_bits, tolerance);
}

static bool check_all(Comparison *comparison, sj_kind kind, int64_t step) {
    const char *name;
    for (int i = 0; (name = sj_name(comparison->program, kind, i)); i++)
        if (!check_one(comparison, kind, name, step))
            return false;
    return !sj_error(comparison->program);
}

// `t` is a scalar even where the spec does not declare it.
bool comparison_check_state(Comparison *comparison, int64_t step) {
    comparison->largest_value = comparison->largest_total = 0;
    return check_all(comparison, SJ_FIELD, step) && check_all(comparison, SJ_SCALAR, step) &&
           check_one(comparison, SJ_SCALAR, "t", step);
}

bool comparison_check_outputs(Comparison *comparison, int64_t step) {
    return check_all(comparison, SJ_OUTPUT, step);
}
