// The direct method. Sines, cosines and Fourier modes are the eigenvectors of an operator with
// constant, even coefficients, so it is a division between two transforms.
#include <math.h>
#include <stdlib.h>

#include "lower/solver.h"

// An eigenvalue within this many roundings of its terms counts as 0.
#define NULL_ROUNDINGS 16
// In a sum of coefficients, which the host works out in f64.
#define NULL_ROW_SUM 2e-15
// As a share of the size of a row.
#define EVEN_ENOUGH 1e-13
#define STRAY_ROUNDINGS 256

typedef struct {
    Solver *solver;
    Builder *builder;
    Transform forward;
    Box modes;
    Map falls;      // by axis and offset
    Node *per_size; // the reciprocal of a row's size, which keeps the eigenvalues near 1
} Direct;

// A block of the operator at each mode, and the sum of the sizes of its terms.
typedef struct {
    Node *value, *size;
} Eigenvalue;

static bool reaches_along(const LinearSystem *system, int axis) {
    for (int i = 0; i < system->count; i++)
        for (int j = 0; j < system->equations[i].terms.count; j++)
            if (system->equations[i].terms.items[j].halves[axis] != 0)
                return true;
    return false;
}

static const char *refuse_points(const LinearSystem *system) {
    const Equation *equation = &system->equations[0];
    const Array *array = unknown_array(system, 0);
    bool is_whole = !equation->mask;
    FOR_EACH_AXIS (axis, array->box.axes) {
        bool holds_low = array_holds_side(system->program, array, axis, SIDE_LOW);
        bool holds_high = array_holds_side(system->program, array, axis, SIDE_HIGH);
        is_whole &= equation->box.low[axis] == holds_low &&
                    equation->box.high[axis] == array->box.high[axis] - holds_high;
        for (Side side = SIDE_LOW; side <= SIDE_HIGH && !has_axis(array->wraps, axis); side++) {
            Rule rule = array->rules[axis][side];
            if ((!rule_mirrors(rule) || rule == RULE_ROBIN) && reaches_along(system, axis))
                return "a side has a rule other than value or gradient";
        }
    }
    return is_whole ? NULL : "it is under a where";
}

const char *refuse_direct(const LinearSystem *system, const Traits *traits) {
    if (system->count > 1 && !system->is_one_complex_unknown)
        return "there are several unknowns";
    for (int i = 0; i < system->count; i++)
        for (int j = 0; j < system->equations[i].terms.count; j++)
            if (!node_is_uniform(system->equations[i].terms.items[j].coefficient))
                return "the coefficients vary from point to point";
    return traits->is_even ? refuse_points(system)
                           : "the coefficients are not symmetric along each axis";
}

// A `value` side makes the waves odd about it, and a `gradient` side even.
static Waves waves_along(const Program *program, const Array *array, int axis) {
    const Axis *line = &program->axes[axis];
    if (line->is_periodic)
        return (Waves){WAVE_HARTLEY, .intervals = line->size};
    bool is_odd_low = array->rules[axis][SIDE_LOW] == RULE_VALUE;
    bool is_odd_high = array->rules[axis][SIDE_HIGH] == RULE_VALUE;
    bool is_on_sides = array_has_points_on_sides(program, array, axis);
    return (Waves){is_odd_low ? WAVE_SINE : WAVE_COSINE, is_on_sides ? 2 * is_odd_low : 1,
                   is_odd_low + is_odd_high, axis_intervals(line)};
}

// Its results are amplitudes: a constant gives itself.
static Transform forward_transform(const Solver *solver) {
    const Array *array = unknown_array(solver->system, 0);
    bool is_fourier = array->wraps == array->box.axes && solver->count == 1;
    Transform transform = {is_fourier ? TRANSFORM_TO_HALF : TRANSFORM_WAVES,
                           solver->system->equations[0].box, .scale = 1};
    FOR_EACH_AXIS (axis, array->box.axes) {
        Waves waves = transform.waves[axis] = waves_along(solver->builder->program, array, axis);
        transform.scale /= (double)waves.intervals * (waves.shape == WAVE_HARTLEY ? 1 : 2);
    }
    return transform;
}

static Transform inverse_of(Transform transform) {
    transform.kind = transform.kind == TRANSFORM_TO_HALF ? TRANSFORM_FROM_HALF : TRANSFORM_WAVES;
    transform.scale = 1;
    FOR_EACH_AXIS (axis, transform.box.axes) {
        Waves *waves = &transform.waves[axis];
        *waves = (Waves){waves->shape, waves->output_shift, waves->input_shift, waves->intervals};
    }
    return transform;
}

// Transforms two arrays in place of those given: together if they are the parts of a half spectrum,
// and else each that there is.
static void transform_planes(Builder *builder, Transform transform, Node *planes[PART_COUNT]) {
    const Transform *kept = arena_copy(builder->graph->arena, &transform, sizeof transform);
    int first = builder->block->count;
    Node *results[PART_COUNT] = {0};
    if (transform.kind != TRANSFORM_WAVES)
        program_add_transform(builder->program, builder->block, builder->location, kept, planes,
                              results);
    for (int i = 0; i < PART_COUNT && planes[i] && transform.kind == TRANSFORM_WAVES; i++)
        program_add_transform(builder->program, builder->block, builder->location, kept,
                              (Node *[]){planes[i], NULL}, results + i);
    for (int i = first; i < builder->block->count; i++)
        builder->block->items[i]->solve = builder->method;
    planes[0] = results[0];
    planes[1] = results[1];
}

// A mode's phase from one point to the next, in units of pi / (2 intervals).
static Node *phase_step(const Direct *direct, int axis) {
    Builder *builder = direct->builder;
    const Waves *waves = &direct->forward.waves[axis];
    Node *mode = minus(builder, index_along(builder, axis),
                       number(builder, (double)direct->modes.low[axis]));
    return waves->shape == WAVE_HARTLEY
               ? scaled(builder, 4, mode)
               : plus(builder, scaled(builder, 2, mode), number(builder, waves->output_shift));
}

// One minus the cosine of a mode's phase over some points. Whole turns are taken off in integers,
// and the rest goes through a sine, so that it is exactly 0 or has all its digits.
static Node *fall_along(Direct *direct, int axis, int64_t points) {
    Builder *builder = direct->builder;
    int64_t tag = points * MAX_AXES + axis;
    Node *fall = map_get(&direct->falls, NULL, tag);
    if (fall || points == 0)
        return fall;
    Node *turn = number(builder, 4 * (double)direct->forward.waves[axis].intervals);
    Node *phase = operate(builder, OP_MODULO,
                          scaled(builder, (double)points, phase_step(direct, axis)), turn);
    phase = operate(builder, OP_MIN, phase, minus(builder, turn, phase));
    Node *sine =
        graph_unary(builder->graph, OP_SIN, scaled(builder, M_PI / node_number(turn), phase));
    Box line = direct->modes;
    line.axes = axis_bit(axis);
    line.staggered &= line.axes;
    Model model = plain_model(builder, "eigenvalues", &line, 0, RULE_NONE);
    fall = keep(builder, &model, scaled(builder, 2, times(builder, sine, sine)));
    map_put(&direct->falls, NULL, tag, fall);
    return fall;
}

// One minus the product of the cosines.
static Node *fall_of(Direct *direct, const Term *term) {
    Builder *builder = direct->builder;
    Node *fall = NULL;
    FOR_EACH_AXIS (axis, direct->modes.axes) {
        Node *own = fall_along(direct, axis, llabs(term->halves[axis]) / 2);
        fall = minus(builder, plus(builder, fall, own), times(builder, fall, own));
    }
    return fall;
}

static Eigenvalue eigenvalue_of(Direct *direct, int equation, int unknown) {
    Builder *builder = direct->builder;
    const TermList *terms = &direct->solver->system->equations[equation].terms;
    Eigenvalue result = {0};
    Node *row_sum = NULL;
    Node *row_size = NULL;
    for (int i = 0; i < terms->count; i++) {
        if (terms->items[i].unknown != unknown)
            continue;
        Node *coefficient = times(builder, terms->items[i].coefficient, direct->per_size);
        Node *fall = fall_of(direct, &terms->items[i]);
        row_sum = plus(builder, row_sum, coefficient);
        row_size = plus(builder, row_size, absolute(builder, coefficient));
        result.value = minus(builder, result.value, times(builder, coefficient, fall));
        result.size =
            plus(builder, result.size, times(builder, absolute(builder, coefficient), fall));
    }
    row_sum = choose(builder,
                     operate(builder, OP_LESS_EQUAL, absolute(builder, row_sum),
                             scaled(builder, NULL_ROW_SUM, row_size)),
                     NULL, row_sum);
    return (Eigenvalue){plus(builder, result.value, row_sum),
                        plus(builder, result.size, absolute(builder, row_sum))};
}

// Divides the planes by the operator, and returns the test for modes at which that is singular.
static Node *divide(Direct *direct, Node *planes[PART_COUNT]) {
    Builder *builder = direct->builder;
    Eigenvalue a = eigenvalue_of(direct, 0, 0);
    Eigenvalue divisor = a;
    if (direct->solver->count == PART_COUNT) {
        Eigenvalue b = eigenvalue_of(direct, 0, 1);
        Eigenvalue c = eigenvalue_of(direct, 1, 0);
        Eigenvalue d = eigenvalue_of(direct, 1, 1);
        Node *first =
            minus(builder, times(builder, d.value, planes[0]), times(builder, b.value, planes[1]));
        planes[1] = or_zero(builder, minus(builder, times(builder, a.value, planes[1]),
                                           times(builder, c.value, planes[0])));
        planes[0] = or_zero(builder, first);
        divisor = (Eigenvalue){
            minus(builder, times(builder, a.value, d.value), times(builder, b.value, c.value)),
            plus(builder, times(builder, a.size, absolute(builder, d.value)),
                 times(builder, b.size, absolute(builder, c.value)))};
    }
    Node *is_null = operate(builder, OP_LESS_EQUAL, absolute(builder, divisor.value),
                            scaled(builder, NULL_ROUNDINGS * real_epsilon(builder), divisor.size));
    Node *factor = choose(builder, is_null, NULL,
                          operate(builder, OP_DIVIDE, direct->per_size, divisor.value));
    for (int i = 0; i < PART_COUNT; i++)
        planes[i] = times(builder, planes[i], factor);
    return is_null;
}

// What the right side has in modes that the operator loses.
typedef struct {
    Node *constant, *others, *largest;
    Node *is_singular; // the constant mode is among them
} Losses;

static Losses find_losses(Direct *direct, Node *const planes[PART_COUNT], Node *is_null) {
    Builder *builder = direct->builder;
    const Box *modes = &direct->modes;
    Node *size = plus(builder, absolute(builder, planes[0]), absolute(builder, planes[1]));
    Node *is_constant = NULL;
    FOR_EACH_AXIS (axis, modes->axes)
        is_constant = both(builder, is_constant,
                           direct->forward.waves[axis].output_shift != 0
                               ? number(builder, 0)
                               : operate(builder, OP_EQUAL, index_along(builder, axis), NULL));
    Node *lost = choose(builder, is_null, size, NULL);
    return (Losses){reduce(builder, REDUCE_MAX, modes, choose(builder, is_constant, lost, NULL)),
                    reduce(builder, REDUCE_MAX, modes, choose(builder, is_constant, NULL, lost)),
                    reduce(builder, REDUCE_MAX, modes, size),
                    reduce(builder, REDUCE_MAX, modes, both(builder, is_constant, is_null))};
}

static void report_losses(Solver *solver, const Losses *losses, Node *mean_bulk) {
    Builder *builder = solver->builder;
    Node *allowed =
        plus(builder, scaled(builder, STRAY_ROUNDINGS * real_epsilon(builder), mean_bulk),
             times(builder, solver->request->tolerance, losses->largest));
    require(builder,
            operate(builder, OP_EQUAL, operate(builder, OP_LESS, allowed, losses->others), NULL),
            (Notice){{"the equation has no solution: its left side is 0 for a wave that the right "
                      "side has, with amplitude ",
                      ""},
                     .scalars = {losses->others->subject}});
    warn_of_dropped(solver, losses->constant, mean_bulk, NULL);
}

// The constant mode is a mean in which points on the sides count half.
static Node *with_mean_zero(Solver *solver, Node *solution, Node *is_singular) {
    Builder *builder = solver->builder;
    const Box *box = &solver->system->equations[0].box;
    if (node_is_constant(solver->unknowns[0].weight))
        return solution;
    Node *mean = scaled(builder, 1 / box_points(box), reduce(builder, REDUCE_SUM, box, solution));
    return minus(builder, solution, choose(builder, is_singular, mean, NULL));
}

// The samples that chose this method cannot have tried every value of the scalars.
static void require_evenness(Solver *solver, int equation) {
    Builder *builder = solver->builder;
    const TermList *terms = &solver->system->equations[equation].terms;
    Node *oddness = NULL;
    for (int i = 0; i < terms->count; i++) {
        FOR_EACH_AXIS (axis, solver->unknowns[equation].box->axes) {
            Node *own = terms->items[i].coefficient;
            Node *image = mirrored_coefficient(terms, &terms->items[i], axis);
            if (image != own && terms->items[i].halves[axis] != 0)
                oddness = operate(builder, OP_MAX, oddness,
                                  absolute(builder, minus(builder, own, image)));
        }
    }
    if (!oddness || node_is_constant(oddness))
        return;
    Node *allowed = scaled(builder, EVEN_ENOUGH, solver->unknowns[equation].row_size);
    require(builder, operate(builder, OP_EQUAL, operate(builder, OP_LESS, allowed, oddness), NULL),
            (Notice){.texts = {"the method fft no longer applies, since the coefficients are not "
                               "symmetric along each axis; ask for method = bicgstab"}});
}

Vector solve_directly(Solver *solver, const RightSide *right) {
    Builder *builder = solver->builder;
    for (int i = 0; i < solver->count; i++)
        require_evenness(solver, i);
    Direct direct = {
        solver, builder, forward_transform(solver), .falls = {.arena = builder->graph->arena},
        .per_size =
            or_zero(builder, ratio(builder, number(builder, 1), solver->unknowns[0].row_size))};
    const Box *points = &direct.forward.box;
    direct.modes = transform_output_box(&direct.forward);
    Model of_points = plain_model(builder, "right side", points, 0, RULE_NONE);
    Model of_modes = plain_model(builder, "modes", &direct.modes, 0, RULE_NONE);
    Node *planes[PART_COUNT] = {0};
    Node *bulk = NULL;
    for (int i = 0; i < solver->count; i++) {
        planes[i] = keep(builder, &of_points, right->values[i]);
        bulk = plus(builder, bulk, reduce(builder, REDUCE_SUM, points, right->bulk[i]));
    }
    transform_planes(builder, direct.forward, planes);
    Node *quotients[] = {planes[0], planes[1]};
    Losses losses = find_losses(&direct, planes, divide(&direct, quotients));
    for (int i = 0; i < PART_COUNT && planes[i]; i++) {
        planes[i] = lasting_array(builder, &of_modes);
        store_in(builder, planes[i], quotients[i]);
    }
    report_losses(solver, &losses, scaled(builder, 1 / box_points(points), bulk));
    transform_planes(builder, inverse_of(direct.forward), planes);
    set(builder, graph_leaf(builder->graph, OP_SCALAR, TYPE_NUMBER, SCALAR_ITERATIONS),
        number(builder, 1));
    Vector solution = new_vector(solver);
    for (int i = 0; i < solver->count; i++)
        solution[i] = with_mean_zero(solver, planes[i], losses.is_singular);
    return solution;
}
