// Prints what a GPU thread computes and stores at the points of its cell. Each point is the
// kernel's expressions with the indices moved, so the graph itself shares their common loads.
#include "base/numbers.h"
#include "emit/gpu_scope.h"
#include "ir/fold.h"
#include "plan/indices.h"

// One output at the points of one row of the cell.
typedef struct {
    const KernelOutput *output;
    const CellPoint *points;
    const char *values[GPU_WIDEST];
    Node *guards[GPU_WIDEST]; // whether the point is in the output's box
} Lanes;

static Node *moved(Rewriter *rewriter, Node *node, int64_t context) {
    const int64_t *offsets = rewriter->data;
    if (node_is_uniform(node))
        return node;
    if (node->op == OP_INDEX)
        return offset_index(rewriter->graph, node->subject, offsets[node->subject]);
    return rewrite_operands(rewriter, node, context);
}

// A streaming thread takes one plane at a time.
static int64_t points_at_once(const GpuForm *form, int axis) {
    return axis == NO_AXIS || gpu_streams_along(form, axis) ? 1 : form->points[axis];
}

Cell expand_cell(Scope *scope) {
    const Printer *printer = &scope->printer;
    const Kernel *kernel = printer->kernel;
    const GpuForm *form = scope->form;
    Cell cell = {0};
    for (int64_t i = 0; i < points_at_once(form, form->outer_axis) * scope->width; i++) {
        CellPoint point = {.values = ARENA_ARRAY(printer->arena, Node *, kernel->outputs.count)};
        if (form->row_axis != NO_AXIS)
            point.offsets[form->row_axis] = i % scope->width;
        if (form->outer_axis != NO_AXIS)
            point.offsets[form->outer_axis] = i / scope->width;
        Rewriter rewriter = rewriter_create(printer->graph, moved, point.offsets);
        for (int j = 0; j < kernel->outputs.count; j++)
            point.values[j] = rewrite(&rewriter, kernel->outputs.items[j].value, 0);
        LIST_APPEND(printer->arena, cell, point);
    }
    return cell;
}

static Node *point_guard(Scope *scope, const Box *box, const int64_t *offsets) {
    return specialise(scope->printer.narrowing,
                      point_within(scope->printer.graph, box, box->axes, offsets));
}

static const char *print_point_element(Scope *scope, const Lanes *lanes, int lane) {
    Node *indices[MAX_ARRAY_AXES];
    point_indices(scope->printer.graph, lanes->output->box.axes, lanes->points[lane].offsets,
                  indices);
    return print_element(scope, lanes->output->array, indices);
}

static const char *print_condition(Scope *scope, Node *guard) {
    return node_is_constant(guard)
               ? ""
               : scope_format(scope, "if (%s) ", print_value(&scope->printer, guard));
}

static void print_single_lanes(Scope *scope, const Lanes *lanes) {
    const KernelOutput *output = lanes->output;
    for (int lane = 0; lane < scope->width; lane++) {
        if (node_equals_number(lanes->guards[lane], 0))
            continue;
        const char *condition = print_condition(scope, lanes->guards[lane]);
        const char *value = lanes->values[lane];
        if (output->array != NO_ARRAY)
            print_line(scope, "%s%s = %s;", condition, print_point_element(scope, lanes, lane),
                       value);
        else if (output->reduction == REDUCE_LAST)
            print_line(scope, "%stotal%d = %s;", condition, output->result, value);
        else
            print_line(scope, "%stotal%d = %s_%s(total%d, %s);", condition, output->result,
                       reduction_name(output->reduction), type_name(output->value->type),
                       output->result, value);
    }
}

// Whether the output's box holds each vector of a row either whole or not at all.
static bool has_whole_vectors(const Scope *scope, const Box *box) {
    int axis = scope->form->row_axis;
    return box->low[axis] % scope->width == 0 && box->high[axis] % scope->width == 0;
}

static void print_lanes(Scope *scope, const Lanes *lanes) {
    const KernelOutput *output = lanes->output;
    const Layout *layout = output->array == NO_ARRAY
                               ? NULL
                               : scope->printer.kernel->arrays.items[output->array].layout;
    Node *all = graph_binary(scope->printer.graph, OP_AND, lanes->guards[0],
                             lanes->guards[scope->width - 1]);
    if (scope->width == 1 || !layout || node_equals_number(all, 0) ||
        !layout_has_vectors(layout, scope->form->row_axis, scope->width)) {
        print_single_lanes(scope, lanes);
        return;
    }
    Text values = {.arena = scope->printer.arena};
    for (int lane = 0; lane < scope->width; lane++)
        text_format(&values, ", %s", lanes->values[lane]);
    const char *condition = print_condition(scope, all);
    print_line(scope, "%sSTORE_VECTOR(%s, %d, %s%s);", condition, storage_name(layout->storage),
               scope->width, print_point_element(scope, lanes, 0), text_string(&values));
    if (!*condition || has_whole_vectors(scope, &output->box))
        return;
    Scope *rest = scope_open(scope, NULL, "else");
    print_single_lanes(rest, lanes);
    scope_close(rest);
}

static Lanes compute_lanes(Scope *scope, const CellPoint *points, int number) {
    Printer *printer = &scope->printer;
    const KernelOutput *output = &printer->kernel->outputs.items[number];
    Lanes lanes = {output, .points = points};
    for (int lane = 0; lane < scope->width; lane++) {
        lanes.guards[lane] = point_guard(scope, &output->box, points[lane].offsets);
        if (node_equals_number(lanes.guards[lane], 0))
            continue;
        Node *value = specialise(printer->narrowing, points[lane].values[number]);
        lanes.values[lane] =
            output->array == NO_ARRAY
                ? print_value(printer, value)
                : print_for_storage(printer, value,
                                    printer->kernel->arrays.items[output->array].layout->storage);
    }
    return lanes;
}

// All the loads come before any store, since an array may be updated in place.
static void print_body(Scope *scope, const Cell *cell) {
    LIST(Lanes) all = {0};
    for (int i = 0; i < cell->count; i += scope->width)
        for (int j = 0; j < scope->printer.kernel->outputs.count; j++)
            LIST_APPEND(scope->printer.arena, all, compute_lanes(scope, &cell->items[i], j));
    for (int i = 0; i < all.count; i++)
        print_lanes(scope, &all.items[i]);
}

// The origins of the cells that lie within the interior along the split axes.
static Box interior_origins(const Scope *scope) {
    const GpuForm *form = scope->form;
    const Box *interior = &scope->printer.kernel->form.interior;
    Box origins = scope->printer.narrowing->box;
    FOR_EACH_AXIS (axis, form->split_axes) {
        int64_t step = points_at_once(form, axis);
        int64_t first = form->first[axis];
        int64_t low = first + round_up(interior->low[axis] - first, step);
        int64_t high = first + round_down(interior->high[axis] - first, step) - step + 1;
        if (low >= high)
            continue;
        origins.low[axis] = low;
        origins.high[axis] = high;
    }
    return origins;
}

void print_cell(Scope *scope, const Cell *cell) {
    Box origins = interior_origins(scope);
    Node *is_inside = point_guard(scope, &origins, NULL);
    if (node_is_constant(is_inside)) {
        print_body(scope, cell);
        return;
    }
    const char *test = print_value(&scope->printer, is_inside);
    Scope *inside = scope_open(scope, &origins, scope_format(scope, "if (%s)", test));
    print_body(inside, cell);
    scope_close(inside);
    Scope *outside = scope_open(scope, NULL, "else");
    print_body(outside, cell);
    scope_close(outside);
}
