// What a user of the command waits for besides the steps, and the memory that a run holds.
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "command.h"
#include "quartiles.h"
#include "sections.h"
#include "support.h"
#include "workload.h"

// Each of these rounds compiles, which takes up to seconds.
enum { MOST_COLD_ROUNDS = 3 };

static const char *const COMPILED_SPECS[] = {"staggered_acoustic", "seismic_shot", "shock_tube",
                                             "lbm_cavity"};
static const char *const MEASURED_SPECS[] = {"heat3d", "wave3d"};

static void print_time(const char *name, const char *what, const double *milliseconds, int count) {
    Quartiles quartiles = quartiles_of(milliseconds, count);
    printf("%-19s %-28s %9.1f %9.1f %9.1f\n", name, what, quartiles.median, quartiles.lower,
           quartiles.upper);
}

static void time_cold(const char *name, const char *what, const char *const *words,
                      const Options *options) {
    int rounds = smaller(options->rounds, MOST_COLD_ROUNDS);
    double milliseconds[MOST_COLD_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        char *cache = scratch_cache_create();
        milliseconds[round] = 1e3 * command_run(cache, options->schedule, words).seconds;
        scratch_cache_destroy(cache);
    }
    print_time(name, what, milliseconds, rounds);
}

static void time_warm(const char *name, const char *const *words, const Options *options) {
    char *cache = scratch_cache_create();
    command_run(cache, options->schedule, words);
    double whole[MOST_ROUNDS], beyond_steps[MOST_ROUNDS];
    for (int round = 0; round < options->rounds; round++) {
        Outcome outcome = command_run(cache, options->schedule, words);
        whole[round] = 1e3 * outcome.seconds;
        beyond_steps[round] = 1e3 * (outcome.seconds - outcome.step_seconds);
    }
    scratch_cache_destroy(cache);
    print_time(name, "run, warm cache", whole, options->rounds);
    print_time(name, "the same, beyond its steps", beyond_steps, options->rounds);
}

static void time_start(const Options *options) {
    const char *const words[] = {"run", "bench/start.stencil", NULL};
    time_cold("start", "run, cold cache", words, options);
    time_warm("start", words, options);
}

static void time_compile(const char *name, const Options *options) {
    char *path = format_text("stencils/%s.stencil", name);
    time_cold(name, "compile, cold cache", (const char *const[]){"compile", path, NULL}, options);
    free(path);
}

// The cache is filled first, so that the peak is not the C compiler's.
static void measure_memory(const Workload *workload, const Options *options) {
    long size = options_size(options, workload->size);
    char *path = format_text("bench/%s.stencil", workload->name);
    char *setting = format_text("n=%ld", size);
    const char *const compile[] = {"compile", path, "--set", setting, NULL};
    const char *const run[] = {"run", path, "--set", setting, NULL};
    char *cache = scratch_cache_create();
    command_run(cache, options->schedule, compile);
    double peak = command_run(cache, options->schedule, run).peak_bytes;
    scratch_cache_destroy(cache);
    free(setting);
    free(path);

    double grid = (double)workload_cells(workload, size) * workload_element_bytes(workload);
    printf("%-14s %5ld %9.1f %9.1f %12.2f\n", workload->name, size, 1e-6 * peak, 1e-6 * grid,
           peak / grid);
}

void section_start_up(const Options *options) {
    printf("\nStart-up, in milliseconds from start to finish\n%-19s %-28s %9s %19s\n", "spec",
           "command", "median", "quartiles");
    if (options_select(options, "start"))
        time_start(options);
    for (int i = 0; i < COUNT_OF(COMPILED_SPECS); i++)
        if (options_select(options, COMPILED_SPECS[i]))
            time_compile(COMPILED_SPECS[i], options);

    printf("\nPeak resident memory of a run, in MB\n%-14s %5s %9s %9s %12s\n", "spec", "n", "peak",
           "one grid", "peak / grid");
    for (int i = 0; i < COUNT_OF(MEASURED_SPECS); i++)
        if (options_select(options, MEASURED_SPECS[i]))
            measure_memory(workload_named(MEASURED_SPECS[i]), options);
}
