// Transforms and direct solves on several ranks: their values, and the stages that they take.
#include <stdio.h>
#include <stdlib.h>

#include "command_support.h"
#include "gpu_support.h"
#include "mpi_support.h"
#include "plan/stages.h"

enum { NAME_CAPACITY = 64, SPEC_CAPACITY = 2048, MOST_ARGUMENTS = 48 };

// Neither H nor the filter is Hermitian, so an inverse has something to drop. The inputs are saved
// after their transforms have run.
static const char FOURIER[] = "field u, v[2]\n"
                              "field c : complex\n"
                              "spectrum H, S\n"
                              "init {\n"
                              "    u = random(1) - 0.5\n"
                              "    c = random(2) - 0.5 + I * random(3)\n"
                              "    S = fft(u)\n"
                              "    H = fft(re(c)) * (1 + I * cos(kx))\n"
                              "    v[0], v[1] = ifft(H), ifft(I * S)\n"
                              "}\n"
                              "output C = fft(c)\n"
                              "output w = ifft(exp(I * kx) * fft(c))\n";
static const char *const FOURIER_ARRAYS[] = {"u", "c", "S", "H", "v", "C", "w", NULL};
static const char FOURIER_VALUES[] =
    "u, c, H = found['u'], found['c'], found['H']\n"
    "axes = range(u.ndim)\n"
    "kx = 2 * np.pi * (fft.fftfreq if u.ndim > 1 else fft.rfftfreq)(len(u))\n"
    "wanted = dict(S=fft.rfftn(u), C=fft.fftn(c), w=np.roll(c, -1, 0),\n"
    "              H=(fft.rfftn(c.real).T * (1 + 1j * np.cos(kx))).T,\n"
    "              v=[fft.irfftn(modes, u.shape, axes) for modes in (H, 1j * fft.rfftn(u))])\n";

// Arrays that lack axes of the grid, and spectra of theirs that filter the grid's.
static const char LOWER_RANKS[] =
    "field u, smooth\n"
    "field xy over x, y\n"
    "field yz over y, z\n"
    "field line over z\n"
    "spectrum XY over x, y\n"
    "spectrum YZ over y, z\n"
    "spectrum X over x : complex\n"
    "init {\n"
    "    u, xy, yz, line = random(1), random(2), random(3), random(4)\n"
    "    XY, YZ, X = fft(xy), fft(yz), exp(I * kx)\n"
    "    smooth = ifft(YZ * fft(u))\n"
    "}\n"
    "output moved = u + ifft(exp(I * kz) * fft(line)) + ifft(XY)\n"
    "output both = ifft(X * fft(u + I))\n"
    "output power = sum(abs(fft(u))^2 over y)\n";
static const char *const LOWER_ARRAYS[] = {"u",      "xy",    "yz",   "line",  "XY", "YZ",
                                           "smooth", "moved", "both", "power", NULL};
static const char LOWER_VALUES[] =
    "u, xy, yz = found['u'], found['xy'], found['yz']\n"
    "wanted = dict(XY=fft.rfftn(xy), YZ=fft.rfftn(yz), both=np.roll(u + 1j, -1, 0),\n"
    "              smooth=fft.irfftn(fft.rfftn(yz) * fft.rfftn(u), u.shape, range(3)),\n"
    "              moved=u + np.roll(found['line'], -1) + xy[..., None],\n"
    "              power=(abs(fft.rfftn(u))**2).sum(1))\n";

// Each unknown has every pair of sides along one axis or another, and is given the right side of a
// known solution. With nodes, a `value` side holds its points, and the waves start at index 1.
static const char WALLS[] =
    "field odd[2], rising[2]\n"
    "field even[2] : complex\n"
    "boundary odd: value 0\n"
    "boundary rising { x.lo: value 0  x.hi: gradient 0  y.lo: gradient 0  y.hi: value 0 }\n"
    "boundary even: gradient 0\n"
    "def damped(f) = f - laplace(f) / 4\n"
    "init {\n"
    "    odd[0], rising[0], even[0] = random(1), random(2), random(3) + I * random(4)\n"
    "    solve odd[1] with method = fft { damped(odd[1]) == damped(odd[0]) }\n"
    "    solve rising[1] with method = fft { damped(rising[1]) == damped(rising[0]) }\n"
    "    solve even[1] with method = fft {\n"
    "        I * even[1] + damped(even[1]) == I * even[0] + damped(even[0])\n"
    "    }\n"
    "}\n";
static const char *const WALLS_ARRAYS[] = {"odd", "rising", "even", NULL};

static const char POISSON[] =
    "field p[2]\n"
    "init {\n"
    "    p[0] = random(1)\n"
    "    p[0] -= mean(p[0])\n"
    "    solve p[1] with method = fft { laplace(p[1]) == laplace(p[0]) }\n"
    "}\n";
static const char *const POISSON_ARRAYS[] = {"p", NULL};
static const char SOLVED_VALUES[] =
    "wanted = {name: [pair[0], pair[0]] for name, pair in found.items()}\n";

typedef struct {
    const char *body;
    const char *const *arrays;
    const char *values; // Python that works out `wanted` from the inputs in `found`
    const char *kinds[MAX_ARRAY_AXES];
} Problem;

#define PERIODIC "cells periodic"
static const Problem OF_FOURIER = {
    FOURIER, FOURIER_ARRAYS, FOURIER_VALUES, {PERIODIC, PERIODIC, PERIODIC}};
static const Problem OF_LOWER_RANKS = {
    LOWER_RANKS, LOWER_ARRAYS, LOWER_VALUES, {PERIODIC, PERIODIC, PERIODIC}};
static const Problem OF_WALLS = {WALLS, WALLS_ARRAYS, SOLVED_VALUES, {"nodes", "cells", PERIODIC}};
static const Problem OF_OTHER_WALLS = {
    WALLS, WALLS_ARRAYS, SOLVED_VALUES, {"cells", "nodes", PERIODIC}};
static const Problem OF_POISSON = {
    POISSON, POISSON_ARRAYS, SOLVED_VALUES, {PERIODIC, PERIODIC, PERIODIC}};

typedef struct {
    const Problem *problem;
    const char *shape, *parts; // such as "4x3"
    const char *real;
} Case;

static const char *write_spec(const Case *chosen) {
    char text[SPEC_CAPACITY] = "";
    const char *shape = chosen->shape;
    for (char axis = 'x', *end; *shape; axis++, shape = end + (*end == 'x'))
        sprintf(text + strlen(text), "axis %c = %ld %s\n", axis, strtol(shape, &end, 10),
                chosen->problem->kinds[axis - 'x']);
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s", chosen->problem->body);
    return write_scratch("transforms.stencil", text);
}

static int count_ranks(const char *parts) {
    int ranks = 1;
    for (char *end; *parts; parts = end + (*end == 'x'))
        ranks *= (int)strtol(parts, &end, 10);
    return ranks;
}

// It saves each array as one.NAME.npy or many.NAME.npy.
static void run_case(const Case *chosen, const char *backend, bool is_shared) {
    char words[MOST_ARGUMENTS][NAME_CAPACITY];
    const char *arguments[MOST_ARGUMENTS] = {
        "run", write_spec(chosen), "--real", chosen->real, "--backend", backend, "--steps=0"};
    int count = 7;
    for (const char *const *name = chosen->problem->arrays; *name; name++, count++) {
        snprintf(words[count], NAME_CAPACITY, "--save=%s=%s.%s.npy", *name,
                 is_shared ? "many" : "one", *name);
        arguments[count] = words[count];
    }
    if (!is_shared) {
        expect_status(0, arguments);
        return;
    }
    arguments[count++] = "--parts";
    arguments[count] = chosen->parts;
    CommandResult result = run_stenjit_on_ranks(count_ranks(chosen->parts), arguments);
    ck_assert_msg(result.status == 0, "%s in %s parts: %.2000s", chosen->shape, chosen->parts,
                  result.err);
    command_result_free(&result);
}

static void check_case(const Case *chosen, const char *backend) {
    char script[SPEC_CAPACITY];
    run_case(chosen, "tcc", false);
    run_case(chosen, backend, true);
    snprintf(script, sizeof script,
             "import glob\n"
             "fft = np.fft\n"
             "found = {path.split('.')[1]: np.load(path) for path in glob.glob('many.*.npy')}\n"
             "%s"
             "alone = {name: np.load(f'one.{name}.npy') for name in found}\n"
             "for name, value in [*wanted.items(), *alone.items()]:\n"
             "    assert found[name].shape == np.shape(value), name\n"
             "    error = abs(found[name] - value).max() / abs(np.array(value)).max()\n"
             "    assert error <= 200 * np.finfo(found[name].dtype).eps, (name, error)\n",
             chosen->problem->values);
    run_numpy_with(script, chosen->shape);
}

// Axes of under 16 points are stored outermost, so the halved axis takes every place in turn.
static const Case CASES[] = {
    {&OF_FOURIER, "18x17x20", "2x1x1", "f64"},
    {&OF_FOURIER, "17x19x7", "1x3x1", "f32"},
    {&OF_FOURIER, "5x16x23", "1x1x4", "f64"},
    {&OF_FOURIER, "19x7x18", "3x2x1", "f64"},
    {&OF_FOURIER, "7x5x6", "2x2x2", "f64"},
    {&OF_FOURIER, "2x3x1", "3x2x1", "f64"},
    {&OF_FOURIER, "31x18", "3x1", "f64"},
    {&OF_FOURIER, "11x13", "2x2", "f32"},
    {&OF_FOURIER, "37", "3", "f64"},
    {&OF_FOURIER, "3", "4", "f64"},
    {&OF_LOWER_RANKS, "6x7x8", "3x1x1", "f64"},
    {&OF_LOWER_RANKS, "7x6x9", "2x3x1", "f64"},
    {&OF_WALLS, "17x9x5", "4x1x1", "f64"},
    {&OF_OTHER_WALLS, "7x19x16", "2x3x1", "f32"},
    {&OF_WALLS, "4x5", "3x2", "f64"},
    {&OF_POISSON, "9x8x10", "2x2x1", "f64"},
    {&OF_POISSON, "11", "2", "f64"},
};

START_TEST(ranks_match_one_process_and_exact_values) {
    check_case(&CASES[_i], "tcc");
}
END_TEST

// Rows of 67 points are padded. Even cases are for CUDA, and odd ones for HIP.
static const Case GPU_CASES[] = {
    {&OF_FOURIER, "5x4x67", "2x1x1", "f32"},
    {&OF_FOURIER, "5x4x34", "2x2x1", "f64"},
    {&OF_FOURIER, "4x17x6", "1x3x1", "f64"},
    {&OF_WALLS, "7x5x4", "2x2x1", "f64"},
};

START_TEST(gpus_match_one_process_and_exact_values) {
    check_case(&GPU_CASES[_i], use_double(_i % 2 ? HIP : CUDA));
}
END_TEST

typedef struct {
    int parts[DIMENSIONS];
    bool is_turned, has_own_cuts;
    int transposes;
    AxisSet first_axes;
} Staging;

enum { SIZE = 24, X = 1, Y = 2, Z = 4 };

static const Staging STAGINGS[] = {
    {{4, 1, 1}, true, false, 1, Y | Z},  {{1, 4, 1}, true, false, 1, X | Z},
    {{3, 2, 1}, true, false, 2, Z},      {{3, 2, 1}, true, true, 2, Z},
    {{4, 1, 1}, false, false, 2, Y | Z}, {{2, 2, 2}, true, false, 3, Y | Z},
};

static int count_transposes(const Stages *stages) {
    return stages->count - 1 + !spread_covers(&stages->input, &stages->stages[0].spread) +
           !spread_covers(&stages->stages[stages->count - 1].spread, &stages->output);
}

// The parts add up to the box, have whole lines, and are no more than twice as large as even ones.
static void assert_shared_out(const Decomposition *decomposition, const Stage *stage, Box box) {
    double points = 0;
    for (int rank = 0; rank < decomposition->rank_count; rank++) {
        Box part =
            part_of_spread(decomposition, &stage->spread, box, place_of_rank(decomposition, rank));
        ck_assert(box_same_range(&part, &box, stage->axes));
        ck_assert(box_points(&part) * decomposition->rank_count <= 2 * box_points(&box));
        points += box_points(&part);
    }
    ck_assert(points == box_points(&box));
}

START_TEST(stages_are_few_and_share_the_points_out) {
    const Staging *staging = &STAGINGS[_i];
    const int *parts = staging->parts;
    Program program = {.axes = {{.size = SIZE}, {.size = SIZE}, {.size = SIZE}}};
    Decomposition decomposition = {
        &program,
        .rank_count = parts[0] * parts[1] * parts[2],
        .count = 3,
        .axes = {0, 1, 2},
        .parts = {parts[0], parts[1], parts[2]},
        .cuts = {staging->has_own_cuts ? (const int64_t[]){0, 5, 15, SIZE} : NULL}};
    Box points = box_of_all_points(program.axes, X | Y | Z, 0);
    Box modes = box_of_half_spectrum(points);
    modes.placement = (Placement){{0, 0, 1}, .is_turned = staging->is_turned};
    Stages there = choose_stages(&decomposition, &(Transform){TRANSFORM_TO_HALF, .box = points},
                                 &points, &modes);
    Stages back = choose_stages(&decomposition, &(Transform){TRANSFORM_FROM_HALF, .box = points},
                                &modes, &points);
    ck_assert_int_eq(count_transposes(&there), staging->transposes);
    ck_assert_int_eq(count_transposes(&back), staging->transposes);
    ck_assert_int_eq(there.stages[0].axes, staging->first_axes);
    ck_assert_int_eq(back.stages[back.count - 1].axes, staging->first_axes);
    for (int i = 0; i < there.count; i++)
        assert_shared_out(&decomposition, &there.stages[i], modes);
}
END_TEST

Suite *mpi_transforms_suite(void) {
    Suite *suite = suite_create("mpi_transforms");
    TCase *values = command_case_create("values");
    suite_add_tcase(suite, values);
    tcase_add_loop_test(values, ranks_match_one_process_and_exact_values, 0, COUNT_OF(CASES));
    tcase_add_loop_test(values, gpus_match_one_process_and_exact_values, 0, COUNT_OF(GPU_CASES));
    tcase_add_loop_test(add_case(suite, "stages"), stages_are_few_and_share_the_points_out, 0,
                        COUNT_OF(STAGINGS));
    return suite;
}
