#include "scenarios.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/internal.h"

enum { ROWS = 6, COLUMNS = 10 };

struct Stage {
    Play *play;
    sj_program *program;
    double bound[2][ROWS * COLUMNS * 2];
};

static bool should_repeat(Stage *stage, bool is_allowed) {
    const char *message = sj_error(stage->program);
    if (!message || error_is_set(&stage->play->error))
        return false;
    error_set(&stage->play->error, "%s", message);
    if (!stage->play->retries || !is_allowed)
        return false;
    sj_clear_error(stage->program);
    return true;
}

#define CALL(stage, function, ...)                                                                 \
    do                                                                                             \
        (void)function((stage)->program, ##__VA_ARGS__);                                           \
    while (should_repeat(stage, true))

// The interpreter allocates as it goes, and a run that fails stops in the middle of a step.
#define RUN(stage, function, ...)                                                                  \
    do                                                                                             \
        (void)function((stage)->program, ##__VA_ARGS__);                                           \
    while (should_repeat(stage, strcmp((stage)->play->backend, "reference") != 0))

static void digest(Stage *stage, const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        stage->play->digest += fabs(values[i]) * (double)(1 + i % 7);
}

static void digest_named(Stage *stage, const char *name) {
    int rank = 0;
    int64_t shape[SJ_MAX_RANK];
    int64_t count = 1;
    CALL(stage, sj_shape, name, NULL, &rank, shape);
    for (int i = 0; i < rank; i++)
        count *= shape[i];
    double *values = calloc((size_t)count, 2 * sizeof *values);
    if (rank > 0)
        RUN(stage, sj_read, name, values, SJ_C128, rank, shape, NULL);
    else
        RUN(stage, sj_get, name, values);
    digest(stage, values, 2 * count);
    free(values);
}

static void digest_all(Stage *stage) {
    static const sj_kind KINDS[] = {SJ_CONST, SJ_SCALAR, SJ_FIELD, SJ_OUTPUT};
    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++) {
        const char *name;
        for (int i = 0; (name = sj_name(stage->program, KINDS[kind], i)); i++)
            digest_named(stage, name);
    }
}

static void set_up(Stage *stage, sj_program *program) {
    const Play *play = stage->play;
    char threads[16];
    snprintf(threads, sizeof threads, "%d", play->threads ? play->threads : 1);
    stage->program = program;
    should_repeat(stage, false);
    CALL(stage, sj_set_option, "backend", play->backend);
    CALL(stage, sj_set_option, "threads", threads);
    CALL(stage, sj_set, "variant", play->variant);
}

static const char *path_of(const Stage *stage, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", stage->play->folder, name);
    return path;
}

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
}

static const char FILED[] = SJ_SPEC(
    include "near.stencil";
    include "d2q9.stencil";
    const variant = 0, weights = [1, 2, 3];
    axis x = 4 cells periodic;
    axis y = 10 cells;
    scalar rate = 0.1;
    field T, S;
    boundary T { y.lo: value 1; y.hi: gradient 0; }
    init { T = near + variant + weights[ix % 2]; S = 0; }
    step { T += rate * laplace(T) + S; }
    proc halve { T /= 2; }
    output heat = sum(T), profile = sum(T over x);
    run 3 steps;
);

static void set_and_copy(Stage *stage) {
    char path[PATH_MAX];
    write_text(path_of(stage, "near.stencil", path), "const near = 2");
    write_text(path_of(stage, "main.stencil", path), FILED);
    set_up(stage, sj_open_file(path));
    CALL(stage, sj_set, "nx", ROWS);
    CALL(stage, sj_set_table, "weights", (const double[]){4, 5}, 2);
    CALL(stage, program_set_text, "rate", "1 / 8");
    CALL(stage, sj_write, "S", stage->bound[0], SJ_F64, 2, (int64_t[]){ROWS, COLUMNS}, NULL);
    CALL(stage, sj_prepare);
    RUN(stage, sj_run, SJ_TO_END);
    CALL(stage, sj_set, "rate", 0.2);
    RUN(stage, sj_call, "halve");
    RUN(stage, sj_run, 1);
    CALL(stage, program_describe);
}

static const char BOUND[] = SJ_SPEC(
    const variant = 0;
    axis x = 6 cells periodic;
    axis y = 10 cells periodic;
    field A, B, kept;
    init { kept = random(1); }
    step { A, B = B + 0.1 * laplace(A) + variant, A; kept += A; }
);

static void bind(Stage *stage, const char *name, double *data, int64_t outer, int64_t inner) {
    CALL(stage, sj_bind, name, data, SJ_F64, SJ_HOST, 2, (int64_t[]){ROWS, COLUMNS},
         (int64_t[]){outer, inner});
}

// New strides make a new plan, which takes over the fields of the old one.
static void bind_twice(Stage *stage) {
    bind(stage, "A", stage->bound[0], COLUMNS, 1);
    RUN(stage, sj_run, 3);
    bind(stage, "B", stage->bound[1], 2, 2 * ROWS);
    RUN(stage, sj_run, 2);
    digest(stage, stage->bound[1], 2 * ROWS * COLUMNS);
}

static const char TRANSFORM[] = SJ_SPEC(
    const variant = 0;
    axis x = 12 nodes from 0 to 2 * pi periodic;
    axis y = 8 nodes from 0 to 2 * pi periodic;
    field u;
    spectrum U;
    init { u = sin(x) * cos(2 * y) + variant; }
    step { U = fft(u^2); u = ifft(U / (1 + kx^2 + ky^2)); }
);

static const char SOLVE[] =
    "const variant = 0\n"
    "axis x = 16 cells from 0 to 1\n"
    "field u\n"
    "boundary u: value 0\n"
    "step { solve u with method = multigrid, tol = 1e-12 { laplace(u) == x + variant } }\n";

static const char STIFF[] =
    "const variant = 0\n"
    "axis x = 5 cells from 0 to 1\n"
    "field species[A, B]\n"
    "init { A = 1 + variant }\n"
    "step { integrate 0.1 with method = stiff { A -> B : 100; 2 B -> A : x } }\n";

// Its arrays are mapped, some on huge pages, and its steps go in time tiles.
static const char LARGE[] = SJ_SPEC(
    const variant = 0;
    axis x = 512 cells periodic;
    axis y = 256 cells periodic;
    field mask : u8;
    field u;
    init { u = ix + variant; mask = iy % 2; }
    step { u += 0.1 * mask * laplace(u); }
);

static const char LEAST[] = "const variant = 0; axis x = 4 cells; field u; step { u += 1 }";

static void run(Stage *stage) {
    RUN(stage, sj_run, 2);
}

static void run_in_tiles(Stage *stage) {
    CALL(stage, sj_set_option, "schedule", "depth=2");
    RUN(stage, sj_run, 4);
}

// The steps after the checkpoint are undone, and the bound array gets its values back.
static void checkpoint_and_resume(Stage *stage) {
    char path[PATH_MAX];
    remove(path_of(stage, "state", path));
    bind(stage, "A", stage->bound[0], COLUMNS, 1);
    RUN(stage, sj_run, 2);
    CALL(stage, sj_checkpoint, path);
    RUN(stage, sj_run, 1);
    CALL(stage, sj_resume, path);
    RUN(stage, sj_run, 1);
}

// A transform promises no bits, so the tuner keeps values to compare with.
static void tune_briefly(Stage *stage) {
    CALL(stage, sj_tune, 0.02, 2);
    RUN(stage, sj_run, 1);
}

static void tune(Stage *stage) {
    bind(stage, "A", stage->bound[0], COLUMNS, 1);
    RUN(stage, sj_run, 1);
    CALL(stage, sj_tune, 0.02, 2);
    CALL(stage, sj_sweep, "unroll", "1,2");
    CALL(stage, sj_tune, 0.02, 2);
    RUN(stage, sj_run, 1);
}

const Scenario SCENARIOS[] = {
    {"least", LEAST, run, .needs_compiler = false},
    {"file", NULL, set_and_copy, .needs_compiler = false},
    {"bound", BOUND, bind_twice, .needs_compiler = false},
    {"checkpoint", BOUND, checkpoint_and_resume, .needs_compiler = false},
    {"transform", TRANSFORM, run, .needs_compiler = false},
    {"solve", SOLVE, run, .needs_compiler = false},
    {"stiff", STIFF, run, .needs_compiler = false},
    {"large", LARGE, run_in_tiles, .needs_compiler = true},
    {"tune", BOUND, tune, .needs_compiler = true},
    {"tune transform", TRANSFORM, tune_briefly, .needs_compiler = true},
    {0},
};

const Scenario *scenario_named(const char *name) {
    for (const Scenario *scenario = SCENARIOS; scenario->name; scenario++)
        if (strcmp(scenario->name, name) == 0)
            return scenario;
    abort();
}

bool scenario_runs_on(const Scenario *scenario, const char *backend) {
    return !scenario->needs_compiler || strcmp(backend, "reference") != 0;
}

void scenario_play(const Scenario *scenario, Play *play) {
    Stage stage = {.play = play};
    for (int i = 0; i < 2 * ROWS * COLUMNS; i++)
        stage.bound[0][i] = stage.bound[1][i] = i % 11;
    play->digest = 0;
    play->error.message[0] = '\0';
    if (scenario->text)
        set_up(&stage, sj_open_text(scenario->text));
    scenario->act(&stage);
    digest_all(&stage);
    should_repeat(&stage, false);
    play->is_complete = !sj_error(stage.program);
    sj_close(stage.program);
}

bool plays_agree(const Play *play, const Play *other) {
    return play->is_complete && other->is_complete && other->digest > 0 &&
           fabs(play->digest - other->digest) <= 1e-13 * other->digest;
}
