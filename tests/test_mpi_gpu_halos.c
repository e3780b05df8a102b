// Halos on the double of the GPU drivers, with an MPI that takes device memory and with one that
// does not.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command_support.h"
#include "gpu_support.h"
#include "mpi_support.h"

static const char PLANE[] = "axis x = 11 cells periodic\naxis y = 9 cells periodic\nfield u\n"
                            "init { u = ix * ix + 0.1 * iy }\n"
                            "step { u += 0.1 * laplace(u) + 0.01 * u[ix + 1, iy + 1] }\n"
                            "run 5 steps\n";

// `claim` is the GPU that the shim takes the memory of, or NULL for no shim.
static CommandResult run_on_gpus(const char *backend, const char *claim, const char *mode) {
    char line[512];
    snprintf(line, sizeof line,
             "MPI_SHIM_LOG=messages MPI_SHIM_GPU=%s LD_PRELOAD=%s exec \"$0\" run plane.stencil "
             "--backend %s --gpu-halos %s --parts 2x2 --json --save u=many.npy",
             claim ? claim : "", claim ? build_path("tests/mpi_shim.so") : "", backend, mode);
    write_scratch("messages", "");
    unlink("many.npy");
    return shell_on_ranks(4, line);
}

static void expect_halos(CommandResult result, const char *mode, bool passes_device_memory) {
    char member[64];
    snprintf(member, sizeof member, "\"halo_mode\": \"%s\"", mode);
    EXPECT_CONTAINS(succeeded(result).out, member);
    expect_success(RUN_PROGRAM("cmp", "one.npy", "many.npy"));
    char *messages = read_whole_file("messages", NULL);
    ck_assert_int_eq(count_of(messages, "send device") > 0, passes_device_memory);
    ck_assert_int_eq(count_of(messages, "receive device") > 0, passes_device_memory);
    free(messages);
}

START_TEST(gpu_halos_are_direct_only_where_mpi_takes_them) {
    const char *backend = use_double(_i);
    write_scratch("plane.stencil", PLANE);
    expect_success(STENJIT("run", "plane.stencil", QUICKLY, "--save", "u=one.npy"));
    expect_halos(run_on_gpus(backend, backend, "auto"), "direct", true);
    expect_halos(run_on_gpus(backend, backend, "staged"), "staged", false);
    expect_halos(run_on_gpus(backend, NULL, "auto"), "staged", false);
}
END_TEST

START_TEST(forcing_direct_halos_on_a_plain_mpi_is_reported) {
    write_scratch("plane.stencil", PLANE);
    CommandResult result = run_on_gpus(use_double(CUDA), "hip", "direct");
    ck_assert_int_eq(count_of(result.err, "warning: gpu-halos is direct, but this MPI"), 1);
}
END_TEST

START_TEST(doctor_says_whether_mpi_is_gpu_aware) {
    if (!has_mpi())
        return;
    use_shim();
    expect_json(expect_shell_status(0, "\"$0\" doctor --json").out,
                "assert j['mpi']['works'] and 'Open MPI v' in j['mpi']['detail']\n"
                "assert 'not GPU-aware' in j['mpi']['detail']");
    EXPECT_CONTAINS(expect_shell_status(0, "MPI_SHIM_GPU=hip LD_PRELOAD=$SHIM \"$0\" doctor").out,
                    "GPU-aware for hip");
}
END_TEST

Suite *mpi_gpu_halos_suite(void) {
    TCase *tests = command_case_create("mpi_gpu_halos");
    add_on_each_vendor(tests, gpu_halos_are_direct_only_where_mpi_takes_them);
    tcase_add_test(tests, forcing_direct_halos_on_a_plain_mpi_is_reported);
    tcase_add_test(tests, doctor_says_whether_mpi_is_gpu_aware);
    Suite *suite = suite_create("mpi_gpu_halos");
    suite_add_tcase(suite, tests);
    return suite;
}
