// The product's table of GPU functions and constants, and the double, against the vendors' own
// headers and libraries. gpu_double/headers/compare.cpp does the comparing.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu_double/rig/rig.h"

enum { MOST_LIBRARIES = 4, MOST_PLANTED = 9, MOST_PATHS = 5 };

typedef struct {
    const char *choice, *root_variable, *default_root, *header;
    const char *driver, *compiler, *fft;
    const char *double_libraries[MOST_LIBRARIES];
    const char *planted[MOST_PLANTED];
} Toolkit;

static const Toolkit toolkits[VENDOR_COUNT] = {
    {
        .choice = "-DCHECKS_CUDA=1",
        .root_variable = "CUDA_HOME",
        .default_root = "/usr/local/cuda",
        .header = "include/nvrtc.h",
        .driver = "lib64/stubs/libcuda.so",
        .compiler = "lib64/libnvrtc.so",
        .fft = "lib64/libcufft.so",
        .double_libraries = {"gpu-double/libcuda.so.1", "gpu-double/libnvrtc.so.13",
                             "gpu-double/libcudart.so.13", "gpu-double/libcufft.so.12"},
        .planted = {"cuDeviceGet: wrong prototype", "cuMemAlloc_v2: wrong prototype",
                    "cuMemGetInfo_v2: wrong prototype", "cuStreamCreate: wrong prototype",
                    "cuInit: wrong prototype", "cuInit: in no library",
                    "cuMemFree: the header means another symbol", "cufftDestroy: wrong prototype",
                    "PLANTED: wrong value"},
    },
    {
        .choice = "-DCHECKS_CUDA=0",
        .root_variable = "ROCM_PATH",
        .default_root = "/usr",
        .header = "include/hip/hiprtc.h",
        .driver = "lib/libamdhip64.so",
        .compiler = "lib/libhiprtc.so",
        .fft = "lib/libhipfft.so",
        .double_libraries = {"gpu-double/libamdhip64.so.7", "gpu-double/libhiprtc.so.7"},
        .planted = {"hipDeviceGet: wrong prototype", "hipMalloc: wrong prototype",
                    "hipMemGetInfo: wrong prototype", "hipStreamCreateWithFlags: wrong prototype",
                    "hipInit: wrong prototype", "hipInit: in no library", "PLANTED: wrong value"},
    },
};

// Valid until the test ends.
static const char *toolkit_path(const Toolkit *toolkit, const char *relative) {
    static char paths[MOST_PATHS][512];
    static int used;
    const char *root = getenv(toolkit->root_variable);
    ck_assert_int_lt(used, MOST_PATHS);
    snprintf(paths[used], sizeof *paths, "%s/%s", root && *root ? root : toolkit->default_root,
             relative);
    return paths[used++];
}

static void list_functions(const char *library, FILE *list) {
    CommandResult result = RUN_PROGRAM("nm", "--dynamic", "--defined-only", library);
    ck_assert_msg(result.status == 0 && strstr(result.out, " T "), "%s", result.err);
    for (const char *name = result.out; (name = strstr(name, " T "));) {
        name += strlen(" T ");
        if (strncmp(name, "context_", strlen("context_")) != 0)
            fprintf(list, "DOUBLE_FUNCTION(%.*s)\n", (int)strcspn(name, "@\n"), name);
    }
    command_result_free(&result);
}

static const char *build_comparison(const Toolkit *toolkit) {
    FILE *list = fopen(scratch_path("double_functions.h"), "w");
    ck_assert_ptr_nonnull(list);
    for (int i = 0; i < MOST_LIBRARIES && toolkit->double_libraries[i]; i++)
        list_functions(build_path(toolkit->double_libraries[i]), list);
    fclose(list);

    const char *program = scratch_path("compare_headers");
    expect_success(RUN_PROGRAM("g++", "-std=c++20", "-fpermissive", "-w", "-ffunction-sections",
                               "-Wl,--gc-sections", toolkit->choice, "-Isrc", "-I",
                               scratch_path(""), "-I", toolkit_path(toolkit, "include"),
                               "tests/gpu_double/headers/compare.cpp", "-ldl", "-o", program));
    return program;
}

static void check_planted_mistakes_are_found(const Toolkit *toolkit, const char *program) {
    CommandResult result = RUN_PROGRAM(program);
    ck_assert_int_eq(result.status, 1);
    for (int i = 0; i < MOST_PLANTED && toolkit->planted[i]; i++)
        ck_assert_msg(strstr(result.out, toolkit->planted[i]), "no \"%s\" in: %s",
                      toolkit->planted[i], result.out);
    command_result_free(&result);
}

// Where the toolkit lacks the file, as Debian's layout does, the loader looks for its name.
static const char *find_library(const Toolkit *toolkit, const char *relative) {
    const char *path = toolkit_path(toolkit, relative);
    return access(path, R_OK) == 0 ? path : strrchr(path, '/') + 1;
}

START_TEST(the_tables_match_the_real_headers_and_libraries) {
    const Toolkit *toolkit = &toolkits[_i];
    if (!has_gpu_tool(toolkit_path(toolkit, toolkit->header)))
        return;
    const char *program = build_comparison(toolkit);
    check_planted_mistakes_are_found(toolkit, program);

    const char *driver = find_library(toolkit, toolkit->driver);
    const char *compiler = find_library(toolkit, toolkit->compiler);
    const char *fft = find_library(toolkit, toolkit->fft);
    expect_success(RUN_PROGRAM(program, driver, compiler, fft, "libamd_comgr.so"));
}
END_TEST

Suite *gpu_headers_suite(void) {
    TCase *tests = tcase_create("gpu_headers");
    tcase_add_loop_test(tests, the_tables_match_the_real_headers_and_libraries, 0, VENDOR_COUNT);
    Suite *suite = suite_create("gpu_headers");
    suite_add_tcase(suite, tests);
    return suite;
}
