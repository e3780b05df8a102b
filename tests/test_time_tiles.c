// Time tiles on the CPU: what joins a pass, what the model chooses, and what `check` says of it.

#include "api_support.h"

#define SMALL_TILES "depth=6,time-tile=8x3x2,x-grain=1"

#define WAVES                                                                                      \
    "axis x = 37 nodes  axis z = 45 nodes periodic\n"                                              \
    "field p, old  boundary p: gradient 0\n"                                                       \
    "axis sample = 40 nodes  axis r = 9 nodes from 1 to 35\n"                                      \
    "field record over sample, r  field trace over sample  field amount, rx over r\n"              \
    "field inflow over z  scalar size = 0\n"                                                       \
    "init { p = random(1)  rx = 36 * random(2) }\n"                                                \
    "proc advance { p, old = 2 * p - old + 0.2 * laplace(p, 4) + inflow / 8, p   t += 1 }\n"

typedef struct {
    const char *spec;
    const char *says; // `check`, of the step
    bool is_cut;
} Case;

static const Case CASES[] = {
    {WAVES "step { advance()  where isample == istep { record = probe(p, r, 44.5) } }",
     "each point runs in", false},
    {WAVES "step { advance()  where isample == istep { record = probe(p, rx, r + t) } }",
     "each point runs in", false},
    {WAVES "step { advance()  where isample == istep { trace = probe(p, 3.5, 7) - p[2, 9] } }",
     "each point runs in", false},
    {WAVES "step { advance()  p += deposit(t, 2 * t + 0.25, 44.5) }", "time tiles: depth=6", false},
    {WAVES "step { advance()  inflow = z * t }", "runs ahead of the time tiles", false},
    {WAVES "step { amount = r * t  advance()  p += deposit(amount, 4 * ir + 0.5, 3.25) }",
     "each point runs in", false},
    {WAVES "step { repeat 5 { advance() }  size += maxval(p) }", "reduces the grid", true},
    {WAVES "step { advance()  advance() }  run until sum(p) > 1e9", "run line's test", true},
    {WAVES "step { advance()  advance()  p = p[(istep + ix) % nx, iz] }", "is read far from", true},
    {WAVES "step { advance()  advance()  rx = (rx + abs(probe(p, rx, 3))) % 36 }",
     "rx is read far from", true},
};

static sj_program *open_with(const char *backend, const char *schedule, int threads,
                             const char *spec) {
    sj_program *program = open_on(backend, spec);
    force_threads(program, threads);
    ASSERT_OK(program, sj_set_option(program, "schedule", schedule));
    return program;
}

static void assert_as_reference(sj_program *program, const char *spec, int64_t steps) {
    sj_program *reference = open_on("reference", spec);
    ck_assert_int_eq(sj_run(program, steps), sj_run(reference, steps));
    sj_clear_error(program);
    sj_clear_error(reference);
    assert_same_state(program, reference);
    sj_close(reference);
}

START_TEST(sources_and_receivers_join_a_pass) {
    const Case *each = &CASES[_i];
    sj_program *program = open_with("cpu", SMALL_TILES, 3, each->spec);
    const char *plan = plan_of(program);
    EXPECT_CONTAINS(plan, each->says);
    ck_assert_msg((strstr(plan, "ends a pass") != NULL) == each->is_cut, "%s", plan);
    assert_as_reference(program, each->spec, 17);
    sj_close(program);
}
END_TEST

START_TEST(sources_that_meet_add_up_as_they_do_untiled) {
    const char *spec = WAVES "step { advance()  p += deposit(r * t, 7 + rx / 20, 43.5 + r / 30) }";
    sj_program *tiled = open_with("cpu", SMALL_TILES, 4, spec);
    sj_program *untiled = open_with("cpu", "depth=0", 1, spec);
    ASSERT_OK(tiled, sj_run(tiled, 15));
    ASSERT_OK(untiled, sj_run(untiled, 15));
    assert_same_state(tiled, untiled);
    sj_close(tiled);
    sj_close(untiled);
}
END_TEST

static const char *const ENDINGS[] = {WAVES "step { advance() }  run to 8.5",
                                      WAVES "step { advance() }  run until t > 8",
                                      WAVES "step { advance() }  run until maxval(p) * t > 30",
                                      WAVES "step { advance()  assert t < 9 }  run 20 steps"};

START_TEST(a_run_that_ends_inside_a_pass_leaves_every_step_made) {
    sj_program *program = open_with("cpu", SMALL_TILES, 2, ENDINGS[_i]);
    assert_as_reference(program, ENDINGS[_i], SJ_TO_END);
    ck_assert_double_gt(number_named(program, "t"), 2);
    sj_close(program);
}
END_TEST

START_TEST(receivers_that_the_host_moves_are_found_again) {
    const char *spec =
        WAVES "step { advance()  where isample == istep { record = probe(p, rx, 3) } }";
    sj_program *programs[] = {open_with("cpu", SMALL_TILES, 2, spec), open_on("reference", spec)};
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(programs[i], sj_run(programs[i], 7));
        write_values(programs[i], "rx", (const double[]){35, 0.5, 30, 2, 25, 4, 20, 6, 15});
        ASSERT_OK(programs[i], sj_run(programs[i], 7));
    }
    assert_same_state(programs[0], programs[1]);
    sj_close(programs[0]);
    sj_close(programs[1]);
}
END_TEST

START_TEST(a_proc_is_tiled_on_bound_arrays) {
    enum { NX = 29, NY = 21, PITCH = 31 };
    const char *spec = "axis x = 29 cells periodic  axis y = 21 cells  field u  boundary u: clamp\n"
                       "proc smooth { repeat 7 { u += laplace(u) / 8 } }";
    static double arrays[2][NY * PITCH];
    for (int i = 0; i < 2; i++) {
        sj_program *program = open_with(i ? "reference" : "cpu", SMALL_TILES, 3, spec);
        for (int j = 0; j < NY * PITCH; j++)
            arrays[i][j] = j * j % 17;
        sj_bind(program, "u", arrays[i], SJ_F64, SJ_HOST, 2, SIZES(NX, NY), SIZES(1, PITCH));
        ASSERT_OK(program, sj_call(program, "smooth"));
        EXPECT_CONTAINS(plan_of(program), i ? "no kernels" : "time tiles: depth=6");
        sj_close(program);
    }
    ck_assert_mem_eq(arrays[0], arrays[1], sizeof arrays[0]);
}
END_TEST

#define HEAT(size) "axis x = " size " cells  axis y = " size " cells  field T  boundary T: fill 0\n"

typedef struct {
    const char *spec, *schedule;
    int threads;
    const char *says;
} Choice;

static const Choice CHOICES[] = {
    {HEAT("16384") "step { T += 0.1 * laplace(T) }", "default", 2, "  time tiles: depth="},
    {HEAT("16384") "step { T += 0.1 * laplace(T) }", "default", 64, "  time tiles: depth="},
    {HEAT("16384") "step { T += 0.1 * laplace(T) }", "depth=0", 2, "the schedule turns them off"},
    {HEAT("16384") "step { T += 0.1 * laplace(T) }", "naive", 2, "the schedule turns them off"},
    {HEAT("32") "step { T += 0.1 * laplace(T) }", "default", 2, "stays in the level 2 cache"},
    {HEAT("16384") "step { T += laplace(T) / sum(T) }", "default", 2, "no two launches"},
    {HEAT("64") "step { T += 0.1 * laplace(T) }", "time-tile=0x5,depth=7", 2,
     "depth=7,time-tile=0x5"},
};

START_TEST(check_says_what_was_chosen_and_why) {
    const Choice *choice = &CHOICES[_i];
    sj_program *program = open_with("cpu", choice->schedule, choice->threads, choice->spec);
    EXPECT_CONTAINS(plan_of(program), choice->says);
    sj_close(program);
}
END_TEST

START_TEST(tiles_take_no_further_array) {
    sj_program *tiled = open_with("cpu", SMALL_TILES, 2, CASES[0].spec);
    sj_program *untiled = open_with("cpu", "depth=0", 2, CASES[0].spec);
    ck_assert_str_eq(strstr(plan_of(tiled), "memory for a run"),
                     strstr(plan_of(untiled), "memory for a run"));
    sj_close(tiled);
    sj_close(untiled);
}
END_TEST

START_TEST(bad_values_are_refused) {
    sj_program *program = open_on("cpu", CASES[0].spec);
    ASSERT_REFUSED(program, sj_set_option(program, "schedule", "depth=257"), "from 0 to 256");
    ASSERT_REFUSED(program, sj_set_option(program, "schedule", "time-tile=8x"), "1024x8");
    ASSERT_REFUSED(program, sj_set_option(program, "schedule", "time-tile=-1"), "1024x8");
    ASSERT_REFUSED(program, sj_set_option(program, "schedule", "time-tile=1x2x3x4"),
                   "one to three");
    ASSERT_OK(program, sj_set_option(program, "schedule", "time-tile=0x16, depth=3"));
    ck_assert_str_eq(facts_of(program).schedule, "depth=3,time-tile=0x16");
    sj_close(program);
}
END_TEST

Suite *time_tiles_suite(void) {
    Suite *suite = suite_create("time_tiles");
    TCase *tests = add_case(suite, "time_tiles");
    tcase_add_loop_test(tests, sources_and_receivers_join_a_pass, 0, COUNT_OF(CASES));
    tcase_add_test(tests, sources_that_meet_add_up_as_they_do_untiled);
    tcase_add_loop_test(tests, a_run_that_ends_inside_a_pass_leaves_every_step_made, 0,
                        COUNT_OF(ENDINGS));
    tcase_add_test(tests, receivers_that_the_host_moves_are_found_again);
    tcase_add_test(tests, a_proc_is_tiled_on_bound_arrays);
    tcase_add_loop_test(tests, check_says_what_was_chosen_and_why, 0, COUNT_OF(CHOICES));
    tcase_add_test(tests, tiles_take_no_further_array);
    tcase_add_test(tests, bad_values_are_refused);
    return suite;
}
