// How ranks share a program: its decomposition, halos, memory, compiles and devices, and what ends
// them all.
#include <stdlib.h>

#include "gpu_support.h"
#include "mpi_support.h"

#define CUBE(n, ends)                                                                              \
    "axis x = " #n " cells " ends " axis y = " #n " cells " ends " axis z = " #n " cells " ends
#define HEAT " field T boundary T: fill 0 init { T = random(1) } step { T += 0.1 * laplace(T) } "

static sj_program *open_among(int ranks, const char *schedule, const char *spec) {
    sj_program *program = open_on("tcc", spec);
    sj_set_option(program, "schedule", schedule);
    program_assume_ranks(program, ranks);
    return program;
}

static const struct {
    int ranks;
    const char *spec, *words;
} PLANS[] = {
    {2, CUBE(256, "") HEAT, "parts 2x1x1"},
    {4096, CUBE(4096, "") HEAT, "parts 32x32x4"},
    {6, "axis x = 30 cells axis y = 6000 cells" HEAT, "parts 1x6"},
    {4, "axis x = 10 cells" HEAT, "2 or 3 points along x"},
    {16, "axis x = 3 cells axis y = 2 cells" HEAT, "can have points of their own"},
    // A transform's last axis stays whole.
    {8, CUBE(64, "periodic") " field u step { u = ifft(kx * I * fft(u)) }", "parts 8x1x1"},
    // A star needs faces only: 32 x 256 points of 8 bytes for each of 4 neighbours.
    {64, CUBE(256, "") HEAT, "1 array, x -1 +1, y -1 +1, 262144 bytes in 4 messages"},
    {9,
     "axis x = 99 cells periodic axis y = 3000 cells periodic field a, b "
     "step { a, b = a[ix+2, iy-1], b + a }",
     "1 array, y -1 +0, 792 bytes in 1 message"},
    // The record is the largest field, but a step stores little of it.
    {2,
     "axis x = 50 cells axis n = 999 nodes field u over x field record over n "
     "step { u += 1 where in == istep { record = u[7] } }",
     "25 points along x"},
    // The table is the largest field, but a cell may need any of it.
    {2,
     "axis x = 8 cells axis s = 999 nodes field u over x field k over s "
     "step { integrate 1 with method = stiff { ddt(u) = -probe(k, u) } }",
     "4 points along x"},
};

START_TEST(the_plan_follows_from_the_shape) {
    EXPECT_CONTAINS(plan_of(open_among(PLANS[_i].ranks, "depth=0", PLANS[_i].spec)),
                    PLANS[_i].words);
}
END_TEST

START_TEST(time_tiles_get_deep_halos) {
    const char *plan = plan_of(open_among(3, "depth=6", CUBE(96, "") HEAT));
    EXPECT_CONTAINS(plan, "halos for a depth of 6: 1 array, x -6 +6, 884736 bytes in 2 messages");
    EXPECT_CONTAINS(plan, "time tiles: depth=6");
}
END_TEST

static const char *const HUNGRY_SPECS[] = {
    CUBE(1024, "") HEAT, CUBE(1024, "periodic") " field u step { u = ifft(dealias(fft(u * u))) }",
    CUBE(1024, "") " field p, k boundary p: value 0 boundary k: clamp "
                   "step { solve p { k * laplace(p) == 1 } }",
    CUBE(1024, "periodic") " field T step { T = probe(T, x - T, y, z) }"};

START_TEST(memory_falls_with_the_count_of_ranks) {
    ck_assert_double_lt(planned_bytes(open_among(64, "default", HUNGRY_SPECS[_i])),
                        planned_bytes(open_among(4, "default", HUNGRY_SPECS[_i])) / 10);
}
END_TEST

static void verify_on(int ranks, const char *parts, const char *schedule, const char *spec) {
    expect_success(STENJIT_ON_RANKS(ranks, "verify", write_scratch("spec.stencil", spec), "--steps",
                                    "5", "--backend", "tcc", "--parts", parts, "--schedule",
                                    schedule));
}

#define SOURCES                                                                                    \
    " field u boundary u: clamp step { u += 0.1 * laplace(u, 4) + u[ix+1, iy-1] / 8 "              \
    "u += deposit(1 + istep, 6.2, 5.9)   u += deposit(0.5, 11.9, 0.1) }"

START_TEST(a_source_may_lie_on_a_corner_between_ranks) {
    verify_on(4, "2x2", "default", "axis x = 12 cells axis y = 12 cells" SOURCES);
    verify_on(4, "2x2", "depth=3", "axis x = 12 cells axis y = 12 cells" SOURCES);
    verify_on(
        4, "2x2", "depth=3",
        "axis x = 12 cells periodic axis y = 12 cells periodic field u "
        "step { u += u[ix+1, iy-1] / 8 + deposit(1, 6.2, 5.9)   u += deposit(1, 11.9, 0.1) }");
}
END_TEST

START_TEST(a_halo_may_be_wider_than_a_part) {
    const char *spec = "axis x = 7 cells periodic axis y = 5 nodes field u "
                       "boundary u { y.lo: value x y.hi: gradient 1 } init { u = random(1) } "
                       "step { u += 0.01 * laplace(u, 16) + u[ix-9, iy+3] / 4 }";
    verify_on(6, "6x1", "default", spec);
    verify_on(6, "2x3", "depth=2", spec);
}
END_TEST

static double number_from(CommandResult result, const char *key) {
    return json_number(succeeded(result).out, key);
}

// The grids are halved unevenly, and the coarse ones have fewer points than there are ranks.
START_TEST(multigrid_takes_as_many_iterations) {
    const char *path = write_scratch(
        "spec.stencil",
        "axis x = 131 cells periodic axis y = 77 nodes field p, k "
        "boundary p: value 0 boundary k: clamp "
        "init { k = (x - 60)^2 + (y - 30)^2 < 400 ? 1000 : 1 "
        "solve p { sdiff(avg(k, x) * sdiff(p, x), x) + sdiff(avg(k, y) * sdiff(p, y), y) == 1 } } "
        "output count = iterations output least = minval(p)");
    CommandResult lone = STENJIT("run", path, "--backend", "tcc", "--json");
    CommandResult shared =
        STENJIT_ON_RANKS(6, "run", path, "--backend", "tcc", "--json", "--parts", "3x2");
    ck_assert_double_eq(number_from(shared, "count"), number_from(lone, "count"));
    ck_assert_double_eq_tol(number_from(shared, "least"), number_from(lone, "least"), 1e-8);
}
END_TEST

START_TEST(ranks_compile_each_kernel_once) {
    const char *path = write_scratch(
        "spec.stencil",
        CUBE(24, "periodic") " field T "
                             "init { T = x * random(1) } step { T += 0.1 * laplace(T) }");
    use_cold_cache();
    const char *const run[] = {"run", path, "--backend", "cpu", "--steps", "1", "--json", NULL};
    double lone = number_from(run_stenjit(run), "compiled");
    ck_assert_double_gt(lone, 0);
    ck_assert_double_eq(number_from(run_stenjit_on_ranks(4, run), "compiled"), lone);
    ck_assert_double_eq(number_from(run_stenjit_on_ranks(4, run), "compiled"), 0);
}
END_TEST

START_TEST(a_host_may_write_fields_and_make_mistakes_between_runs) {
    expect_success(ON_RANKS(2, build_path("tests/mpi-caller"), _i ? use_double(CUDA) : "tcc"));
}
END_TEST

START_TEST(the_ranks_of_a_node_take_its_gpus_in_turn) {
    const char *path = write_scratch("spec.stencil", CUBE(4, "") HEAT "run 1 steps");
    const char *backend = use_double((Vendor)_i);
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    const char *line =
        "export GPU_DOUBLE_LOG=$2.$OMPI_COMM_WORLD_RANK; \"$0\" run \"$2\" --backend $1 && "
        "! grep ^allocate \"$GPU_DOUBLE_LOG\" | grep -v device=$((OMPI_COMM_WORLD_RANK % 2))$ && "
        "grep -q ^allocate \"$GPU_DOUBLE_LOG\"";
    expect_success(ON_RANKS(3, "sh", "-c", line, build_path("stenjit"), backend, path));
}
END_TEST

START_TEST(a_cell_that_fails_is_named_by_its_place_in_the_whole_grid) {
    const char *path = write_scratch(
        "spec.stencil",
        "axis x = 9 cells axis y = 4 cells field u init { u = ix + iy == 9 && ix >= 7 ? 9 : 0 } "
        "step { integrate 1 with method = stiff { ddt(u) = u^2 } } run 1 steps");
    expect_one_error(STENJIT_ON_RANKS(4, "run", path, "--backend", "tcc", "--parts", "2x2"), 1,
                     "ix = 7, iy = 2");
}
END_TEST

START_TEST(ranks_with_different_programs_are_refused) {
    const char *path = write_scratch("spec.stencil", CUBE(8, "") HEAT "run 1 steps");
    const char *other = write_scratch("other.stencil", CUBE(8, "") HEAT "run 2 steps");
    const char *command = build_path("stenjit");
    expect_one_error(ON_RANKS(1, command, "run", path, ":", "-np", "1", command, "run", other), 1,
                     "different specs");
    expect_one_error(ON_RANKS(1, command, "run", path, "--backend", "cpu", ":", "-np", "1", command,
                              "run", path, "--backend", "tcc"),
                     1, "different back ends");
    expect_one_error(STENJIT_ON_RANKS(2, "run", path, "--parts", "2x2x1"), 1,
                     "into 4, but there are 2");
    expect_one_error(STENJIT_ON_RANKS(2, "run", path, "--parts", "2"), 1, "(x, y, z)");
}
END_TEST

// The run has no end of its own, and no reduction that would bring the ranks together.
START_TEST(a_gpu_that_fails_on_one_rank_ends_them_all) {
    const char *path =
        write_scratch("spec.stencil", "axis x = 4 cells periodic axis y = 4 cells "
                                      "periodic field u step { u = ifft(fft(u)) } run 1e15 steps");
    const char *backend = use_double(CUDA), *command = build_path("stenjit");
    expect_one_error(ON_RANKS(1, command, "run", path, "--backend", backend, ":", "-np", "1", "env",
                              "GPU_DOUBLE_FAULT=fft_call", command, "run", path, "--backend",
                              backend),
                     1, "run a transform");
}
END_TEST

START_TEST(threads_pinned_to_one_core_draw_a_warning) {
    const char *path = write_scratch("spec.stencil", CUBE(8, "") HEAT "run 1 steps");
    const char *pin = "exec taskset -c \"$(taskset -cp $$ | grep -o '[0-9]*$')\" \"$@\"";
    const char *command = build_path("stenjit");
    CommandResult usual =
        ON_RANKS(2, "sh", "-c", pin, "-", command, "run", path, "--backend", "tcc", "--json");
    ck_assert_double_eq(number_from(usual, "threads"), 1);
    ck_assert_str_eq(usual.err, "");
    CommandResult forced = ON_RANKS(2, "sh", "-c", pin, "-", command, "run", path, "--backend",
                                    "tcc", "--threads", "4");
    EXPECT_CONTAINS(forced.err, "pinned a rank's 4 threads to one core");
}
END_TEST

Suite *mpi_sharing_suite(void) {
    Suite *suite = suite_create("mpi_sharing");
    TCase *plans = add_case(suite, "plans");
    tcase_add_loop_test(plans, the_plan_follows_from_the_shape, 0, COUNT_OF(PLANS));
    tcase_add_test(plans, time_tiles_get_deep_halos);
    tcase_add_loop_test(plans, memory_falls_with_the_count_of_ranks, 0, COUNT_OF(HUNGRY_SPECS));
    TCase *runs = add_case(suite, "runs");
    tcase_add_test(runs, a_source_may_lie_on_a_corner_between_ranks);
    tcase_add_test(runs, a_halo_may_be_wider_than_a_part);
    tcase_add_test(runs, multigrid_takes_as_many_iterations);
    tcase_add_test(runs, ranks_compile_each_kernel_once);
    tcase_add_test(runs, threads_pinned_to_one_core_draw_a_warning);
    add_on_each_vendor(runs, the_ranks_of_a_node_take_its_gpus_in_turn);
    tcase_add_loop_test(runs, a_host_may_write_fields_and_make_mistakes_between_runs, 0, 2);
    TCase *failures = add_case(suite, "failures");
    tcase_add_test(failures, a_cell_that_fails_is_named_by_its_place_in_the_whole_grid);
    tcase_add_test(failures, ranks_with_different_programs_are_refused);
    tcase_add_test(failures, a_gpu_that_fails_on_one_rank_ends_them_all);
    return suite;
}
