// stenjit beside plain OpenMP loops, and beside kernels tuned by hand.
#include <math.h>
#include <stdio.h>

#include "agreement.h"
#include "grid.h"
#include "sections.h"
#include "spec.h"

enum { STENJIT, PLAIN, SINGLE, CONTENDER_COUNT };
enum { IN_CACHE_SIZE = 128 };

static void run_grid(void *context, long steps) {
    Grid *grid = context;
    grid->run(grid, steps);
}

static void reload_grid(void *grid) {
    grid_load(grid);
}

static void print_row(const Workload *workload, long size, const Contender *contenders) {
    printf("%-14s %5ld %8.3f %8.3f", workload->name, size, race_rate(&contenders[STENJIT]),
           race_rate(&contenders[PLAIN]));
    if (workload->single)
        printf(" %8.3f", race_rate(&contenders[SINGLE]));
    else
        printf(" %8s", "-");
    quartiles_print(race_ratio(&contenders[STENJIT], &contenders[PLAIN]));
    if (workload->single)
        quartiles_print(race_ratio(&contenders[STENJIT], &contenders[SINGLE]));
    printf("\n");
}

// Returns the ratio of stenjit to the plain loops.
static double compare(const Workload *workload, long size, const Options *options) {
    Options untiled = options_untiled(options);
    sj_program *program = spec_open(workload->name, size, &untiled);
    spec_initialise(program);
    double updates = workload_updates_per_step(workload, size);
    int count = workload->single ? CONTENDER_COUNT : SINGLE;
    Contender contenders[CONTENDER_COUNT] = {spec_contender(program, updates)};
    Grid grids[CONTENDER_COUNT];
    for (int i = PLAIN; i < count; i++) {
        grids[i] = grid_create(workload, size, i == SINGLE, program);
        contenders[i] = (Contender){.run = run_grid, .context = &grids[i], .updates = updates};
    }
    // A small grid makes so many steps that its heat would decay into slow denormal numbers.
    for (int i = 0; i < count && size <= IN_CACHE_SIZE; i++)
        contenders[i].restart = i == STENJIT ? spec_initialise : reload_grid;

    race(contenders, count, options);
    print_row(workload, size, contenders);
    for (int i = PLAIN; i < count; i++)
        grid_destroy(&grids[i]);
    sj_close(program);
    return race_ratio(&contenders[STENJIT], &contenders[PLAIN]).median;
}

static void compare_large_grids(const Options *options) {
    double product = 1;
    int count = 0;
    for (int i = 0; i < WORKLOAD_COUNT; i++) {
        const Workload *workload = &ALL_WORKLOADS[i];
        if (!options_select(options, workload->name))
            continue;
        product *= compare(workload, options_size(options, workload->size), options);
        count++;
    }
    if (count > 0)
        printf("Geometric mean of the %d above, stenjit / plain: %.2f\n", count,
               pow(product, 1.0 / count));
}

void section_workloads(const Options *options) {
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        if (options_select(options, ALL_WORKLOADS[i].name))
            require_agreement(&ALL_WORKLOADS[i], options);

    printf("\nWorkloads, at one step a pass\n%-14s %5s %8s %8s %8s %*s %*s\n", "spec", "n",
           "stenjit", "plain", "single", QUARTILES_WIDTH, "stenjit / plain", QUARTILES_WIDTH,
           "stenjit / single");
    compare_large_grids(options);
    if (options_select(options, "heat2d"))
        compare(workload_named("heat2d"), IN_CACHE_SIZE, options);
}
