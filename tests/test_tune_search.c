// What the search finds on made-up and recorded times. No clock is read.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "simulated_rig.h"
#include "tune/forecast.h"

#define BEST_ON_RIDGE 0.008

enum { BUDGET = 60, MOST_RECORDED = 256 };

// Each doubling away from `best` costs more, up to a limit.
static double miss(double value, double best, double weight) {
    double doublings = value > 0 ? fabs(log2(value / best)) : 3;
    return weight * fmin(doublings * sqrt(doublings), 6);
}

static double size_of(const Outline *outline, int kernel, ScheduleKey key, int place) {
    const Choice *choice = schedule_find((ScheduleView){&outline->made, kernel}, key);
    return !choice            ? 0
           : key == KEY_BLOCK ? choice_block(choice).sizes[place]
                              : choice->sizes[place];
}

// Its best plan is far from the model's, and along a ridge: a deeper pass wants fewer rows.
static double tiled_ridge(const Simulation *simulation, const Outline *outline) {
    (void)simulation;
    double depth = size_of(outline, 0, KEY_DEPTH, 0);
    double threads = size_of(outline, 0, KEY_THREADS, 0);
    if (depth == 0)
        return 0.05 / threads;
    double rows = size_of(outline, 0, KEY_TIME_TILE, 1);
    double loss = miss(depth, 8, 0.03) + miss(rows * fmin(depth, 32), 768, 0.06) +
                  miss(size_of(outline, 0, KEY_TIME_TILE, 2), 8, 0.02) +
                  miss(size_of(outline, 1, KEY_UNROLL, 0), 4, 0.08) +
                  0.1 * (size_of(outline, 0, KEY_TIME_TILE, 0) > 0) +
                  0.06 * (size_of(outline, 1, KEY_PREFETCH, 0) == 0);
    return 2 * BEST_ON_RIDGE * exp(loss) / threads;
}

static double flat(const Simulation *simulation, const Outline *outline) {
    (void)simulation;
    (void)outline;
    return 0.01;
}

// The repeated kernel wants another form, block and width than the model gives it.
static double gpu_bowl(const Simulation *simulation, const Outline *outline) {
    (void)simulation;
    if (size_of(outline, 0, KEY_DEPTH, 0) > 0)
        return 0.002;
    double loss = 0.1 * (size_of(outline, 2, KEY_FORM, 0) != FORM_STREAM) +
                  miss(size_of(outline, 2, KEY_BLOCK, 0), 128, 0.06) +
                  miss(size_of(outline, 2, KEY_WIDTH, 0), 2, 0.1);
    return 0.001 * exp(loss);
}

static Simulation *search_heat3d(Simulation simulation, int seed, const char *given,
                                 const char *recorded) {
    static Simulation kept;
    kept = simulation;
    simulation_open(&kept, "heat3d", NULL, 32, seed);
    simulation_search(&kept, BUDGET, given, recorded);
    return &kept;
}

static double true_cost(Simulation *simulation) {
    return simulation_cost(simulation, simulation->study.best->text);
}

static const Simulation NOISY_RIDGE = {tiled_ridge, .noise = 0.02, .drift = 0.04,
                                       .compile_seconds = 0.3};

START_TEST(it_follows_a_ridge_through_noise_within_its_budget) {
    enum { SEEDS = 6 };
    double mean = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Simulation *simulation = search_heat3d(NOISY_RIDGE, seed, "default", NULL);
        ck_assert_double_gt(simulation_cost(simulation, "default"), 1.25 * BEST_ON_RIDGE);
        ck_assert_double_lt(true_cost(simulation), 1.1 * BEST_ON_RIDGE);
        ck_assert_double_eq_tol(simulation->clock, BUDGET, 0.03 * BUDGET);
        mean += true_cost(simulation) / SEEDS;
        simulation_close(simulation);
    }
    ck_assert_double_lt(mean, 1.05 * BEST_ON_RIDGE);
}
END_TEST

START_TEST(noise_alone_seldom_makes_a_winner) {
    enum { SEEDS = 20 };
    Simulation noisy = {flat, .noise = 0.05, .drift = 0.1, .compile_seconds = 2};
    int winners = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Simulation *simulation = search_heat3d(noisy, seed, "default", NULL);
        winners += simulation->study.best != simulation->study.baseline;
        simulation_close(simulation);
    }
    ck_assert_int_le(winners, 2);
}
END_TEST

START_TEST(a_given_choice_is_in_every_trial) {
    Simulation *simulation = search_heat3d(NOISY_RIDGE, 1, "unroll=1,depth=16", NULL);
    const Trials *trials = &simulation->study.trials;
    for (int i = 1; i < trials->count; i++) {
        ck_assert_int_eq(outline_value(&trials->items[i]->outline, 1, KEY_UNROLL), 1);
        ck_assert_int_eq(outline_value(&trials->items[i]->outline, 0, KEY_DEPTH), 16);
    }
    ck_assert_double_lt(true_cost(simulation),
                        0.95 * simulation_cost(simulation, "unroll=1,depth=16"));
    simulation_close(simulation);
}
END_TEST

static TrialStatus fail_at_the_optimum(const Outline *outline) {
    if (outline_value(outline, 1, KEY_UNROLL) >= 4)
        return TRIAL_WRONG;
    if (outline_value(outline, 1, KEY_UNROLL) == 1)
        return TRIAL_NOT_COMPILED;
    return outline_value(outline, 0, KEY_THREADS) == 1 ? TRIAL_NOT_LAUNCHED : TRIAL_TIMED;
}

static int count_status(const Study *study, TrialStatus status) {
    int count = 0;
    for (int i = 0; i < study->trials.count; i++) {
        const Trial *trial = study->trials.items[i];
        count += trial->status == status;
        ck_assert(!trial_has_failed(trial) || (*trial->reason && !strchr(trial->reason, '\n')));
    }
    return count;
}

START_TEST(failures_are_skipped_and_never_win) {
    Simulation faulty = NOISY_RIDGE;
    faulty.fate = fail_at_the_optimum;
    Simulation *simulation = search_heat3d(faulty, 1, "default", NULL);
    const Study *study = &simulation->study;
    ck_assert_int_gt(count_status(study, TRIAL_WRONG), 0);
    ck_assert_int_gt(count_status(study, TRIAL_NOT_COMPILED), 0);
    ck_assert_int_eq(fail_at_the_optimum(&study->best->outline), TRIAL_TIMED);
    ck_assert_double_lt(true_cost(simulation), 0.9 * simulation_cost(simulation, "default"));
    simulation_close(simulation);
}
END_TEST

START_TEST(an_interruption_keeps_the_best_so_far) {
    Simulation interrupted = NOISY_RIDGE;
    interrupted.noise = 0.005;
    interrupted.drift = 0;
    interrupted.interrupted_at = 30;
    Simulation *simulation = search_heat3d(interrupted, 1, "default", NULL);
    ck_assert_int_eq(simulation->samples, 30 + 2 * FEWEST_ROUNDS);
    ck_assert_double_lt(true_cost(simulation), 0.9 * simulation_cost(simulation, "default"));
    simulation_close(simulation);
}
END_TEST

START_TEST(a_record_stands_until_it_is_beaten_or_slower) {
    static const char BEST[] = "depth=8,time-tile=0x96x8,1:unroll=4,1:x-prefetch=8";
    Simulation brief = NOISY_RIDGE;
    brief.interrupted_at = 1;
    Simulation *simulation = search_heat3d(brief, 1, "default", BEST);
    ck_assert_str_eq(simulation->study.best->text, BEST);
    simulation_close(simulation);

    simulation = search_heat3d(NOISY_RIDGE, 1, "default", BEST);
    ck_assert_str_eq(simulation->study.best->text, BEST);
    simulation_close(simulation);

    simulation = search_heat3d(NOISY_RIDGE, 1, "default", "threads=1");
    ck_assert_double_lt(true_cost(simulation), 1.1 * BEST_ON_RIDGE);
    simulation_close(simulation);
}
END_TEST

static int spill_when_wide(const Outline *outline) {
    return outline_value(outline, 2, KEY_WIDTH) == 4 ? 64 : 0;
}

START_TEST(on_a_gpu_it_finds_a_kernels_form_and_block_and_skips_spills) {
    Simulation simulation = {gpu_bowl, .spills = spill_when_wide, .noise = 0.005,
                             .compile_seconds = 0.6};
    simulation_open(&simulation, "vector_jacobi", _i ? "gfx90a" : "sm_90", 5, _i);
    simulation_search(&simulation, 20, "default", NULL);
    const Study *study = &simulation.study;
    ck_assert_double_gt(simulation_cost(&simulation, "default"), 1.2 * 0.001);
    ck_assert_msg(true_cost(&simulation) < 1.01 * 0.001, "%s", study->best->text);
    ck_assert_int_gt(count_status(study, TRIAL_SPILLS), 0);
    for (int i = 0; i < study->trials.count; i++) {
        const Trial *trial = study->trials.items[i];
        ck_assert(trial->status != TRIAL_TIMED || !spill_when_wide(&trial->outline));
        ck_assert_msg(trial->status != TRIAL_NOT_COMPILED, "%s: %s", trial->text, trial->reason);
    }
    simulation_close(&simulation);
}
END_TEST

typedef struct {
    int count;
    Schedule made[MOST_RECORDED];
    double seconds[MOST_RECORDED], least;
} Recording;

// A plan takes the time of the most similar one that was measured, and a little more the less
// similar that is. So nothing beats the sweep's best.
static double recorded_cost(const Simulation *simulation, const Outline *outline) {
    const Recording *recording = simulation->landscape;
    double likest = 0;
    double seconds = NAN;
    for (int i = 0; i < recording->count; i++) {
        double likeness = plan_likeness(&outline->made, &recording->made[i]);
        if (likeness > likest || (likeness == likest && recording->seconds[i] > seconds)) {
            likest = likeness;
            seconds = recording->seconds[i];
        }
    }
    return seconds * (1 + 0.05 * (1 - likest)) * 2 / size_of(outline, 0, KEY_THREADS, 0);
}

static void read_recording(Recording *recording, Simulation *simulation, const char *workload) {
    char line[256];
    snprintf(line, sizeof line, "tests/recorded/%s-sweep.txt", workload);
    FILE *file = fopen(line, "r");
    ck_assert_ptr_nonnull(file);
    recording->least = INFINITY;
    for (recording->count = 0; fgets(line, sizeof line, file); recording->count++) {
        char *schedule;
        ck_assert_int_lt(recording->count, MOST_RECORDED);
        line[strcspn(line, "\n")] = '\0';
        recording->seconds[recording->count] = strtod(line, &schedule);
        recording->made[recording->count] = simulation_outline(simulation, schedule).made;
        recording->least = fmin(recording->least, recording->seconds[recording->count]);
    }
    fclose(file);
}

static const struct {
    const char *name;
    int64_t steps;
} RECORDED[] = {{"d3q19", 32}, {"vector_jacobi", 5}};

START_TEST(it_comes_within_5_percent_of_a_recorded_sweep) {
    static Recording recording;
    Simulation simulation = {recorded_cost, &recording, .noise = 0.02, .drift = 0.03,
                             .compile_seconds = 0.4};
    simulation_open(&simulation, RECORDED[_i].name, NULL, RECORDED[_i].steps, _i);
    read_recording(&recording, &simulation, RECORDED[_i].name);
    simulation_search(&simulation, BUDGET, "default", NULL);
    ck_assert_msg(true_cost(&simulation) < 1.05 * recording.least, "%s takes %.3f times the best",
                  simulation.study.best->text, true_cost(&simulation) / recording.least);
    simulation_close(&simulation);
}
END_TEST

Suite *tune_search_suite(void) {
    Suite *suite = suite_create("tune_search");
    TCase *tests = add_case(suite, "synthetic");
    tcase_add_test(tests, it_follows_a_ridge_through_noise_within_its_budget);
    tcase_add_test(tests, noise_alone_seldom_makes_a_winner);
    tcase_add_test(tests, a_given_choice_is_in_every_trial);
    tcase_add_test(tests, failures_are_skipped_and_never_win);
    tcase_add_test(tests, an_interruption_keeps_the_best_so_far);
    tcase_add_test(tests, a_record_stands_until_it_is_beaten_or_slower);
    tcase_add_loop_test(tests, on_a_gpu_it_finds_a_kernels_form_and_block_and_skips_spills, 0, 2);
    tcase_add_loop_test(add_case(suite, "recorded"), it_comes_within_5_percent_of_a_recorded_sweep,
                        0, COUNT_OF(RECORDED));
    return suite;
}
