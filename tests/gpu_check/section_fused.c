// Fused steps: random loops against the reference, and each workload beside its default schedule.
// `stenjit verify` makes one step at a time, so it would never fuse any.
#include <math.h>
#include <stdlib.h>

#include "../random_loop.h"
#include "../random_spec.h"
#include "agreement.h"
#include "base/numbers.h"
#include "race.h"
#include "sections.h"
#include "verdict.h"
#include "workload.h"

static const int DEPTHS[] = {2, 4, 8};

static int depth_of(sj_program *program) {
    const char *description = program_describe(program);
    require_success(program);
    return described_depth(description);
}

// Two fused launches, and a step that is left over.
static void require_same_bits(sj_program *fused, int depth, sj_program *other, const char *field) {
    sj_run(fused, 2 * depth + 1);
    sj_run(other, 2 * depth + 1);
    require_agreement(other, field, program_rival("the fused run", fused), 0);
}

static void check_random_loop(const Checklist *checklist, const void *subject) {
    int seed = *(const int *)subject;
    char *spec = random_loop_spec(seed);
    char *schedule = random_loop_schedule(seed);
    sj_program *fused = on_gpu(checklist, sj_open_text(spec), schedule);
    sj_program *reference = sj_open_text(spec);
    free(spec);
    free(schedule);
    sj_set_option(reference, "backend", "reference");
    int depth = depth_of(fused);
    if (depth < 2)
        skip_check("its schedule leaves no room to fuse");
    require_same_bits(fused, depth, reference, "f0");
    pass_check("the reference's bits");
}

static void race_fused(const Checklist *checklist, const Workload *workload, sj_program *fused,
                       int depth) {
    int size = workload_size(checklist, workload);
    sj_program *unfused = start_workload(checklist, workload->name, size, "default");
    require_same_bits(fused, depth, unfused, workload->field);
    Contender contenders[] = {program_contender(unfused), program_contender(fused)};
    race(checklist, contenders, COUNT_OF(contenders));
    double updates = pow(size, workload->rank) * workload->sweeps;
    add_speed_row(checklist, arena_format(checklist->arena, "depth=%d", depth), PASSED,
                  "%6.2f Gcells/s, %.2f x the default", updates / contenders[1].seconds / 1e9,
                  contenders[0].seconds / contenders[1].seconds);
    sj_close(unfused);
}

// It goes deeper for as long as more steps fit.
static void time_workload(const Checklist *checklist, const void *subject) {
    const Workload *workload = subject;
    int size = workload_size(checklist, workload);
    require_memory(checklist, 3 * pow(size, workload->rank) * workload->bytes_per_cell);
    int deepest = 1;
    for (int i = 0; i < (checklist->options.is_trial ? 1 : COUNT_OF(DEPTHS)); i++) {
        const char *schedule = arena_format(checklist->arena, "depth=%d", DEPTHS[i]);
        sj_program *fused = start_workload(checklist, workload->name, size, schedule);
        int depth = depth_of(fused);
        if (depth <= deepest)
            break;
        race_fused(checklist, workload, fused, deepest = depth);
        sj_close(fused);
    }
    if (deepest == 1)
        fail_check("no steps were fused");
    pass_check("%d^%d points; the default's bits", size, workload->rank);
}

void list_fused(Checklist *checklist) {
    enum { SEEDS_FOR_A_LOOP = 6 };
    Arena *arena = checklist->arena;
    int first = random_first_seed();
    int end = first + (int)divide_up(checklist->options.seeds, SEEDS_FOR_A_LOOP);
    for (int seed = first; seed < end; seed++)
        add_function(checklist, arena_format(arena, "seed %d", seed), check_random_loop,
                     arena_copy(arena, &seed, sizeof seed))
            ->group = "random loops, fused";
    for (int i = 0; i < (checklist->options.is_trial ? 1 : WORKLOAD_COUNT); i++)
        add_function(checklist, arena_format(arena, "%s, fused", WORKLOADS[i].name), time_workload,
                     &WORKLOADS[i]);
}
