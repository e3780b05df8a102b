#include "reference/rosenbrock.h"

#include <math.h>
#include <string.h>

#include "reference/point.h"

// It chooses its own pivots, so it needs no limit on them.
#define DEFINE_CONTROL(name, value) __attribute__((unused)) static const double name = value;
STIFF_CONTROLS(DEFINE_CONTROL)

typedef struct {
    const ReferenceState *state;
    const Statement *statement;
    const StiffSystem *system;
    int count;
    Arena arena;
    double settings[STIFF_SETTINGS];
    double *report;

    Evaluator evaluator;
    Point point;
    double *values;                // the accepted ones
    double *running;               // with the time after them
    double *changes[STIFF_STAGES]; // the method's k
    double *matrix;                // with df/dt after each row
    int *pivots;
    double elapsed, elapsed_rest; // they add up to the time so far
} Integration;

static double *matrix_row(const Integration *work, int row) {
    return work->matrix + (ptrdiff_t)row * (work->count + 1);
}

// All that is evaluated for one serial number shares its parts.
static double expression(Integration *work, int place) {
    return value_again(&work->evaluator, work->statement->value->operands[place], &work->point)
        .real;
}

static void move_to(Integration *work, double offset) {
    work->running[work->count] =
        work->settings[STIFF_START_TIME] +
        copysign(work->elapsed + (work->elapsed_rest + offset), work->settings[STIFF_INTERVAL]);
    work->point.serial = ++work->evaluator.serial;
}

static void find_slopes(Integration *work, double *slopes) {
    memset(slopes, 0, sizeof(double) * (size_t)work->count);
    for (int i = 0; i < work->system->terms.count; i++) {
        const StiffTerm *term = &work->system->terms.items[i];
        double value = expression(work, term->place);
        for (int j = 0; j < term->effects.count; j++)
            slopes[term->effects.items[j].unknown] += term->effects.items[j].factor * value;
    }
}

static void fill_matrix(Integration *work, double shift) {
    memset(work->matrix, 0, sizeof(double) * (size_t)work->count * (size_t)(work->count + 1));
    for (int i = 0; i < work->system->terms.count; i++) {
        const StiffTerm *term = &work->system->terms.items[i];
        for (int j = 0; j < term->columns.count; j++) {
            double partial = expression(work, term->place + 1 + j);
            for (int k = 0; k < term->effects.count && isfinite(partial); k++)
                matrix_row(work, term->effects.items[k].unknown)[term->columns.items[j]] -=
                    term->effects.items[k].factor * partial;
        }
    }
    for (int i = 0; i < work->count; i++)
        matrix_row(work, i)[i] += shift;
}

static void exchange(double *a, double *b) {
    double first = *a;
    *a = *b;
    *b = first;
}

static void factorise(Integration *work) {
    for (int k = 0; k < work->count; k++) {
        int best = k;
        for (int i = k + 1; i < work->count; i++)
            best = fabs(matrix_row(work, i)[k]) > fabs(matrix_row(work, best)[k]) ? i : best;
        work->pivots[k] = best;
        for (int j = 0; j < work->count; j++)
            exchange(&matrix_row(work, k)[j], &matrix_row(work, best)[j]);
        for (int i = k + 1; i < work->count; i++) {
            double *row = matrix_row(work, i);
            row[k] /= matrix_row(work, k)[k];
            for (int j = k + 1; j < work->count && row[k] != 0; j++)
                row[j] -= row[k] * matrix_row(work, k)[j];
        }
    }
}

static void substitute(const Integration *work, double *right) {
    for (int i = 0; i < work->count; i++)
        exchange(&right[i], &right[work->pivots[i]]);
    for (int i = 0; i < work->count; i++)
        for (int j = 0; j < i; j++)
            right[i] -= matrix_row(work, i)[j] * right[j];
    for (int i = work->count - 1; i >= 0; i--) {
        for (int j = i + 1; j < work->count; j++)
            right[i] -= matrix_row(work, i)[j] * right[j];
        right[i] /= matrix_row(work, i)[i];
    }
}

static double tolerance(const Integration *work, double size) {
    return fmax(work->settings[STIFF_ATOL], SMALLEST_SIZE) + work->settings[STIFF_RTOL] * size;
}

// Returns false if the state or its slope is not finite.
static bool start_step(Integration *work, double *step) {
    memcpy(work->running, work->values, sizeof(double) * (size_t)work->count);
    move_to(work, 0);
    find_slopes(work, work->changes[0]);
    double size = 1;
    double speed = 0;
    for (int i = 0; i < work->count; i++) {
        if (!isfinite(work->values[i]) || !isfinite(work->changes[0][i]))
            return false;
        size = fmax(size, fabs(work->values[i]) / tolerance(work, fabs(work->values[i])));
        speed = fmax(speed, fabs(work->changes[0][i]) / tolerance(work, fabs(work->values[i])));
    }
    if (*step == 0)
        *step = fmax(FIRST_CHANGE * size / speed, SMALLEST_SIZE);
    return true;
}

static void make_stage(Integration *work, int number, double signed_step) {
    const StiffStage *stage = &STIFF_METHOD[number];
    double *right = work->changes[number];
    for (int i = 0; i < work->count && number > 0; i++) {
        work->running[i] = work->values[i];
        for (int j = 0; j < number; j++)
            work->running[i] += stage->reach[j] * work->changes[j][i];
    }
    if (number > 0) {
        move_to(work, stage->time * fabs(signed_step));
        find_slopes(work, right);
    }
    for (int i = 0; i < work->count; i++) {
        right[i] -= signed_step * stage->drift * matrix_row(work, i)[work->count];
        for (int j = 0; j < number; j++)
            right[i] += stage->carry[j] / signed_step * work->changes[j][i];
    }
    substitute(work, right);
}

// Of the factorised matrix, with each row divided by the shift.
static bool has_negative_determinant(const Integration *work, double shift) {
    bool is_negative = false;
    for (int i = 0; i < work->count; i++)
        is_negative ^= (matrix_row(work, i)[i] * shift < 0) != (work->pivots[i] != i);
    return is_negative;
}

// Whether a mode grows too quickly for the step, even without the unknowns that are below atol.
static bool misses_growth(Integration *work, double shift) {
    if (!has_negative_determinant(work, shift))
        return false;
    size_t bytes = sizeof(double) * (size_t)work->count;
    double *result = memcpy(work->changes[0], work->running, bytes);
    memcpy(work->running, work->values, bytes);
    move_to(work, 0);
    fill_matrix(work, shift);
    memcpy(work->running, result, bytes);
    for (int i = 0; i < work->count; i++) {
        if (fmax(fabs(work->values[i]), fabs(result[i])) <= work->settings[STIFF_ATOL]) {
            memset(matrix_row(work, i), 0, bytes);
            matrix_row(work, i)[i] = shift;
        }
    }
    factorise(work);
    return has_negative_determinant(work, shift);
}

// Leaves the result in `running`, and returns its error as a share of the tolerance.
static double try_step(Integration *work, double step) {
    double signed_step = copysign(step, work->settings[STIFF_INTERVAL]);
    double shift = 1 / (signed_step * STIFF_GAMMA);
    fill_matrix(work, shift);
    factorise(work);
    for (int stage = 0; stage < STIFF_STAGES; stage++)
        make_stage(work, stage, signed_step);
    double error = 0;
    double change = 0;
    for (int i = 0; i < work->count; i++) {
        double last = work->changes[STIFF_STAGES - 1][i];
        work->running[i] += last;
        if (!isfinite(work->running[i]))
            return NAN;
        double before = work->values[i] * work->running[i] < 0 ? 0 : fabs(work->values[i]);
        double allowed = tolerance(work, fmax(before, fabs(work->running[i])));
        error = fmax(error, fabs(last) / allowed);
        change = fmax(change, fabs(work->running[i] - work->values[i]) / allowed);
    }
    return misses_growth(work, shift) ? fmax(error, change) : error;
}

static void accept_step(Integration *work, double step) {
    memcpy(work->values, work->running, sizeof(double) * (size_t)work->count);
    double rest = work->elapsed_rest + step;
    double sum = work->elapsed + rest;
    work->elapsed_rest = rest - (sum - work->elapsed);
    work->elapsed = sum;
}

// Gustafsson's rule: where the step that fits the tolerance has shrunk, it will shrink again.
static double suggest_growth(double step, double error, double *last_fit) {
    double room = 1 / sqrt(sqrt(error));
    if (!(error <= 1))
        return SAFETY * room;
    double trend = fmin(step * room / *last_fit, 1);
    *last_fit = step * fmin(room, MOST_ROOM);
    return SAFETY * room * trend;
}

static StiffFailure integrate_values(Integration *work, double *attempts) {
    double step = 0;
    double last_fit = 0;
    double most_growth = MOST_GROWTH;
    for (;;) {
        if (!start_step(work, &step))
            return SLOPE_NOT_FINITE;
        step = fmin(step, work->settings[STIFF_MAX_STEP]);
        double remaining =
            fabs(work->settings[STIFF_INTERVAL]) - work->elapsed - work->elapsed_rest;
        bool is_last = step * STRETCH >= remaining;
        step = is_last ? remaining : step;
        double error = try_step(work, step);
        ++*attempts;
        work->report[error <= 1 ? REPORT_ACCEPTED : REPORT_REJECTED]++;
        if (error <= 1)
            accept_step(work, step);
        if (error <= 1 && is_last)
            return NO_FAILURE;
        step *= fmin(fmax(suggest_growth(step, error, &last_fit), LEAST_GROWTH), most_growth);
        most_growth = error <= 1 ? MOST_GROWTH : 1;
        if (step < fmax(SMALLEST_STEP * work->elapsed, SMALLEST_SIZE))
            return isnan(error) ? STEPS_NOT_FINITE : STEP_TOO_SMALL;
        if (*attempts >= work->settings[STIFF_LIMIT])
            return TOO_MANY_STEPS;
    }
}

static void store_values(const Integration *work) {
    for (int i = 0; i < work->count; i++) {
        const Layout *layout = work->state->layouts[work->system->arrays[i]];
        storage_store(layout->storage, work->state->origins[work->system->arrays[i]],
                      layout_offset(layout, work->point.indices), work->values[i]);
    }
}

static void integrate_cell(Integration *work, int64_t cell) {
    const Statement *statement = work->statement;
    double *report = work->report;
    work->point = (Point){.staggered = statement->box.staggered};
    box_locate_point(&statement->box, cell, work->point.indices);
    if (statement->test && value_at(&work->evaluator, statement->test, work->point).real == 0)
        return;
    work->elapsed = work->elapsed_rest = 0;
    move_to(work, 0);
    for (int i = 0; i < work->count; i++)
        work->values[i] = expression(work, STIFF_SETTINGS + i);
    double attempts = 0;
    report[REPORT_FAILURE] = integrate_values(work, &attempts);
    if (attempts > report[REPORT_MOST_STEPS]) {
        report[REPORT_MOST_STEPS] = attempts;
        report[REPORT_WORST_CELL] = (double)cell;
    }
    move_to(work, 0);
    report[REPORT_FAILED_CELL] = (double)cell;
    report[REPORT_FAILED_TIME] = work->running[work->count];
    if (report[REPORT_FAILURE] == NO_FAILURE)
        store_values(work);
}

static void integrate_cells(void *context) {
    Integration *work = context;
    Arena *arena = &work->arena;
    work->report = ARENA_ARRAY(arena, double, REPORT_STATE + work->count);
    work->values = work->report + REPORT_STATE;
    work->running = ARENA_ARRAY(arena, double, work->count + 1);
    work->matrix = ARENA_ARRAY(arena, double, work->count *(work->count + 1));
    work->pivots = ARENA_ARRAY(arena, int, work->count);
    for (int stage = 0; stage < STIFF_STAGES; stage++)
        work->changes[stage] = ARENA_ARRAY(arena, double, work->count);
    work->evaluator = evaluator_create(work->state, arena);
    work->evaluator.running = work->running;
    int64_t cells = work->settings[STIFF_INTERVAL] ? (int64_t)box_points(&work->statement->box) : 0;
    for (int64_t cell = 0; cell < cells && work->report[REPORT_FAILURE] == NO_FAILURE; cell++)
        integrate_cell(work, cell);
}

bool reference_stiff(const ReferenceState *state, const Statement *statement, Error *error) {
    Integration work = {state, statement, statement->stiff, .count = statement->stiff->count};
    for (int i = 0; i < STIFF_SETTINGS; i++)
        work.settings[i] = uniform_number(state->uniforms, statement->value->operands[i]);
    bool succeeded = arena_try(&work.arena, error, integrate_cells, &work) &&
                     stiff_conclude(state->program, statement, work.report,
                                    state->scalars[SCALAR_STEP], state->stiff_tally, error);
    arena_destroy(&work.arena);
    return succeeded;
}
