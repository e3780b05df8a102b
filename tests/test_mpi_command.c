// The command under a launcher, libstenjit_mpi, and its examples.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command_support.h"
#include "gpu_support.h"
#include "mpi_support.h"

// It has uneven parts, corners, components, a staggered field, and a field that ranks hold copies
// of. No output depends on the order of a sum.
static const char CUBE[] = "const n = 7, m = 5\n"
                           "axis x = n cells periodic\n"
                           "axis y = 6 cells periodic\n"
                           "axis z = m cells\n"
                           "field u, f[2]\n"
                           "field lid over x, y\n"
                           "field flux staggered z\n"
                           "field mask: u8\n"
                           "field wave: complex\n"
                           "boundary u: gradient 0\n"
                           "init {\n"
                           "  u = ix + 0.3 * iy * iz\n"
                           "  lid = 10 * ix + iy\n"
                           "  mask = ix + iz\n"
                           "}\n"
                           "step {\n"
                           "  u = 0.5 * u + 0.25 * (u[ix + 1, iy - 1] + u[iz + 1]) + lid\n"
                           "  f[0] += u;  f[1] -= u * u\n"
                           "  flux += ix + iy * iz\n"
                           "  wave += u\n"
                           "}\n"
                           "output top = maxval(u)\n"
                           "output twice = 2 * u\n"
                           "run 3 steps\n";

static const char *command(void) {
    return build_path("stenjit");
}

static void expect_same_file(const char *a, const char *b) {
    succeeded(RUN_PROGRAM("cmp", a, b));
}

static void expect_no_drafts(void) {
    glob_t drafts;
    ck_assert_int_eq(glob(".stenjit-*", 0, NULL, &drafts), GLOB_NOMATCH);
}

// Each of the ranks runs a line of shell, in which "$0" is the command and $R its number.
static CommandResult shell_on_ranks(int ranks, const char *line) {
    char whole[2048];
    snprintf(whole, sizeof whole, "R=$OMPI_COMM_WORLD_RANK; %s", line);
    return ON_RANKS(ranks, "sh", "-c", whole, command());
}

static void use_shim(void) {
    setenv("SHIM", build_path("tests/mpi_shim.so"), 1);
}

START_TEST(ranks_print_and_log_what_one_process_does) {
    CommandResult one = STENJIT("run", RAMP, QUICKLY, "--every", "4", "--log", "one.csv");
    CommandResult many =
        succeeded(STENJIT_ON_RANKS(3, "run", RAMP, QUICKLY, "--every", "4", "--log", "many.csv"));
    EXPECT_CONTAINS(many.out, "total = 312\n");
    ck_assert_str_eq(many.out, one.out);
    ck_assert_str_eq(many.err, "");
    expect_same_file("one.csv", "many.csv");
}
END_TEST

START_TEST(json_describes_the_ranks) {
    expect_json(
        succeeded(STENJIT_ON_RANKS(2, "run", RAMP, QUICKLY, "--json", "--parts", "1x2")).out,
        "assert (j['ranks'], j['parts'], j['halo_mode']) == (2, '1x2', 'host')\n"
        "assert j['outputs']['total'] == 312 and j['settings']['w'] == [[1, 2], [3, 4]]");
    expect_json(succeeded(STENJIT_ON_RANKS(1, "run", RAMP, QUICKLY, "--json")).out,
                "assert j['ranks'] == 1 and 'parts' not in j and 'halo_mode' not in j");
}
END_TEST

START_TEST(the_other_commands_print_once) {
    static const char *const LINES[][2] = {
        {"--help", "Usage:"},
        {"cache path", "/cache\n"},
        {"check " RAMP " --json", "\"plan\""},
        {"emit " RAMP " --json", "\"source\""},
        {"compile " RAMP " --backend tcc", "built "},
        {"doctor", "not GPU-aware"},
    };
    char line[256];
    snprintf(line, sizeof line, "exec \"$0\" %s", LINES[_i][0]);
    CommandResult result = succeeded(shell_on_ranks(2, line));
    ck_assert_msg(count_of(result.out, LINES[_i][1]) == 1, "%s printed:\n%s", line, result.out);
}
END_TEST

START_TEST(bench_says_where_the_time_went) {
    write_scratch("cube.stencil", CUBE);
    CommandResult result = succeeded(STENJIT_ON_RANKS(4, "bench", "cube.stencil", QUICKLY, "--json",
                                                      "--parts", "2x1x2", "--steps", "20"));
    expect_json(
        result.out,
        "times = j['mean_rank_seconds']\n"
        "assert min(times[key] for key in ('compute', 'exchange', 'wait')) > 0\n"
        "assert sum(times.values()) <= j['seconds']['run'] + 1e-8\n"
        "assert [halo['axis'] for halo in j['halos']] == ['x', 'z']\n"
        "for halo in j['halos']:\n"
        "    assert halo['mode'] == 'host' and halo['depth'] >= 1 and halo['bytes'] > 0\n"
        "    assert np.isclose(halo['gb_per_second'] * halo['seconds'] * 1e9, halo['bytes'])\n"
        "assert j['copy_gb_per_second'] > 0");
    result = succeeded(STENJIT_ON_RANKS(2, "bench", "cube.stencil", QUICKLY, "--parts", "2x1x1"));
    EXPECT_CONTAINS(result.out, "\nranks      2, as 2x1x1\nmean rank  ");
    EXPECT_CONTAINS(result.out, " GB/s across x, host: ");
}
END_TEST

START_TEST(verify_compares_each_part) {
    write_scratch("cube.stencil", CUBE);
    CommandResult result =
        succeeded(STENJIT_ON_RANKS(4, "verify", "cube.stencil", QUICKLY, "--parts", "1x2x2"));
    ck_assert_str_eq(result.out,
                     "tcc agrees with the reference bit for bit, after init and 3 steps\n");
}
END_TEST

// Rank 1 alone loads other values, so its reference differs, and the program only in its own part.
START_TEST(verify_names_the_first_difference_in_any_part) {
    write_scratch("shift.stencil", "axis x = 8 cells periodic\naxis y = 3 cells\nfield u\n"
                                   "step { u = u[ix - 1] }\n");
    run_numpy("u = np.zeros((8, 3)); np.save('u0.npy', u)\n"
              "u[3, 1:] = 5; np.save('u1.npy', u)");
    CommandResult result = shell_on_ranks(
        2, "exec \"$0\" verify shift.stencil --backend tcc --parts 2x1 --load u=u$R.npy");
    expect_one_error(result, 1,
                     "after step 1, the field 'u' differs at [4, 1]: tcc gives 0, and the "
                     "reference 5");
}
END_TEST

#define SAVES(tag)                                                                                 \
    "--save", "u=u" tag ".npy", "--save", "f=f" tag ".npy", "--save", "lid=lid" tag ".npy",        \
        "--save", "flux=flux" tag ".npy", "--save", "mask=mask" tag ".npy", "--save",              \
        "wave=wave" tag ".npy", "--save", "twice=twice" tag ".npy"

static void expect_same_saves(void) {
    expect_shell_status(0, "for f in u f lid flux mask wave twice; do "
                           "cmp $f-one.npy $f-many.npy || exit; done");
    expect_no_drafts();
}

// The second has parts of several pieces, and the third a rank with more pieces than another.
START_TEST(a_save_has_the_bytes_of_one_process) {
    static const struct {
        int ranks;
        const char *parts, *n, *m;
    } CASES[] = {
        {6, "3x1x2", "n=7", "m=5"}, {4, "1x2x2", "n=301", "m=170"}, {2, "2x1x1", "n=3", "m=12000"}};
    write_scratch("cube.stencil", CUBE);
    succeeded(STENJIT("run", "cube.stencil", QUICKLY, "--set", CASES[_i].n, "--set", CASES[_i].m,
                      SAVES("-one")));
    succeeded(STENJIT_ON_RANKS(CASES[_i].ranks, "run", "cube.stencil", QUICKLY, "--set",
                               CASES[_i].n, "--set", CASES[_i].m, "--parts", CASES[_i].parts,
                               SAVES("-many")));
    expect_same_saves();
}
END_TEST

// The second time is with ROMIO, where the writes are collective.
START_TEST(a_table_a_spectrum_and_an_empty_part_are_saved) {
    setenv("OMPI_MCA_io", _i ? "^ompio" : "ompio", 1);
    setenv("MPI_SHIM_LOG", "calls", 1);
    use_shim();
    write_scratch("odd.stencil", "const w = [[1, 2], [3, 4]]\n"
                                 "axis x = 4 cells periodic\naxis y = 4 cells periodic\n"
                                 "field u\nspectrum s\n"
                                 "init { u = ix + 4 * iy }\n");
    run_numpy("np.save('in.npy', np.arange(12).reshape(4, 3) * (1 + 2j))");
    succeeded(shell_on_ranks(4, "LD_PRELOAD=$SHIM exec \"$0\" run odd.stencil --backend tcc "
                                "--parts 1x4 --load s=in.npy --save s=s.npy --save w=w.npy "
                                "--save u=/dev/null"));
    EXPECT_CONTAINS(read_whole_file("calls", NULL), _i ? "write together" : "write alone");
    run_numpy("assert (np.load('s.npy') == np.load('in.npy')).all()\n"
              "assert np.load('w.npy').tolist() == [[1, 2], [3, 4]]");
}
END_TEST

START_TEST(a_folder_may_have_a_long_name_and_a_colon) {
    succeeded(shell_on_ranks(2, "d=$(printf %0250d 0)/a:b; mkdir -p $d; "
                                "exec \"$0\" run " RAMP " --backend tcc --save u=$d/u.npy"));
    succeeded(STENJIT("run", RAMP, QUICKLY, "--save", "u=u.npy"));
    expect_shell_status(0, "cmp u.npy 0*/a:b/u.npy && [ $(ls -A 0*/a:b) = u.npy ]");
}
END_TEST

START_TEST(each_rank_loads_its_part_of_any_layout) {
    write_scratch("cube.stencil", CUBE);
    run_numpy("def counting(*shape): return np.arange(np.prod(shape)).reshape(shape)\n"
              "np.save('u.npy', np.asfortranarray(counting(301, 6, 170)).astype('>f4'))\n"
              "np.save('f.npy', np.asfortranarray(counting(2, 301, 6, 170)).astype('i4'))\n"
              "np.save('lid.npy', counting(301, 6).astype('>u2'))\n"
              "np.save('flux.npy', counting(301, 6, 171).astype(np.longdouble))\n"
              "np.save('mask.npy', counting(301, 6, 170) % 3 == 0)\n"
              "np.save('wave.npy', (counting(301, 6, 170) * (1 - 1j)).astype('c8'))");
    succeeded(STENJIT_ON_RANKS(4, "run", "cube.stencil", QUICKLY, "--set", "n=301", "--set",
                               "m=170", "--parts", "2x1x2", "--steps", "0", "--load=u=u.npy",
                               "--load=f=f.npy", "--load=lid=lid.npy", "--load=flux=flux.npy",
                               "--load=mask=mask.npy", "--load=wave=wave.npy", SAVES("-many")));
    run_numpy("for name in 'u f lid flux mask wave'.split():\n"
              "    assert (np.load(name + '-many.npy') == np.load(name + '.npy')).all(), name");
}
END_TEST

// Two ranks hold each point of the field.
START_TEST(odd_values_are_counted_once_over_the_ranks) {
    write_scratch("odd.stencil", "axis x = 8 cells\naxis y = 8 cells\nfield u\n"
                                 "field small over x: u8\nfield line over x\n"
                                 "init { line = 1 / (ix % 3) }\n");
    run_numpy("np.save('small.npy', [300, 1, 2, 3, 4, 5, 6, -1])");
    CommandResult result = STENJIT_ON_RANKS(4, "run", "odd.stencil", QUICKLY, "--parts", "2x2",
                                            "--load", "small=small.npy", "--save", "line=line.npy");
    expect_one_error(result, 3, "is not finite at 3 of its points");
    ck_assert_int_eq(count_of(result.err, "cannot hold 2 of the values"), 1);
}
END_TEST

// The largest peak of the launcher and its ranks, in KiB.
static long peak_memory(const char *flags) {
    char line[512];
    snprintf(line, sizeof line,
             "exec python3 -c 'import os, resource, sys\n"
             "assert os.system(sys.argv[1]) == 0\n"
             "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "
             "\"$0 run large.stencil --backend tcc --parts 1x2 %s\"",
             flags);
    char *rest = succeeded(shell_on_ranks(2, line)).out;
    long first = strtol(rest, &rest, 10);
    long second = strtol(rest, NULL, 10);
    return first > second ? first : second;
}

START_TEST(files_take_much_less_memory_than_a_part) {
    enum { PART_KIB = 4096 * 2048 * 8 / 1024 };
    write_scratch("large.stencil",
                  "axis x = 4096 cells\naxis y = 4096 cells\nfield u\ninit { u = 1 }\n");
    long plain = peak_memory("");
    ck_assert_int_gt(plain, PART_KIB);
    ck_assert_int_lt(plain, 2 * PART_KIB);
    ck_assert_int_lt(peak_memory("--save u=u.npy") - plain, PART_KIB / 2);
    ck_assert_int_lt(peak_memory("--load u=u.npy") - plain, PART_KIB / 8);
}
END_TEST

// Each is run by three ranks, in folders of which that of rank 1 is empty.
static const struct {
    const char *line;
    int status;
    const char *message;
} FAILURES[] = {
    {"exec \"$0\" run " RAMP " --stepz 3", 2, "unknown flag '--stepz'"},
    {"exec \"$0\" run " RAMP " --steps $(($R == 2 ? -1 : 1))", 2, "\n(on rank 2 of 3)"},
    {"exec \"$0\" run " RAMP " --steps $R", 2, "different commands or flags"},
    {"exec \"$0\" run " RAMP " --set nothing=1", 2, "'nothing'"},
    {"exec \"$0\" run " RAMP " --parts 2x2", 0, "parts"},
    {"exec \"$0\" run " RAMP " --backend reference", 0, "reference"},
    {"[ $R = 1 ] && cd empty; exec \"$0\" run " RAMP, 1, "\n(on rank 1 of 3)"},
    {"[ $R = 1 ] && cd empty; exec \"$0\" run \"$SPEC\" --backend tcc --load u=u.npy", 1,
     "cannot load 'u.npy'"},
    {"exec \"$0\" run " RAMP " --backend tcc --log /dev/full", 1, "cannot write '/dev/full'"},
    {"exec \"$0\" run " RAMP " --backend tcc --every 1 >/dev/full", 1, "standard output"},
    {"exec \"$0\" run " RAMP " --save u=missing/u.npy", 1, "its folder does not exist"},
    {"exec \"$0\" run " RAMP " --save u=/dev/zero", 1, "cannot share a device"},
    {"exec \"$0\" run assert.stencil --backend tcc", 1, "assert.stencil:4:"},
    {"[ $R = 1 ] && ulimit -d 400000; exec \"$0\" run " RAMP " --backend tcc --set n=60000000", 1,
     "memory"},
};

START_TEST(a_failure_ends_every_rank_with_one_message) {
    write_scratch("assert.stencil", "axis x = 9 cells\nfield u\ninit { u = ix }\n"
                                    "step { u += 1;  assert maxval(u) < 10 }\nrun 5 steps\n");
    ck_assert_int_eq(mkdir("empty", 0700), 0);
    succeeded(STENJIT("run", RAMP, QUICKLY, "--save", "u=u.npy"));
    setenv("SPEC", scratch_path(RAMP), 1);
    CommandResult result = shell_on_ranks(3, FAILURES[_i].line);
    ck_assert_int_ne(result.status, 0);
    ck_assert_msg(count_of(result.err, ": error: ") == 1, "%s", result.err);
    EXPECT_CONTAINS(result.err, FAILURES[_i].message);
    if (FAILURES[_i].status)
        ck_assert_int_eq(result.status, FAILURES[_i].status);
    ck_assert_str_eq(result.out, "");
}
END_TEST

START_TEST(a_save_that_fails_on_one_rank_loses_nothing) {
    static const char *const LINES[] = {
        "[ $R = 1 ] && export MPI_SHIM_FULL_DISK=1; LD_PRELOAD=$SHIM exec \"$0\" run " RAMP
        " --backend tcc --save u=u.npy",
        "MPI_SHIM_FULL_DISK=1 OMPI_MCA_io=^ompio LD_PRELOAD=$SHIM exec \"$0\" run " RAMP
        " --backend tcc --save u=u.npy",
        "[ $R = 1 ] && ulimit -f 20000; exec \"$0\" run " RAMP " --backend tcc --steps 0 "
        "--set n=1000000 --save u=u.npy",
    };
    use_shim();
    write_scratch("u.npy", "precious");
    CommandResult result = shell_on_ranks(3, LINES[_i]);
    expect_one_error(result, 1, "cannot write 'u.npy'");
    EXPECT_CONTAINS(result.out, "total = ");
    expect_file("u.npy", "precious");
    expect_no_drafts();
}
END_TEST

START_TEST(ranks_that_leave_unnoticed_end_the_job) {
    setenv("LD_LIBRARY_PATH", build_path(""), 1);
    expect_one_error(ON_RANKS(3, build_path("tests/mpi-host"), "desertion"), 1,
                     "out of memory\n(on rank 1 of 3)");
}
END_TEST

START_TEST(a_build_without_mpi_says_so_once) {
    expect_shell_status(0, "cp \"$0\" stenjit");
    CommandResult result = ON_RANKS(3, "./stenjit", "run", RAMP);
    expect_one_error(result, 1, "no MPI support");
    ck_assert_str_eq(result.out, "");
    setenv("LD_LIBRARY_PATH", build_path(""), 1);
    result = succeeded(ON_RANKS(2, "./stenjit", "run", RAMP, QUICKLY));
    ck_assert_str_eq(result.out, "total = 312\n");
}
END_TEST

START_TEST(another_mpis_launcher_is_refused) {
    CommandResult result = expect_shell_status(
        1, "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self "
           "PMI_RANK=0 PMI_SIZE=2 \"$0\" run " RAMP);
    expect_one_error(result, 1, "sees only one");
    ck_assert_str_eq(result.out, "");
}
END_TEST

START_TEST(a_switch_runs_independent_copies) {
    setenv("STENJIT_MPI", "0", 1);
    CommandResult result =
        succeeded(shell_on_ranks(2, "exec \"$0\" run " RAMP " --backend tcc --set rate=$R"));
    EXPECT_CONTAINS(result.out, "total = 192\n");
    EXPECT_CONTAINS(result.out, "total = 312\n");
}
END_TEST

START_TEST(doctor_says_whether_mpi_is_gpu_aware) {
    use_shim();
    expect_json(expect_shell_status(0, "\"$0\" doctor --json").out,
                "assert j['mpi']['works'] and 'Open MPI v' in j['mpi']['detail']\n"
                "assert 'not GPU-aware' in j['mpi']['detail']");
    EXPECT_CONTAINS(expect_shell_status(0, "MPI_SHIM_GPU=hip LD_PRELOAD=$SHIM \"$0\" doctor").out,
                    "GPU-aware for hip");
}
END_TEST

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
    expect_same_file("one.npy", "many.npy");
    char *messages = read_whole_file("messages", NULL);
    ck_assert_int_eq(count_of(messages, "send device") > 0, passes_device_memory);
    ck_assert_int_eq(count_of(messages, "receive device") > 0, passes_device_memory);
    free(messages);
}

START_TEST(gpu_halos_are_direct_only_where_mpi_takes_them) {
    const char *backend = use_double(_i);
    write_scratch("plane.stencil", PLANE);
    succeeded(STENJIT("run", "plane.stencil", QUICKLY, "--save", "u=one.npy"));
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

START_TEST(the_table_of_calls_does_what_it_says) {
    succeeded(ON_RANKS(3, build_path("tests/mpi-host"), "table"));
}
END_TEST

START_TEST(misuse_of_the_api_is_an_error_in_the_handle) {
    succeeded(ON_RANKS(2, build_path("tests/mpi-host"), "misuse"));
}
END_TEST

START_TEST(the_examples_match_their_exact_solutions) {
    const char *example =
        build_path(_i % 2 ? "examples/mpi/own_boxes" : "examples/mpi/chosen_parts");
    CommandResult result = succeeded(ON_RANKS(_i / 2 ? 1 : 6, example));
    ck_assert_int_eq(count_of(result.out, " steps: "), 1);
    ck_assert_str_eq(result.err, "");
}
END_TEST

// A copy of the command has no library beside it, so it refuses exactly what it takes for a launch.
START_TEST(a_launcher_is_told_from_its_variables) {
    static const struct {
        const char *variables;
        bool is_launch;
    } CASES[] = {
        {"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2", true},
        {"MV2_COMM_WORLD_RANK=0 MV2_COMM_WORLD_SIZE=2", true},
        {"PMI_RANK=0 PMI_SIZE=2", true},
        {"PMIX_RANK=0", true},
        {"SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4", true},
        {"SLURM_PROCID=0 SLURM_NTASKS=4", false},
        {"SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0", false},
        {"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4",
         false},
        {"PMI_RANK=0 PMI_SIZE=2 STENJIT_MPI=0", false},
    };
    expect_shell_status(0, "cp \"$0\" stenjit");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char line[256];
        snprintf(line, sizeof line, "%s ./stenjit --version", CASES[i].variables);
        expect_shell_status(CASES[i].is_launch, line);
    }
    EXPECT_CONTAINS(expect_shell_status(0, "./stenjit doctor").out, "install libopenmpi-dev");
}
END_TEST

START_TEST(a_run_outside_a_launcher_loads_no_mpi) {
    CommandResult result = expect_shell_status(0, "LD_DEBUG=files \"$0\" run " RAMP);
    EXPECT_CONTAINS(result.err, "file=libc.so");
    ck_assert(!strstr(result.err, "libmpi") && !strstr(result.err, "libstenjit_mpi"));
}
END_TEST

START_TEST(check_plans_for_any_number_of_ranks) {
    write_scratch("plane.stencil", PLANE);
    CommandResult result = EXPECT_STATUS(0, "check", "plane.stencil", "--set", "nx=6400", "--set",
                                         "ny=6400", "--ranks", "4096");
    EXPECT_CONTAINS(result.out, "4096 ranks");
    EXPECT_ERROR(2, "from 1 to", "check", RAMP, "--ranks", "0");
    EXPECT_ERROR(2, "from 1 to", "check", RAMP, "--ranks", "2147483648");
    EXPECT_ERROR(2, "does not go with 'run'", "run", RAMP, "--ranks", "2");
}
END_TEST

static TCase *add_command_case(Suite *suite, const char *name) {
    TCase *tests = command_case_create(name);
    suite_add_tcase(suite, tests);
    return tests;
}

static void add_launched_cases(Suite *suite) {
    TCase *tests = add_command_case(suite, "commands");
    tcase_add_test(tests, ranks_print_and_log_what_one_process_does);
    tcase_add_test(tests, json_describes_the_ranks);
    tcase_add_loop_test(tests, the_other_commands_print_once, 0, 6);
    tcase_add_test(tests, bench_says_where_the_time_went);
    tcase_add_test(tests, verify_compares_each_part);
    tcase_add_test(tests, verify_names_the_first_difference_in_any_part);
    tcase_add_test(tests, doctor_says_whether_mpi_is_gpu_aware);

    tests = add_command_case(suite, "files");
    tcase_add_loop_test(tests, a_save_has_the_bytes_of_one_process, 0, 3);
    tcase_add_loop_test(tests, a_table_a_spectrum_and_an_empty_part_are_saved, 0, 2);
    tcase_add_test(tests, a_folder_may_have_a_long_name_and_a_colon);
    tcase_add_test(tests, each_rank_loads_its_part_of_any_layout);
    tcase_add_test(tests, odd_values_are_counted_once_over_the_ranks);
    tcase_add_test(tests, files_take_much_less_memory_than_a_part);

    tests = add_command_case(suite, "failures");
    tcase_add_loop_test(tests, a_failure_ends_every_rank_with_one_message, 0,
                        sizeof FAILURES / sizeof *FAILURES);
    tcase_add_loop_test(tests, a_save_that_fails_on_one_rank_loses_nothing, 0, 3);
    tcase_add_test(tests, ranks_that_leave_unnoticed_end_the_job);
    tcase_add_test(tests, a_build_without_mpi_says_so_once);
    tcase_add_test(tests, another_mpis_launcher_is_refused);
    tcase_add_test(tests, a_switch_runs_independent_copies);

    tests = add_command_case(suite, "gpus");
    add_on_each_vendor(tests, gpu_halos_are_direct_only_where_mpi_takes_them);
    tcase_add_test(tests, forcing_direct_halos_on_a_plain_mpi_is_reported);

    tests = add_command_case(suite, "library");
    tcase_add_test(tests, the_table_of_calls_does_what_it_says);
    tcase_add_test(tests, misuse_of_the_api_is_an_error_in_the_handle);
    tcase_add_loop_test(tests, the_examples_match_their_exact_solutions, 0, 4);
}

START_TEST(mpi_may_be_missing) {
    has_mpi();
}
END_TEST

Suite *mpi_command_suite(void) {
    Suite *suite = suite_create("mpi_command");
    TCase *tests = add_command_case(suite, "alone");
    tcase_add_test(tests, a_launcher_is_told_from_its_variables);
    tcase_add_test(tests, a_run_outside_a_launcher_loads_no_mpi);
    tcase_add_test(tests, check_plans_for_any_number_of_ranks);
    if (mpi_is_built())
        add_launched_cases(suite);
    else
        tcase_add_test(tests, mpi_may_be_missing);
    return suite;
}
