// Finds the largest difference between two copies of a field.
#include "agreement.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "verdict.h"

typedef struct {
    double largest_value, largest_difference;
    int64_t worst_element;
} Comparison;

static void read_program(void *program, const char *field, const ElementRange *range) {
    program_read_range(program, field, range);
    require_success(program);
}

Rival program_rival(const char *name, sj_program *program) {
    return (Rival){name, read_program, program};
}

int64_t count_elements(sj_program *program, const char *field, sj_type *type) {
    int rank = 0;
    int64_t shape[SJ_MAX_RANK];
    sj_shape(program, field, type, &rank, shape);
    require_success(program);
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        count *= shape[i];
    return count;
}

static double element_at(const ElementRange *range, int64_t index) {
    return range->type == SJ_F32 ? ((float *)range->data)[index] : ((double *)range->data)[index];
}

static void compare_part(Comparison *comparison, const ElementRange *ours,
                         const ElementRange *theirs) {
    for (int64_t i = 0; i < ours->count; i++) {
        double value = element_at(ours, i);
        double difference = fabs(value - element_at(theirs, i));
        if (!isfinite(difference))
            fail_check("element %" PRId64 " is %g against %g", ours->first + i, value,
                       element_at(theirs, i));
        if (fabs(value) > comparison->largest_value)
            comparison->largest_value = fabs(value);
        if (difference > comparison->largest_difference) {
            comparison->largest_difference = difference;
            comparison->worst_element = ours->first + i;
        }
    }
}

static Comparison compare(sj_program *program, const char *field, Rival rival) {
    Comparison comparison = {0};
    ElementRange ours = {.data = allocate_or_fail(PART_ELEMENTS * sizeof(double))};
    int64_t total = count_elements(program, field, &ours.type);
    void *their_values = allocate_or_fail(PART_ELEMENTS * sizeof(double));
    for (; ours.first < total; ours.first += ours.count) {
        ours.count = smaller(total - ours.first, PART_ELEMENTS);
        ElementRange theirs = ours;
        theirs.data = their_values;
        read_program(program, field, &ours);
        rival.read(rival.state, field, &theirs);
        compare_part(&comparison, &ours, &theirs);
    }
    free(ours.data);
    free(their_values);
    return comparison;
}

void require_agreement(sj_program *program, const char *field, Rival rival, double tolerance) {
    Comparison comparison = compare(program, field, rival);
    if (comparison.largest_value == 0)
        fail_check("%s is zero everywhere", field);
    if (comparison.largest_difference > tolerance * comparison.largest_value)
        fail_check("%s differs by %g at element %" PRId64 " of %s, whose values reach %g",
                   rival.name, comparison.largest_difference, comparison.worst_element, field,
                   comparison.largest_value);
}
