// Prints the kernel of fused steps. A thread keeps its place in the block's tile throughout. Along
// a periodic axis, places and planes run on past the ends, and only the indices wrap.
#include "plan/gpu_steps.h"

#include "emit/gpu_scope.h"
#include "ir/fold.h"
#include "plan/indices.h"

static const FusedSteps *fused_of(const Scope *scope) {
    return scope->form->fused;
}

static bool is_periodic(const Scope *scope, int axis) {
    return has_axis(fused_of(scope)->periodic_axes, axis);
}

static const char *plus(const Scope *scope, const char *name, int64_t offset) {
    if (offset == 0)
        return name;
    return scope_format(scope, "%s %c %lld", name, offset < 0 ? '-' : '+',
                        (long long)(offset < 0 ? -offset : offset));
}

static const char *queue_entry(const Scope *scope, const State *state, int64_t age) {
    return scope_format(scope, "queue%d_%lld", state->number, (long long)age);
}

// How far the reading's index is from the point's own.
static Node *distance_along(const Scope *scope, const Node *load, int axis) {
    Graph *graph = scope->printer.graph;
    Node *index = load->operands[axis_rank(scope->printer.kernel->box.axes, axis)];
    int followed;
    int64_t offset;
    if (node_is_offset_index(index, &followed, &offset) && followed == axis)
        return graph_integer(graph, offset);
    return graph_binary(graph, OP_SUBTRACT, index, offset_index(graph, axis, 0));
}

// Registers have no addresses, so near a side the plane is picked from those that it may be.
static const char *read_queue(Scope *scope, const Node *load, const Reading *reading) {
    const State *state = reading->state;
    Node *distance = distance_along(scope, load, scope->form->outer_axis);
    if (node_is_constant(distance))
        return queue_entry(scope, state, reading_age(reading, distance->value.integer));
    const char *name = print_value(&scope->printer, distance);
    Text choice = {.arena = scope->printer.arena};
    for (int64_t plane = reading->planes.low; plane < reading->planes.high; plane++)
        text_format(&choice, "%s == %lld ? %s : ", name, (long long)plane,
                    queue_entry(scope, state, reading_age(reading, plane)));
    text_append(&choice, queue_entry(scope, state, reading_age(reading, reading->planes.high)));
    return text_string(&choice);
}

static const char *read_ring(Scope *scope, const Node *load, const Reading *reading) {
    Printer *printer = &scope->printer;
    Graph *graph = printer->graph;
    const State *state = reading->state;
    const AxisOrder *order = &printer->kernel->order;
    Node *neighbour = distance_along(scope, load, order->axes[1]);
    if (order->count > 2) {
        Node *width = graph_integer(graph, scope->form->block[order->axes[2]]);
        neighbour = graph_binary(graph, OP_ADD, graph_binary(graph, OP_MULTIPLY, neighbour, width),
                                 distance_along(scope, load, order->axes[2]));
    }
    int64_t turns_ago = reading_age(reading, 0) - state->ring_ages.low;
    Node *plane = graph_binary(graph, OP_ADD, distance_along(scope, load, order->axes[0]),
                               graph_integer(graph, ring_planes(state) - turns_ago));
    const char *ahead = print_value(printer, plane);
    return scope_format(scope, "ring%d[(turn + %s) %% %lld][thread + %s]", state->number, ahead,
                        (long long)ring_planes(state), print_value(printer, neighbour));
}

static const char *print_level_load(Printer *printer, const Node *load) {
    Scope *scope = (Scope *)printer;
    const Reading *reading = reading_of(fused_of(scope), load);
    if (!reading)
        return print_gpu_load(printer, load);
    return declare_like(printer, load,
                        reading->is_own ? read_queue(scope, load, reading)
                                        : read_ring(scope, load, reading));
}

static void add_test(Text *tests, const char *value, const char *low, const char *high) {
    text_format(tests, "%s%s >= %s && %s < %s", tests->length ? " && " : "", value, low, value,
                high);
}

static void test_range(const Scope *scope, Text *tests, const char *value, int64_t low,
                       int64_t high) {
    add_test(tests, value, scope_format(scope, "%lld", (long long)low),
             scope_format(scope, "%lld", (long long)high));
}

// Whether the thread's place and the level's plane are within `beyond` of the block's own points,
// and along `bounded` within the box.
static const char *place_test(const Scope *scope, const Offsets *beyond, const Box *box,
                              AxisSet bounded) {
    const Kernel *kernel = scope->printer.kernel;
    int outer = scope->form->outer_axis;
    Text tests = {.arena = scope->printer.arena};
    add_test(&tests, scope_format(scope, "place%d", outer), plus(scope, "start", beyond[outer].low),
             plus(scope, "end", beyond[outer].high));
    FOR_EACH_AXIS (axis, inner_axes(kernel))
        test_range(scope, &tests, scope_format(scope, "local%d", axis), beyond[axis].low,
                   fused_of(scope)->owned[axis] + beyond[axis].high);
    FOR_EACH_AXIS (axis, bounded)
        test_range(scope, &tests, scope_format(scope, "place%d", axis), box->low[axis],
                   box->high[axis]);
    return text_string(&tests);
}

static void declare_index(Scope *scope, int axis) {
    const char *type = index_type(scope, axis);
    const char *place = scope_format(scope, "place%d", axis);
    if (is_periodic(scope, axis))
        place = scope_format(scope, "modulo_%s(%s, %lld)", type, place,
                             (long long)scope->printer.kernel->box.high[axis]);
    print_line(scope, "const %s %s = %s;", type, index_name(&scope->printer, axis), place);
}

static const char *print_own_element(Scope *scope, const State *state) {
    Node *indices[MAX_ARRAY_AXES];
    point_indices(scope->printer.graph, state->layout->box.axes, NULL, indices);
    return print_element(scope, state->array, indices);
}

static void print_values(Scope *scope, const Level *level) {
    Printer *printer = &scope->printer;
    for (int i = 0; i < level->states.count; i++) {
        const State *state = level->states.items[i];
        const char *value =
            state->is_input
                ? print_own_element(scope, state)
                : print_for_storage(printer, specialise(printer->narrowing, state->value),
                                    state->layout->storage);
        print_line(scope, "%s = %s;", queue_entry(scope, state, 0), value);
    }
}

// A block's threads are all in one plane, so a body for the interior planes splits no wave.
static void print_bodies(Scope *scope, const Level *level) {
    int axis = scope->form->outer_axis;
    if (is_periodic(scope, axis) || box_extent(&level->interior, axis) == 0 ||
        box_same_range(&level->interior, &level->box, axis_bit(axis))) {
        print_values(scope, level);
        return;
    }
    Box planes = level->box;
    planes.low[axis] = level->interior.low[axis];
    planes.high[axis] = level->interior.high[axis];
    Text test = {.arena = scope->printer.arena};
    test_range(scope, &test, index_name(&scope->printer, axis), planes.low[axis],
               planes.high[axis]);
    Scope *inside = scope_open(scope, &planes, scope_format(scope, "if (%s)", text_string(&test)));
    print_values(inside, level);
    scope_close(inside);
    Scope *outside = scope_open(scope, NULL, "else");
    print_values(outside, level);
    scope_close(outside);
}

static void print_stores(Scope *scope, const Level *level) {
    static const Offsets OWN_POINTS[MAX_AXES];
    for (int i = 0; i < level->states.count; i++) {
        const State *state = level->states.items[i];
        if (!state->is_final)
            continue;
        const Box *box = &state->layout->box;
        const char *element = print_own_element(scope, state);
        print_line(scope, "if (%s)", place_test(scope, OWN_POINTS, box, box->axes));
        print_line(scope, "    %s = %s;", element, queue_entry(scope, state, 0));
    }
}

static void print_level(Scope *turn, const Level *level) {
    int outer = turn->form->outer_axis;
    Scope *plane = scope_open(turn, NULL, "");
    print_line(plane, "const %s place%d = %s;", index_type(plane, outer), outer,
               plus(plane, "front", -level->lag));
    const char *test = place_test(plane, level->needed, &level->box,
                                  level->box.axes & ~fused_of(plane)->periodic_axes);
    Scope *scope = scope_open(plane, &level->box, scope_format(plane, "if (%s)", test));
    declare_index(scope, outer);
    print_bodies(scope, level);
    print_stores(scope, level);
    scope_close(scope);
    scope_close(plane);
}

static void print_turn(Scope *turn) {
    const FusedSteps *fused = fused_of(turn);
    const StateList *states = &fused->states;
    for (int i = 0; i < fused->fetches.count; i++)
        print_level(turn, fused->fetches.items[i]);
    bool has_rings = false;
    for (int i = 0; i < states->count; i++) {
        const State *state = states->items[i];
        has_rings |= state->has_ring;
        if (state->has_ring)
            print_line(turn, "ring%d[turn %% %lld][thread] = %s;", state->number,
                       (long long)ring_planes(state),
                       queue_entry(turn, state, state->ring_ages.low));
    }
    if (has_rings)
        print_line(turn, "BARRIER();");
    for (int i = 0; i < fused->levels.count; i++)
        print_level(turn, fused->levels.items[i]);
    for (int i = 0; i < states->count; i++)
        for (int64_t age = states->items[i]->oldest; age > 0; age--)
            print_line(turn, "%s = %s;", queue_entry(turn, states->items[i], age),
                       queue_entry(turn, states->items[i], age - 1));
}

static void declare_queue(Scope *scope, const State *state) {
    Text names = {.arena = scope->printer.arena};
    for (int64_t age = 0; age <= state->oldest; age++)
        text_format(&names, "%s%s = 0", age ? ", " : "", queue_entry(scope, state, age));
    print_line(scope, "%s %s;", storage_name(state->layout->storage), text_string(&names));
}

// The first point that the block stores, along the axis at that place in the kernel's order.
static const char *print_corner(Scope *scope, int place) {
    const Kernel *kernel = scope->printer.kernel;
    int64_t counts[MAX_AXES];
    for (int i = 0; i < kernel->order.count; i++)
        counts[i] = scope->form->cells[kernel->order.axes[i]];
    int axis = kernel->order.axes[place];
    const char *corner =
        scope_format(scope, "(%s)(%s) * %lld", index_type(scope, axis),
                     print_digit(scope, "block", counts, kernel->order.count, place),
                     (long long)fused_of(scope)->owned[axis]);
    return plus(scope, corner, kernel->box.low[axis]);
}

// A local place counts from the block's corner. Threads that only round the block up to whole
// waves lie beyond its halo, where no level is computed.
static void declare_places(Scope *scope) {
    const Kernel *kernel = scope->printer.kernel;
    const FusedSteps *fused = fused_of(scope);
    int outer = scope->form->outer_axis;
    const char *type = index_type(scope, outer);
    print_line(scope, "const %s start = %s;", type, print_corner(scope, 0));
    print_line(scope, "const %s end = min_%s(start + %lld, %lld);", type, type,
               (long long)fused->owned[outer], (long long)kernel->box.high[outer]);
    const char *local = "thread";
    for (int i = kernel->order.count - 1; i > 0; i--) {
        int axis = kernel->order.axes[i];
        long long size = scope->form->block[axis];
        const char *digit = i > 1 ? scope_format(scope, "%s %% %lld", local, size) : local;
        print_line(scope, "const i32 local%d = %s;", axis,
                   plus(scope, digit, fused->halo[axis].low));
        print_line(scope, "const %s place%d = %s + local%d;", index_type(scope, axis), axis,
                   print_corner(scope, i), axis);
        declare_index(scope, axis);
        local = scope_format(scope, "%s / %lld", local, size);
    }
}

// The turns are counted on from one block to the next, so the rings need no barrier in between.
void print_fused_steps(Scope *root) {
    const FusedSteps *fused = fused_of(root);
    const GpuForm *form = root->form;
    root->printer.load = print_level_load;
    for (int i = 0; i < fused->states.count; i++) {
        const State *state = fused->states.items[i];
        if (state->has_ring)
            print_line(root, "SHARED %s ring%d[%lld][%d];", storage_name(state->layout->storage),
                       state->number, (long long)ring_planes(state), form->threads);
    }
    print_line(root, "const i32 thread = THREAD_NUMBER;");
    print_line(root, "u32 turn = 0;");
    Scope *block = open_block(root, scope_format(root, "%lld", (long long)form->blocks));
    declare_places(block);
    for (int i = 0; i < fused->states.count; i++)
        if (state_has_queue(fused->states.items[i]))
            declare_queue(block, fused->states.items[i]);
    print_line(block, "#pragma unroll 1");
    Scope *turn = scope_open(block, NULL,
                             scope_format(block, "for (%s front = %s; front < %s; front++, turn++)",
                                          index_type(block, form->outer_axis),
                                          plus(block, "start", fused->fronts.low),
                                          plus(block, "end", fused->fronts.high)));
    print_turn(turn);
    scope_close(turn);
    scope_close(block);
}
