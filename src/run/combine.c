// Combines what the ranks have each reduced, to numbers or into an array.
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "run/company.h"

// MPI's own maximum need not pass NaN on, so extremes travel as integers in the same order, with
// NaN above all.
static int64_t as_ordered(Reduction reduction, double value) {
    int64_t bits;
    value = reduction == REDUCE_MIN ? -value : value;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? INT64_MAX : bits < 0 ? bits ^ INT64_MAX : bits;
}

static double from_ordered(Reduction reduction, int64_t ordered) {
    double value;
    int64_t bits = ordered < 0 ? ordered ^ INT64_MAX : ordered;
    memcpy(&value, &bits, sizeof value);
    return ordered == INT64_MAX ? NAN : reduction == REDUCE_MIN ? -value : value;
}

static bool is_extreme(const KernelOutput *output) {
    return output->array == NO_ARRAY &&
           (output->reduction == REDUCE_MIN || output->reduction == REDUCE_MAX);
}

// Every rank has worked a sample out for itself.
void combine_results(Machine *machine, const Kernel *whole, double *results) {
    Company *company = machine->company;
    Ranks *ranks = company->ranks;
    if (!whole->box.axes)
        return;
    double start = clock_seconds();
    if (!holds_first_copy(company->decomposition, &whole->box))
        partials_start(whole, results);
    int extremes = 0;
    for (int i = 0; i < whole->outputs.count; i++) {
        const KernelOutput *output = &whole->outputs.items[i];
        if (is_extreme(output))
            company->extremes[extremes++] = as_ordered(output->reduction, results[output->result]);
    }
    if (extremes > 0)
        ranks->call->maximum(ranks, company->extremes, extremes);
    if (extremes < whole->result_count)
        ranks->call->sum(ranks, results, whole->result_count);
    for (int i = whole->outputs.count - 1; i >= 0; i--) {
        const KernelOutput *output = &whole->outputs.items[i];
        if (is_extreme(output))
            results[output->result] =
                from_ordered(output->reduction, company->extremes[--extremes]);
    }
    company->seconds.waiting += clock_seconds() - start;
}

static const KernelArray *target_of(const Kernel *whole) {
    return &whole->arrays.items[whole->outputs.items[0].array];
}

// Along these, ranks add different points to the same elements.
static unsigned adding_dimensions(const Company *company, const Kernel *whole) {
    return dimensions_of(company->decomposition, &whole->box) &
           ~dimensions_of(company->decomposition, &target_of(whole)->layout->box);
}

// What the array holds already must count once.
void start_accumulation(Machine *machine, const Kernel *whole) {
    const Company *company = machine->company;
    unsigned dimensions = adding_dimensions(company, whole);
    if (dimensions)
        machine_make_held_launches(machine);
    if (leads_along(company->decomposition, dimensions))
        return;
    double identity = reduction_identity(whole->outputs.items[0].reduction);
    View own = machine_view(machine, target_of(whole)->slot);
    machine_copy(machine, own, view_in_c_order(&own, &identity, STORAGE_F64, 0), &(Error){""});
}

static Ranks *group_along(Company *company, unsigned dimensions) {
    Place first = company->decomposition->own;
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        first.at[dimension] = dimensions >> dimension & 1 ? 0 : first.at[dimension];
    if (!company->groups[dimensions])
        company->groups[dimensions] =
            company->ranks->call->split(company->ranks, rank_at(company->decomposition, first));
    return company->groups[dimensions];
}

static void combine_values(Ranks *group, Reduction reduction, double *values, int64_t *ordered,
                           int64_t count) {
    if (reduction == REDUCE_SUM) {
        group->call->sum(group, values, count);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        ordered[i] = as_ordered(reduction, values[i]);
    group->call->maximum(group, ordered, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = from_ordered(reduction, ordered[i]);
}

bool finish_accumulation(Machine *machine, const Kernel *whole, Error *error) {
    Company *company = machine->company;
    unsigned dimensions = adding_dimensions(company, whole);
    if (!dimensions)
        return true;
    machine_make_held_launches(machine);
    int slot = target_of(whole)->slot;
    View own = machine_view(machine, slot);
    int64_t count = view_elements(&own);
    if (!company_reserve(machine, ROOM_FOR_OWN, (sizeof(double) + sizeof(int64_t)) * (size_t)count,
                         error))
        return false;
    double start = clock_seconds();
    Ranks *group = group_along(company, dimensions);
    if (!group)
        return error_set(error, "out of memory");
    if (count > 0) {
        double *values = company->room[ROOM_FOR_OWN];
        company_copy_part(machine, slot, values, true);
        combine_values(group, whole->outputs.items[0].reduction, values,
                       (int64_t *)(values + count), count);
        company_copy_part(machine, slot, values, false);
    }
    company->seconds.waiting += clock_seconds() - start;
    return true;
}
