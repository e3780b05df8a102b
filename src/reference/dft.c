#include "reference/dft.h"

#include <math.h>

#include "base/numbers.h"

typedef struct {
    double real, imaginary;
} Complex;

// The values over the transform's box, in C order.
typedef struct {
    const ReferenceState *state;
    const Statement *statement;
    const Transform *transform;
    Arena arena;
    Complex *values;
    int64_t count;
} Work;

static double load(const Work *work, const Node *read, const int64_t *indices) {
    if (!read)
        return 0;
    const Layout *layout = work->state->layouts[read->subject];
    return storage_load(layout->storage, work->state->origins[read->subject],
                        layout_offset(layout, indices));
}

// The real part of the inverse of this completed spectrum is what irfftn gives.
static Complex input_at(const Work *work, int64_t place) {
    const Box *box = &work->transform->box;
    Box stored = transform_input_box(work->transform);
    int64_t indices[MAX_AXES] = {0};
    box_locate_point(box, place, indices);
    bool is_mirrored = indices[last_axis(box->axes)] >= stored.high[last_axis(box->axes)];
    FOR_EACH_AXIS (axis, is_mirrored ? box->axes : 0)
        indices[axis] = modulo(-indices[axis], box->high[axis]);
    double imaginary = load(work, work->statement->test, indices);
    return (Complex){load(work, work->statement->value, indices),
                     is_mirrored ? -imaginary : imaginary};
}

// How much input j adds to output k. `turns` has the roots of unity of order `period`.
static Complex weight(const Transform *transform, int axis, const Complex *turns, int64_t period,
                      int64_t j, int64_t k) {
    const Waves *waves = &transform->waves[axis];
    if (transform->kind != TRANSFORM_WAVES)
        return turns[modulo(transform_is_forward(transform) ? -j * k : j * k, period)];
    if (waves->shape == WAVE_HARTLEY)
        return (Complex){turns[j * k % period].real + turns[j * k % period].imaginary, 0};
    int64_t position = 2 * j + waves->input_shift;
    Complex turn = turns[position * (2 * k + waves->output_shift) % period];
    double share = position == 0 || position == 2 * waves->intervals ? 1 : 2;
    return (Complex){share * (waves->shape == WAVE_SINE ? turn.imaginary : turn.real), 0};
}

static void transform_along(Work *work, int axis, int64_t stride) {
    const Transform *transform = work->transform;
    const Waves *waves = &transform->waves[axis];
    int64_t size = transform->box.high[axis] - transform->box.low[axis];
    bool has_walls = transform->kind == TRANSFORM_WAVES && waves->shape != WAVE_HARTLEY;
    int64_t period = has_walls ? 8 * waves->intervals : size;
    Complex *turns = ARENA_ARRAY(&work->arena, Complex, period);
    for (int64_t i = 0; i < period; i++) {
        long double angle = 2 * M_PIl * (long double)i / (long double)period;
        turns[i] = (Complex){(double)cosl(angle), (double)sinl(angle)};
    }
    Complex *sums = ARENA_ARRAY(&work->arena, Complex, work->count);
    for (int64_t place = 0; place < work->count; place++) {
        int64_t k = place / stride % size;
        for (int64_t j = 0; j < size; j++) {
            Complex value = work->values[place + (j - k) * stride];
            Complex factor = weight(transform, axis, turns, period, j, k);
            sums[place].real += factor.real * value.real - factor.imaginary * value.imaginary;
            sums[place].imaginary += factor.real * value.imaginary + factor.imaginary * value.real;
        }
    }
    work->values = sums;
}

static void store_part(const Work *work) {
    const Statement *statement = work->statement;
    const Layout *layout = work->state->layouts[statement->target];
    int last = last_axis(layout->box.axes);
    for (int64_t place = 0; place < work->count; place++) {
        int64_t indices[MAX_AXES] = {0};
        box_locate_point(&work->transform->box, place, indices);
        Complex value = work->values[place];
        if (indices[last] < layout->box.high[last])
            storage_store(layout->storage, work->state->origins[statement->target],
                          layout_offset(layout, indices),
                          work->transform->scale *
                              (statement->part == PART_REAL ? value.real : value.imaginary));
    }
}

static void transform_all(void *context) {
    Work *work = context;
    const Box *box = &work->transform->box;
    work->values = ARENA_ARRAY(&work->arena, Complex, work->count);
    for (int64_t place = 0; place < work->count; place++)
        work->values[place] = input_at(work, place);
    int64_t stride = work->count;
    FOR_EACH_AXIS (axis, box->axes) {
        stride /= box->high[axis] - box->low[axis];
        transform_along(work, axis, stride);
    }
    store_part(work);
}

bool reference_transform(const ReferenceState *state, const Statement *statement, Error *error) {
    Work work = {state, statement, statement->transform,
                 .count = (int64_t)box_points(&statement->transform->box)};
    bool succeeded = arena_try(&work.arena, error, transform_all, &work);
    arena_destroy(&work.arena);
    return succeeded;
}
