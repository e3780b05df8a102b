// Drives the double for its own tests.
#include "rig.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *driver, *compiler, *prefix, *binary_size, *binary;
    const char *arch_option, *default_arch, *no_contraction;
    void *end_of_extra;
} Spelling;

static const Spelling spellings[VENDOR_COUNT] = {
    {"libcuda.so.1", "libnvrtc.so.13", "nvrtc", "GetCUBINSize", "GetCUBIN", "-arch=", "sm_90",
     "--fmad=false", NULL},
    {"libamdhip64.so.7", "libhiprtc.so.7", "hiprtc", "GetCodeSize", "GetCode",
     "--offload-arch=", "gfx90a", "-ffp-contract=off", (void *)3},
};

Rig gpu;

void *rig_symbol(const char *library, const char *name) {
    char relative[64];
    snprintf(relative, sizeof relative, "gpu-double/%s", library);
    void *handle = dlopen(build_path(relative), RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(handle, "%s", dlerror());
    void *symbol = dlsym(handle, name);
    ck_assert_msg(symbol, "%s has no %s", library, name);
    return symbol;
}

void rig_open(Vendor vendor) {
    setenv("GPU_DOUBLE_LOG", write_scratch("log", ""), 1);
    gpu.vendor = vendor;
#define LOAD(member, cuda, hip, parameters)                                                        \
    gpu.member = rig_symbol(spellings[vendor].driver, vendor == CUDA ? #cuda : #hip);
    RIG_FUNCTIONS(LOAD)
}

void rig_select_device(int ordinal) {
    if (gpu.vendor == HIP) {
        int (*set_device)(int) = rig_symbol("libamdhip64.so.7", "hipSetDevice");
        SUCCEEDS(set_device(ordinal));
        return;
    }
    int (*retain)(void **, int) = rig_symbol("libcuda.so.1", "cuDevicePrimaryCtxRetain");
    int (*push)(void *) = rig_symbol("libcuda.so.1", "cuCtxPushCurrent_v2");
    void *context;
    SUCCEEDS(retain(&context, ordinal));
    SUCCEEDS(push(context));
}

void rig_start(Vendor vendor) {
    rig_open(vendor);
    SUCCEEDS(gpu.initialize(0));
    rig_select_device(0);
    Compiled compiled = rig_compile(NULL, getenv("GPU_DOUBLE_ARCH"), NULL);
    ck_assert_msg(!compiled.status, "%s", compiled.log);
    SUCCEEDS(gpu.module_load(&gpu.module, compiled.binary));
}

static void *compiler_symbol(const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", spellings[gpu.vendor].prefix, suffix);
    return rig_symbol(spellings[gpu.vendor].compiler, name);
}

static char *fetch(void *program, const char *size_function, const char *function) {
    int (*get_size)(void *, size_t *) = compiler_symbol(size_function);
    int (*get)(void *, char *) = compiler_symbol(function);
    size_t bytes;
    SUCCEEDS(get_size(program, &bytes));
    char *contents = malloc(bytes);
    SUCCEEDS(get(program, contents));
    return contents;
}

static void *create_program(const char *source) {
    int (*create)(void **, const char *, const char *, int, void *, void *) =
        compiler_symbol("CreateProgram");
    char *kernels = read_whole_file("tests/gpu_double/rig/kernels.cu", NULL);
    void *program;
    SUCCEEDS(create(&program, source ? source : kernels, "unit.cu", 0, NULL, NULL));
    free(kernels);
    return program;
}

Compiled rig_compile(const char *source, const char *arch, const char *option) {
    static Compiled last;
    free(last.binary);
    free(last.log);
    const Spelling *spelling = &spellings[gpu.vendor];
    char target[64];
    snprintf(target, sizeof target, "%s%s", spelling->arch_option,
             arch ? arch : spelling->default_arch);
    const char *options[] = {target, spelling->no_contraction, option};

    int (*compile)(void *, int, const char **) = compiler_symbol("CompileProgram");
    int (*destroy)(void **) = compiler_symbol("DestroyProgram");
    void *program = create_program(source);
    last.status = compile(program, option ? 3 : 2, options);
    last.log = fetch(program, "GetProgramLogSize", "GetProgramLog");
    last.binary = last.status ? NULL : fetch(program, spelling->binary_size, spelling->binary);
    SUCCEEDS(destroy(&program));
    return last;
}

double *rig_pinned_array(size_t count) {
    double *array;
    SUCCEEDS(gpu.allocate_pinned(&array, count * sizeof *array, 3));
    for (size_t i = 0; i < count; i++)
        array[i] = i;
    return array;
}

double *rig_device_array(size_t count) {
    double *array;
    SUCCEEDS(gpu.allocate(&array, count * sizeof *array));
    SUCCEEDS(gpu.upload(array, rig_pinned_array(count), count * sizeof *array, NULL));
    return array;
}

int rig_launch_in(const char *kernel, Triple grid, Triple block, void *out, void *in, long long n) {
    void *function;
    SUCCEEDS(gpu.function(&function, gpu.module, kernel));
    long long arguments[] = {(long long)out, (long long)in, n};
    size_t bytes = sizeof arguments;
    void *extra[] = {(void *)1, arguments, (void *)2, &bytes, spellings[gpu.vendor].end_of_extra};
    return gpu.launch(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0, gpu.stream,
                      NULL, extra);
}

int rig_launch(const char *kernel, unsigned blocks, unsigned threads, void *out, void *in,
               long long n) {
    return rig_launch_in(kernel, (Triple){blocks, 1, 1}, (Triple){threads, 1, 1}, out, in, n);
}

int rig_run(const char *kernel, unsigned blocks, unsigned threads, void *out, void *in,
            long long n) {
    SUCCEEDS(rig_launch(kernel, blocks, threads, out, in, n));
    return gpu.wait(gpu.stream);
}

static void assert_file_holds(const char *name, const char *text) {
    char *contents = read_whole_file(scratch_path(name), NULL);
    EXPECT_CONTAINS(contents, text);
    free(contents);
}

void assert_logged(const char *text) {
    assert_file_holds("log", text);
}

void assert_faults(const char *text) {
    int saved = dup(STDERR_FILENO);
    int file = open(write_scratch("stderr", ""), O_WRONLY);
    dup2(file, STDERR_FILENO);
    int status = gpu.wait(gpu.stream);
    dup2(saved, STDERR_FILENO);
    close(file);
    close(saved);

    ck_assert_int_eq(status, ERROR_ILLEGAL_ADDRESS);
    assert_file_holds("stderr", text);
    void *memory;
    ck_assert_int_eq(gpu.allocate(&memory, 8), ERROR_ILLEGAL_ADDRESS);
}

bool has_gpu_tool(const char *path) {
    if (access(path, R_OK) == 0)
        return true;
    const char *required = getenv("STENJIT_TEST_REQUIRE_GPU_TOOLS");
    ck_assert_msg(!required || strcmp(required, "1") != 0, "%s is required but missing", path);
    fprintf(stderr, "skipped a test, since %s is missing\n", path);
    return false;
}
