// Multigrid as a preconditioner: which grids there are, when they are set up, and the V-cycle.
#include <math.h>
#include <stdlib.h>

#include "lower/grid.h"

// Axes whose links are at least this share of the strongest are coarsened before the next sweeps.
#define STRONG 0.4
// Chebyshev's factors can amplify what has complex eigenvalues, so such operators get this.
#define PLAIN_DAMPING 0.75

const char *refuse_multigrid(const LinearSystem *system) {
    if (system->count > 1)
        return system->is_one_complex_unknown ? "the unknown is complex"
                                              : "there are several unknowns";
    const TermList *terms = &system->equations[0].terms;
    for (int i = 0; i < terms->count; i++)
        for (int axis = 0; axis < MAX_AXES; axis++)
            if (llabs(terms->items[i].halves[axis]) > 2)
                return "the equation reaches further than one point";
    return NULL;
}

static AxisSet linked_axes(const Grid *grid) {
    AxisSet linked = 0;
    FOR_EACH_AXIS (axis, grid_box(grid)->axes)
        for (int link = 0; link < LINK_COUNT; link++)
            if (grid->stencil.links[link] && link_offset(grid, link, axis) != 0)
                linked |= axis_bit(axis);
    return linked;
}

// Where the samples say nothing, as with a factor that starts at 0, the spacings decide.
static void guess_strengths(const Solver *solver, AxisSet linked, double *strengths) {
    bool are_known = true;
    FOR_EACH_AXIS (axis, linked)
        are_known &= isnormal(solver->traits->strengths[axis]);
    FOR_EACH_AXIS (axis, linked)
        strengths[axis] = are_known ? solver->traits->strengths[axis]
                                    : pow(solver->builder->program->axes[axis].spacing, -2);
}

// Dividing by this keeps the eigenvalues at or below 2, whatever the signs of the links.
static Node *safe_diagonal(Builder *builder, const Stencil *stencil) {
    Node *diagonal = stencil_diagonal(builder, stencil);
    Node *size = absolute(builder, diagonal);
    for (int link = 0; link < LINK_COUNT; link++)
        size = plus(builder, size, absolute(builder, stencil->links[link]));
    return times(builder, graph_unary(builder->graph, OP_SIGN, diagonal),
                 operate(builder, OP_MAX, absolute(builder, diagonal), scaled(builder, 0.5, size)));
}

// Gives the grid two sweeps that damp what the next one cannot show. Returns the axes to coarsen.
static AxisSet add_smoother(Solver *solver, Grid *grid, const double *strengths) {
    Builder *builder = solver->builder;
    AxisSet linked = linked_axes(grid);
    double strongest = 0;
    double total = 0;
    FOR_EACH_AXIS (axis, linked) {
        strongest = fmax(strongest, strengths[axis]);
        total += strengths[axis];
    }
    AxisSet strong = 0;
    double lowest = 1;
    FOR_EACH_AXIS (axis, linked) {
        if (!(strengths[axis] < STRONG * strongest)) {
            strong |= axis_bit(axis);
            lowest = fmin(lowest, strengths[axis] / total);
        }
    }
    grid->smooths = true;
    grid->inverse_diagonal = keep_on_grid(
        builder, grid, ratio(builder, number(builder, 1), safe_diagonal(builder, &grid->stencil)),
        NULL);
    for (int i = 0; i < 2; i++)
        grid->factors[i] = !solver->traits->is_symmetric
                               ? PLAIN_DAMPING
                               : 2 / (2 + lowest + (i ? -1 : 1) * (2 - lowest) * M_SQRT1_2);
    return strong;
}

static void add_coarser_grids(Solver *solver, Grid *grid, AxisSet uniform_axes) {
    double strengths[MAX_AXES] = {0};
    guess_strengths(solver, linked_axes(grid), strengths);
    for (AxisSet strong; (strong = add_smoother(solver, grid, strengths));) {
        FOR_EACH_AXIS (axis, strong) {
            grid = coarsen(solver->builder, grid, axis, uniform_axes, solver->traits->is_symmetric);
            strengths[axis] /= 4;
        }
    }
}

// The finest stencil is compared with the one that is stored, so no way of changing it is missed.
const Grid *set_up_multigrid(Solver *solver) {
    Builder *builder = solver->builder;
    bool is_symmetric = solver->traits->is_symmetric;
    AxisSet uniform_axes;
    Grid *finest = describe_finest_grid(solver, &uniform_axes);
    Node *is_set_up = lasting_scalar(builder);
    Node *changes = operate(builder, OP_EQUAL, is_set_up, NULL);
    int stored_stencil = builder->next_lasting;
    if (graph_can_change(builder->graph, finest->stencil.row_sum))
        keep_stencil(builder, finest, &finest->stencil, is_symmetric, &changes);
    builder->next_lasting = stored_stencil;
    Block *outer = begin_if(builder, changes);
    finest->stencil = keep_stencil(builder, finest, &finest->stencil, is_symmetric, NULL);
    add_coarser_grids(solver, finest, uniform_axes);
    set(builder, is_set_up, number(builder, 1));
    builder->block = outer;
    return finest;
}

static Node *defect(Builder *builder, const Grid *grid, Node *right, Node *values) {
    Node *applied = times(builder, grid->stencil.row_sum, values);
    for (int link = 0; link < LINK_COUNT; link++)
        if (grid->stencil.links[link])
            applied = plus(builder, applied,
                           times(builder, grid->stencil.links[link],
                                 minus(builder, across_link(builder, grid, values, link), values)));
    return minus(builder, right, applied);
}

// NULL values are zero. With their factors as scalars, the sweeps of a grid share their code.
static Node *sweep(Builder *builder, const Grid *grid, int which, Node *right, Node *values) {
    Node *damping = keep_number(builder, number(builder, grid->factors[which]));
    Node *factor = times(builder, damping, grid->inverse_diagonal);
    return plus(builder, values,
                times(builder, factor, values ? defect(builder, grid, right, values) : right));
}

static Node *restrict_values(Builder *builder, const Grid *fine, Node *values) {
    Node *above = times(builder, fine->lower_share, at_fine_point(builder, fine, values, 1));
    Node *below = times(builder, moved(builder, fine->upper_share, fine->axis, -1),
                        at_fine_point(builder, fine, values, -1));
    return plus(builder, plus(builder, at_fine_point(builder, fine, values, 0), above), below);
}

static Node *interpolate(Builder *builder, const Grid *fine, Node *values) {
    int axis = fine->axis;
    Node *index = index_along(builder, axis);
    Node *below = graph_unary(builder->graph, OP_HALVE, index);
    Node *between = plus(builder, times(builder, fine->lower_share, values),
                         times(builder, fine->upper_share, moved(builder, values, axis, 1)));
    Node *is_even =
        operate(builder, OP_EQUAL, operate(builder, OP_MODULO, index, number(builder, 2)), NULL);
    return choose(builder, is_even, at_index(builder, values, grid_box(fine), axis, below),
                  at_index(builder, between, grid_box(fine), axis, below));
}

static Node *cycle(Builder *builder, const Grid *grid, Node *right, bool is_finest);

static Node *coarse_correction(Builder *builder, const Grid *grid, Node *residual) {
    const Grid *coarser = grid->coarser;
    Node *right = keep(builder, &coarser->vectors, restrict_values(builder, grid, residual));
    return interpolate(builder, grid,
                       keep(builder, &coarser->vectors, cycle(builder, coarser, right, false)));
}

// The finest grid has few links and the most memory, so there some values are computed again
// instead of stored.
static Node *cycle(Builder *builder, const Grid *grid, Node *right, bool is_finest) {
    if (!grid->coarser)
        return times(builder, grid->inverse_diagonal, right);
    if (!grid->smooths)
        return coarse_correction(builder, grid, right);
    Node *values = sweep(builder, grid, 0, right, NULL);
    if (!is_finest)
        values = keep(builder, &grid->vectors, values);
    values = keep(builder, &grid->vectors, sweep(builder, grid, 1, right, values));
    Node *residual = keep(builder, &grid->vectors, defect(builder, grid, right, values));
    values = keep(builder, &grid->vectors,
                  plus(builder, values, coarse_correction(builder, grid, residual)));
    values = keep(builder, &grid->vectors, sweep(builder, grid, 1, right, values));
    return sweep(builder, grid, 0, right, values);
}

Node *run_cycle(Solver *solver, const Grid *finest, Node *residual) {
    Builder *builder = solver->builder;
    const Unknown *unknown = &solver->unknowns[0];
    Node *result = cycle(builder, finest, times(builder, unknown->weight, residual), true);
    return choose(builder, unknown->is_active, result, NULL);
}
