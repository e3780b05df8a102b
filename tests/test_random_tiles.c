// Holds time tiles to the reference's bits, on random specs under random depths, tile sizes and
// thread counts. A test's index is its seed.
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "random_spec.h"
#include "random_tiled.h"

enum { STEPS = 13, MOST_THREADS = 5, SCHEDULES_FOR_A_SPEC = 3, TCC_SPECS_FOR_A_SEED = 4 };

// The source does not depend on these schedules, so each after the first finds it in the cache.
static void verify_spec(const char *text, int seed, const char *backend, const char *extra) {
    char name[64];
    snprintf(name, sizeof name, "random-tiles-%s-%d.stencil", backend, seed);
    const char *path = build_path(name);
    write_whole_file(path, text, strlen(text));
    sj_program *reference = open_on("reference", text);
    ck_assert_msg(sj_run(reference, STEPS) == SJ_OK, "%s: %s", path, sj_error(reference));
    for (int turn = 0; turn < SCHEDULES_FOR_A_SPEC; turn++) {
        char *tiles = random_tiled_schedule(seed * SCHEDULES_FOR_A_SPEC + turn);
        char schedule[256], threads[] = {(char)('1' + (seed + turn) % MOST_THREADS), '\0'};
        snprintf(schedule, sizeof schedule, "%s%s", tiles, extra);
        free(tiles);
        sj_program *program = open_on(backend, text);
        sj_set_option(program, "schedule", schedule);
        sj_set_option(program, "threads", threads);
        ASSERT_OK(program, sj_run(program, STEPS));
        const char *difference = first_difference(program, reference);
        ck_assert_msg(!difference,
                      "%s\nstenjit verify %s --steps %d --backend %s --threads %s --schedule %s",
                      difference, path, STEPS, backend, threads, schedule);
        sj_close(program);
    }
    sj_close(reference);
    remove(path);
}

static void verify_local_spec(int seed, const char *backend) {
    char *text = random_tiled_spec(seed);
    verify_spec(text, seed, backend, seed % 3 ? "" : ",x-store=1");
    free(text);
}

START_TEST(local_specs_on_cpu) {
    verify_local_spec(_i, "cpu");
}
END_TEST

START_TEST(local_specs_on_tcc) {
    for (int i = 0; i < TCC_SPECS_FOR_A_SEED; i++)
        verify_local_spec(1000 + _i * TCC_SPECS_FOR_A_SEED + i, "tcc");
}
END_TEST

// These are full of gathers and reductions, so they try the cuts.
START_TEST(any_spec_on_tcc) {
    char *text = random_spec(_i);
    verify_spec(text, _i, "tcc", "");
    free(text);
}
END_TEST

START_TEST(most_local_specs_are_tiled) {
    enum { SEEDS = 40 };
    int tiled = 0, uncut = 0, sparse = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        char *text = random_tiled_spec(seed);
        sj_program *program = open_on("cpu", text);
        sj_set_option(program, "schedule", "depth=4");
        const char *plan = plan_of(program);
        tiled += strstr(plan, "time tiles: depth=4") != NULL;
        uncut += strstr(plan, "ends a pass") == NULL;
        sparse += strstr(plan, "each point runs in") != NULL;
        sj_close(program);
        free(text);
    }
    ck_assert_int_ge(tiled, SEEDS * 8 / 10);
    ck_assert_int_ge(uncut, SEEDS / 3);
    ck_assert_int_ge(sparse, SEEDS / 4);
}
END_TEST

Suite *random_tiles_suite(void) {
    Suite *suite = suite_create("random_tiles");
    if (is_backend_tested("cpu")) {
        add_seeds(suite, "cpu", local_specs_on_cpu);
        tcase_add_test(add_case(suite, "generator"), most_local_specs_are_tiled);
    }
    if (is_backend_tested("tcc")) {
        add_seeds(suite, "tcc", local_specs_on_tcc);
        add_seeds(suite, "cuts", any_spec_on_tcc);
    }
    return suite;
}
