// Fourier transforms on a CPU, against numpy.fft; and FFTW's declarations, absence and wisdom.
#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "command_support.h"
#include "device/fftw.h"

enum { NAME_CAPACITY = 96, SPEC_CAPACITY = 1024, MOST_ARGUMENTS = 32 };

// Its results are saved in this order, so that H and G come after their inverses.
static const char SPEC_BODY[] = "field u\n"
                                "field c : complex\n"
                                "spectrum H, S\n"
                                "spectrum G : complex\n"
                                "field v\n"
                                "init { S = fft(u);  v = ifft(H) }\n"
                                "output C = fft(c)\n"
                                "output w = ifft(G)\n"
                                "output slope = ifft(I * kx * S)\n";
static const char *const INPUTS[] = {"u", "c", "H", "G", NULL};
static const char *const RESULTS[] = {"v", "C", "w", "slope", "S", "u", "c", "H", "G", NULL};

// Files are named SHAPE.NAME.npy and SHAPE.REAL.BACKEND-THREADS.NAME.npy. The inputs are exact in
// f32, and H is not Hermitian.
static const char MAKE_INPUTS[] =
    "random = np.random.default_rng(1)\n"
    "def noise(shape): return random.standard_normal(shape, np.float32)\n"
    "for case in sys.argv[1].split():\n"
    "    shape = tuple(map(int, case.split('x')))\n"
    "    half = shape[:-1] + (shape[-1] // 2 + 1,)\n"
    "    np.save(case + '.u.npy', noise(shape))\n"
    "    for name, size in dict(c=shape, H=half, G=shape).items():\n"
    "        np.save(f'{case}.{name}.npy', noise(size) + 1j * noise(size))\n";

static const char CHECK_RESULTS[] =
    "import glob\n"
    "fft = np.fft\n"
    "for case in sys.argv[1].split():\n"
    "    u, c, H, G = (np.load(f'{case}.{name}.npy') for name in 'ucHG')\n"
    "    axes = range(u.ndim)\n"
    "    modes = (fft.fftfreq if u.ndim > 1 else fft.rfftfreq)(len(u))\n"
    "    kx = 2 * np.pi * modes.reshape((-1,) + (1,) * (u.ndim - 1))\n"
    "    S = fft.rfftn(u.astype(float))\n"
    "    wanted = dict(u=u, c=c, H=H, G=G, S=S, C=fft.fftn(c.astype(complex)),\n"
    "                  v=fft.irfftn(H.astype(complex), u.shape, axes),\n"
    "                  w=fft.ifftn(G.astype(complex)),\n"
    "                  slope=fft.irfftn(1j * kx * S, u.shape, axes))\n"
    "    for name, value in wanted.items():\n"
    "        paths = glob.glob(f'{case}.f??.*.{name}.npy')\n"
    "        assert paths, (case, name)\n"
    "        for path in paths:\n"
    "            real = np.dtype('float' + path.split('.')[1][1:])\n"
    "            kind = np.result_type(real, 'c8') if np.iscomplexobj(value) else real\n"
    "            found = np.load(path)\n"
    "            assert (found.dtype, found.shape) == (kind, value.shape), path\n"
    "            scale = max(abs(value).max(), name == 'slope') * (name not in 'ucHG')\n"
    "            error = abs(found - value).max()\n"
    "            assert error <= 16 * np.finfo(real).eps * scale, (path, error, scale)\n";

typedef struct {
    const char *shape; // such as "4x3"
    const char *real, *backend, *threads;
} Run;

static const char *spec_with(const char *shape, const char *body) {
    char text[SPEC_CAPACITY] = "";
    for (char axis = 'x', *end; *shape; axis++, shape = end + (*end == 'x'))
        sprintf(text + strlen(text), "axis %c = %ld cells periodic\n", axis,
                strtol(shape, &end, 10));
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s", body);
    return write_scratch("transforms.stencil", text);
}

static void run_spec(Run run) {
    char words[MOST_ARGUMENTS][NAME_CAPACITY];
    const char *arguments[MOST_ARGUMENTS] = {"run",       spec_with(run.shape, SPEC_BODY),
                                             "--real",    run.real,
                                             "--backend", run.backend,
                                             "--threads", run.threads};
    int count = 8;
    for (const char *const *name = INPUTS; *name; name++, count++) {
        snprintf(words[count], NAME_CAPACITY, "--load=%s=%s.%s.npy", *name, run.shape, *name);
        arguments[count] = words[count];
    }
    for (const char *const *name = RESULTS; *name; name++, count++) {
        snprintf(words[count], NAME_CAPACITY, "--save=%s=%s.%s.%s-%s.%s.npy", *name, run.shape,
                 run.real, run.backend, run.threads, *name);
        arguments[count] = words[count];
    }
    expect_status(0, arguments);
}

// `shapes` has spaces between them.
static void run_each(const char *shapes, const char *real, const char *backend,
                     const char *threads) {
    char shape[NAME_CAPACITY];
    for (int used; sscanf(shapes, "%31s%n", shape, &used) == 1; shapes += used)
        run_spec((Run){shape, real, backend, threads});
}

// Axes of under 16 points are stored outermost, so the halved axis takes every place in turn.
static const char *const SMALL_SHAPES[] = {
    "1 2 3 16 31 64",
    "1x1 1x6 6x1 2x2 5x7 17x2 20x3 3x20 18x17 16x32",
    "1x1x1 2x2x2 3x1x4 5x4x3 17x3x2 2x17x5 16x18x3 3x2x19 17x16x18",
};

START_TEST(small_grids_match_numpy) {
    const char *shapes = SMALL_SHAPES[_i];
    run_numpy_with(MAKE_INPUTS, shapes);
    run_each(shapes, "f64", "tcc", "1");
    run_each(shapes, "f32", "tcc", "1");
    run_each(shapes, "f64", "reference", "1");
    run_each(shapes, "f32", "reference", "1");
    run_numpy_with(CHECK_RESULTS, shapes);
}
END_TEST

// Each has several tiles, most of them with a partial one.
static const Run LARGE_RUNS[] = {
    {"40x36x50", "f64", "cpu", "2"},   {"300x200", "f32", "cpu", "2"},
    {"20x150x160", "f64", "tcc", "2"}, {"67x131x6", "f32", "tcc", "2"},
    {"4099x5", "f64", "tcc", "2"},     {"211x307", "f64", "tcc", "2"},
    {"37x41x43", "f32", "tcc", "2"},   {"30030", "f32", "tcc", "2"},
};

START_TEST(large_grids_match_numpy_with_the_same_bits_on_two_threads) {
    Run run = LARGE_RUNS[_i];
    run_numpy_with(MAKE_INPUTS, run.shape);
    run_each(run.shape, run.real, run.backend, "1");
    run_each(run.shape, run.real, run.backend, run.threads);
    run_numpy_with(CHECK_RESULTS, run.shape);
    expect_shell_status(0, "for one in *-1.*; do cmp $one ${one%-1.*}-2.${one#*-1.} || exit; done");
}
END_TEST

typedef struct {
    const char *name;
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK], strides[SJ_MAX_RANK];
    size_t bytes;
    void *data;
} FortranArray;

static FortranArray bind_in_fortran_order(sj_program *program, const char *name) {
    FortranArray array = {.name = name};
    ASSERT_OK(program, sj_shape(program, name, &array.type, &array.rank, array.shape));
    int64_t count = 1;
    for (int i = 0; i < array.rank; count *= array.shape[i++])
        array.strides[i] = count;
    array.bytes = (size_t)count * sizeof(double) * (array.type == SJ_C128 ? 2 : 1);
    array.data = calloc(1, array.bytes);
    ASSERT_OK(program, sj_bind(program, name, array.data, array.type, SJ_HOST, array.rank,
                               array.shape, array.strides));
    return array;
}

static void fill_with_noise(const FortranArray *array) {
    for (size_t i = 0; i < array->bytes / sizeof(double); i++)
        ((double *)array->data)[i] = drand48() - 0.5;
}

static void write_and_free(FortranArray *array) {
    write_whole_file(array->name, array->data, array->bytes);
    free(array->data);
}

static const Run BOUND_RUNS[] = {
    {"40x36x50", "f64", "tcc", "2"}, {"5x4x3", "f64", "tcc", "1"}, {"130x75", "f64", "cpu", "2"}};

START_TEST(bound_arrays_in_fortran_order_match_numpy) {
    static const char *const NAMES[] = {"u", "c", "H", "S", "C", "v", "w"};
    Run run = BOUND_RUNS[_i];
    sj_program *program = sj_open_file(spec_with(
        run.shape, "field u, v  field c, w : complex  spectrum H, S  spectrum C : complex\n"
                   "step { S = fft(u);  v = ifft(H);  C = fft(c);  w = ifft(I * C) }\n"));
    FortranArray arrays[COUNT_OF(NAMES)];
    sj_set_option(program, "backend", run.backend);
    sj_set_option(program, "threads", run.threads);
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        arrays[i] = bind_in_fortran_order(program, NAMES[i]);
        fill_with_noise(&arrays[i]);
    }
    ASSERT_OK(program, sj_run(program, 3));
    sj_close(program);
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        write_and_free(&arrays[i]);
    run_numpy_with(
        "shape = tuple(map(int, sys.argv[1].split('x')))\n"
        "def read(name, kind): return np.fromfile(name, kind).reshape(shape[:-1] + (-1,), "
        "order='F')\n"
        "def check(a, b): assert abs(a - b).max() < 1e-14 * abs(b).max()\n"
        "check(read('S', complex), np.fft.rfftn(read('u', float)))\n"
        "check(read('v', float), np.fft.irfftn(read('H', complex), shape, range(len(shape))))\n"
        "check(read('C', complex), np.fft.fftn(read('c', complex)))\n"
        "check(read('w', complex), 1j * read('c', complex))\n",
        run.shape);
}
END_TEST

#define CHECK_CONSTANT(name, value) ck_assert_msg((name) == (value), "%s is not %s", #name, #value);

START_TEST(declarations_match_the_header) {
    FFTW_CONSTANTS(CHECK_CONSTANT)
    const int cosines[] = {FFTW_REDFT00, FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11};
    const int sines[] = {FFTW_RODFT00, FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11};
    for (int i = 0; i < COUNT_OF(cosines); i++) {
        ck_assert_int_eq(cosines[i], FFTW_REDFT00 + i);
        ck_assert_int_eq(sines[i], FFTW_RODFT00 + i);
    }
    ck_assert_uint_eq(sizeof(fftw_r2r_kind), sizeof(int));
    ck_assert_uint_eq(sizeof(fftw_iodim64), sizeof(FftwDimension));
    ck_assert_uint_eq(offsetof(fftw_iodim64, is), offsetof(FftwDimension, input_stride));
    ck_assert_uint_eq(offsetof(fftw_iodim64, os), offsetof(FftwDimension, output_stride));
}
END_TEST

// Its `peak` is 2048.
static const char *write_wave_spec(void) {
    return write_scratch("wave.stencil", "axis x = 4096 cells periodic\nfield u\nspectrum S\n"
                                         "init { u = cos(2 * pi * ix / nx) }\nstep { S = fft(u) }\n"
                                         "output peak = maxval(abs(S))\nrun 1 steps\n");
}

// The loader stops at a file of the right name, even if that is no library.
START_TEST(only_a_spec_with_a_transform_needs_fftw) {
    const char *spec = write_wave_spec();
    write_scratch("libfftw3f.so.3", "");
    setenv("LD_LIBRARY_PATH", scratch_path("."), 1);
    EXPECT_ERROR(1, "libfftw3f.so.3", "run", spec, "--backend", "tcc", "--real", "f32");
    EXPECT_STATUS(0, "run", spec, "--backend", "tcc");
    write_scratch("libfftw3.so.3", "");
    EXPECT_ERROR(1, "install libfftw3-dev", "run", spec, "--backend", "tcc");
    EXPECT_STATUS(0, "run", RAMP, "--backend", "tcc");
    EXPECT_STATUS(0, "run", spec, "--backend", "reference", "--set", "nx=16");
    EXPECT_STATUS(0, "check", spec);
    EXPECT_STATUS(0, "compile", spec, "--backend", "tcc");
}
END_TEST

static void expect_peak(const char *spec, const char *steps) {
    CommandResult result =
        EXPECT_STATUS(0, "run", spec, "--backend", "tcc", "--steps", steps, "--json");
    ck_assert_double_eq_tol(json_number(result.out, "peak"), 2048, 1e-9);
    ck_assert_str_eq(result.err, "");
}

START_TEST(a_long_run_leaves_wisdom_whose_damage_does_no_harm) {
    const char *spec = write_wave_spec();
    use_cold_cache();
    expect_peak(spec, "100");
    expect_shell_status(1, "test -e cache/wisdom");
    expect_peak(spec, "30000");
    expect_shell_status(0, "grep -q fftw_wisdom cache/wisdom/f64-*");
    expect_peak(spec, "1");
    expect_shell_status(0, "truncate -s -40 cache/wisdom/f64-*");
    expect_peak(spec, "1");
    expect_shell_status(0, "head -c 5000 \"$0\" >$(echo cache/wisdom/f64-*)");
    expect_peak(spec, "1");
    EXPECT_STATUS(0, "cache", "clear");
    expect_shell_status(1, "test -e cache/wisdom");
}
END_TEST

Suite *transforms_suite(void) {
    TCase *tests = command_case_create("transforms");
    tcase_add_loop_test(tests, small_grids_match_numpy, 0, COUNT_OF(SMALL_SHAPES));
    tcase_add_loop_test(tests, large_grids_match_numpy_with_the_same_bits_on_two_threads, 0,
                        COUNT_OF(LARGE_RUNS));
    tcase_add_loop_test(tests, bound_arrays_in_fortran_order_match_numpy, 0, COUNT_OF(BOUND_RUNS));
    tcase_add_test(tests, declarations_match_the_header);
    tcase_add_test(tests, only_a_spec_with_a_transform_needs_fftw);
    tcase_add_test(tests, a_long_run_leaves_wisdom_whose_damage_does_no_harm);
    Suite *suite = suite_create("transforms");
    suite_add_tcase(suite, tests);
    return suite;
}
