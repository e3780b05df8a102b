// .npy files among ranks: each loads and saves its own part.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "command_support.h"
#include "mpi_support.h"

static void expect_no_drafts(void) {
    glob_t drafts;
    ck_assert_int_eq(glob(".stenjit-*", 0, NULL, &drafts), GLOB_NOMATCH);
}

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
    write_scratch("cube.stencil", CUBE_SPEC);
    expect_success(STENJIT("run", "cube.stencil", QUICKLY, "--set", CASES[_i].n, "--set",
                           CASES[_i].m, SAVES("-one")));
    expect_success(STENJIT_ON_RANKS(CASES[_i].ranks, "run", "cube.stencil", QUICKLY, "--set",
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
    expect_success(shell_on_ranks(4, "LD_PRELOAD=$SHIM exec \"$0\" run odd.stencil --backend tcc "
                                     "--parts 1x4 --load s=in.npy --save s=s.npy --save w=w.npy "
                                     "--save u=/dev/null"));
    EXPECT_CONTAINS(read_whole_file("calls", NULL), _i ? "write together" : "write alone");
    run_numpy("assert (np.load('s.npy') == np.load('in.npy')).all()\n"
              "assert np.load('w.npy').tolist() == [[1, 2], [3, 4]]");
}
END_TEST

START_TEST(a_folder_may_have_a_long_name_and_a_colon) {
    expect_success(shell_on_ranks(2, "d=$(printf %0250d 0)/a:b; mkdir -p $d; "
                                     "exec \"$0\" run " RAMP " --backend tcc --save u=$d/u.npy"));
    expect_success(STENJIT("run", RAMP, QUICKLY, "--save", "u=u.npy"));
    expect_shell_status(0, "cmp u.npy 0*/a:b/u.npy && [ $(ls -A 0*/a:b) = u.npy ]");
}
END_TEST

START_TEST(each_rank_loads_its_part_of_any_layout) {
    write_scratch("cube.stencil", CUBE_SPEC);
    run_numpy("def counting(*shape): return np.arange(np.prod(shape)).reshape(shape)\n"
              "np.save('u.npy', np.asfortranarray(counting(301, 6, 170)).astype('>f4'))\n"
              "np.save('f.npy', np.asfortranarray(counting(2, 301, 6, 170)).astype('i4'))\n"
              "np.save('lid.npy', counting(301, 6).astype('>u2'))\n"
              "np.save('flux.npy', counting(301, 6, 171).astype(np.longdouble))\n"
              "np.save('mask.npy', counting(301, 6, 170) % 3 == 0)\n"
              "np.save('wave.npy', (counting(301, 6, 170) * (1 - 1j)).astype('c8'))");
    expect_success(STENJIT_ON_RANKS(
        4, "run", "cube.stencil", QUICKLY, "--set", "n=301", "--set", "m=170", "--parts", "2x1x2",
        "--steps", "0", "--load=u=u.npy", "--load=f=f.npy", "--load=lid=lid.npy",
        "--load=flux=flux.npy", "--load=mask=mask.npy", "--load=wave=wave.npy", SAVES("-many")));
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

Suite *mpi_files_suite(void) {
    TCase *tests = command_case_create("mpi_files");
    tcase_add_loop_test(tests, a_save_has_the_bytes_of_one_process, 0, 3);
    tcase_add_loop_test(tests, a_table_a_spectrum_and_an_empty_part_are_saved, 0, 2);
    tcase_add_test(tests, a_folder_may_have_a_long_name_and_a_colon);
    tcase_add_test(tests, each_rank_loads_its_part_of_any_layout);
    tcase_add_test(tests, odd_values_are_counted_once_over_the_ranks);
    tcase_add_test(tests, files_take_much_less_memory_than_a_part);
    tcase_add_loop_test(tests, a_save_that_fails_on_one_rank_loses_nothing, 0, 3);
    Suite *suite = suite_create("mpi_files");
    suite_add_tcase(suite, tests);
    return suite;
}
