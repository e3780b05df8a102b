// What time tiles gain over one step a pass. Both contenders make the same steps in each call.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "sections.h"
#include "spec.h"
#include "support.h"

enum { MOST_LARGE_ROUNDS = 5, SMALLEST_SIZE = 32, FEWEST_STEPS = 32 };

// Of diffusion, in about 20 ms.
#define UPDATES_PER_BURST 4e7

typedef struct {
    const char *folder, *name;
    const char *axes; // their names, a letter each
    long size, steps; // of a large run
    double sweeps;    // over the grid in a step
    double cost;      // of a sweep, roughly, with diffusion's as 1
    double courant;   // if not 0, dt is this over the size
} Subject;

static const Subject SUBJECTS[] = {
    {"bench", "heat2d", "xy", 4096, 128, 1, 1, 0},
    {"bench", "heat3d", "xyz", 384, 32, 1, 2, 0},
    {"bench", "wave3d", "xyz", 384, 32, 1, 3, 0},
    {"bench", "d2q9", "xy", 2048, 32, 1, 15, 0},
    {"bench", "d3q19", "xyz", 160, 32, 1, 25, 0},
    {"bench", "vector_jacobi", "xy", 2048, 5, 20, 3, 0},
    {"stencils", "seismic_shot", "xz", 4096, 48, 1, 5, 0.14},
    {"stencils", "staggered_acoustic", "xz", 4096, 48, 1, 3, 94},
    {"stencils", "lbm_cavity", "xy", 2048, 32, 1, 15, 0},
    {"stencils", "advection_diffusion", "xy", 2048, 32, 1, 15, 0},
    {"stencils", "waves", "xy", 4096, 64, 1, 2, 0},
    {"stencils", "heat2d", "xy", 4096, 64, 1, 1, 0},
    {"stencils", "heat3d", "xyz", 256, 32, 1, 2, 0},
    {"stencils", "shock_tube", "x", 1 << 21, 4, 1, 250, 0},
};

static double updates_per_step(const Subject *subject, long size) {
    return pow((double)size, (double)strlen(subject->axes)) * subject->sweeps;
}

// Most specs have a const for their size, on which other numbers depend.
static void set_size(sj_program *program, const char *text, const Subject *subject, long size) {
    if (strstr(text, "const n ="))
        sj_set(program, "n", (double)size);
    else
        for (const char *axis = subject->axes; *axis; axis++)
            sj_set(program, (char[]){'n', *axis, '\0'}, (double)size);
    if (subject->courant != 0)
        sj_set(program, "dt", subject->courant / (double)size);
}

static Contender open_contender(const Subject *subject, long size, long steps,
                                const Options *options) {
    char *text = spec_substitute(spec_read_in(subject->folder, subject->name), "\nrun ", "\n// ");
    sj_program *program = sj_open_text(text);
    sj_set_option(program, "backend", "cpu");
    sj_set_option(program, "schedule", options->schedule);
    set_size(program, text, subject, size);
    free(text);
    spec_check(program);
    Contender contender = spec_contender(program, updates_per_step(subject, size));
    contender.restart = spec_initialise;
    contender.repeats = steps;
    return contender;
}

// Returns the first's rate as a share of the second's.
static Quartiles race_pair(Contender pair[2], const Options *options) {
    race(pair, 2, options);
    sj_close(pair[0].context);
    sj_close(pair[1].context);
    return race_ratio(&pair[0], &pair[1]);
}

static void print_gain(const Subject *subject, long size, long steps, const Options *options) {
    Options untiled = options_untiled(options);
    Contender pair[] = {open_contender(subject, size, steps, options),
                        open_contender(subject, size, steps, &untiled)};
    Quartiles gain = race_pair(pair, options);
    printf("%-8s %-19s %7ld %8.3f %8.3f", subject->folder, subject->name, size, race_rate(&pair[0]),
           race_rate(&pair[1]));
    quartiles_print(gain);
    printf("\n");
}

static void print_scaling(const Subject *subject, long size, const Options *options) {
    long larger_size = lround((double)size * pow(10, 1.0 / (double)strlen(subject->axes)));
    Contender pair[] = {open_contender(subject, larger_size, subject->steps, options),
                        open_contender(subject, size, subject->steps, options)};
    Options once = *options;
    once.rounds = (int)smaller(options->rounds, 2);
    quartiles_print(race_pair(pair, &once));
}

static void print_heading(const char *title) {
    printf("\n%s\n%-28s %7s %8s %8s %*s\n", title, "spec", "n", "default", "untiled",
           QUARTILES_WIDTH, "default / untiled");
}

void section_tiles(const Options *options) {
    Options large = *options;
    large.rounds = (int)smaller(options->rounds, MOST_LARGE_ROUNDS);
    print_heading("Time tiles");
    for (int i = 0; i < COUNT_OF(SUBJECTS); i++) {
        if (!options_select(options, SUBJECTS[i].name))
            continue;
        print_gain(&SUBJECTS[i], options_size(options, SUBJECTS[i].size), SUBJECTS[i].steps,
                   &large);
    }
}

void section_scaling(const Options *options) {
    printf("\nThe rate at ten times the cells, as a share of the usual\n");
    for (int i = 0; i < COUNT_OF(SUBJECTS); i++) {
        if (strcmp(SUBJECTS[i].folder, "bench") != 0 || !options_select(options, SUBJECTS[i].name))
            continue;
        printf("%-19s", SUBJECTS[i].name);
        print_scaling(&SUBJECTS[i], options_size(options, SUBJECTS[i].size), options);
        printf("\n");
    }
}

// Each size has about twice the cells of the one before, or in one dimension eight times.
static void sweep_sizes(const Subject *subject, const Options *options) {
    double dimensions = (double)strlen(subject->axes);
    double growth = dimensions == 1 ? 8 : pow(2, 1 / dimensions);
    for (int turn = 0; SMALLEST_SIZE * pow(growth, turn) < 0.51 * (double)subject->size; turn++) {
        long size = lround(SMALLEST_SIZE * pow(growth, turn));
        double cost = updates_per_step(subject, size) * subject->cost;
        print_gain(subject, size,
                   (long)fmax(fmin(FEWEST_STEPS, (double)subject->steps), UPDATES_PER_BURST / cost),
                   options);
    }
}

void section_gallery(const Options *options) {
    print_heading("Time tiles on smaller grids");
    for (int i = 0; i < COUNT_OF(SUBJECTS); i++)
        if (strcmp(SUBJECTS[i].folder, "stencils") == 0 &&
            options_select(options, SUBJECTS[i].name))
            sweep_sizes(&SUBJECTS[i], options);
}
