// Prints the streaming form. A thread marches along the outer axis. For each column of an array
// that it reads, it keeps a queue of planes in registers, and gets only the foremost at each turn:
// its own columns from memory, a turn ahead, and its neighbours' from a shared tile if there is
// one.
#include <string.h>

#include "base/numbers.h"
#include "emit/gpu_scope.h"

typedef struct {
    Tap tap; // its offset along the march means nothing
    int64_t back, front;
    bool is_own;
    const SharedTile *tile; // that it fills if it is the thread's own, or else reads; may be NULL
} Column;

typedef struct {
    Scope *scope;
    const GpuForm *form;
    LIST(Column) columns;
} Stream;

static bool is_own_column(const GpuForm *form, const Tap *tap) {
    for (int axis = 0; axis < MAX_AXES; axis++) {
        int64_t points = axis == form->row_axis ? gpu_width(form) : 1;
        if (axis != form->outer_axis && (tap->offsets[axis] < 0 || tap->offsets[axis] >= points))
            return false;
    }
    return true;
}

static Column *include_tap(Stream *stream, Tap tap) {
    int64_t plane = tap.offsets[stream->form->outer_axis];
    tap.offsets[stream->form->outer_axis] = 0;
    for (int i = 0; i < stream->columns.count; i++) {
        Column *column = &stream->columns.items[i];
        if (column->tap.array != tap.array ||
            memcmp(column->tap.offsets, tap.offsets, sizeof tap.offsets) != 0)
            continue;
        column->back = smaller(column->back, plane);
        column->front = larger(column->front, plane);
        return column;
    }
    LIST_APPEND(stream->scope->printer.arena, stream->columns,
                (Column){tap, plane, plane, .is_own = is_own_column(stream->form, &tap)});
    return &stream->columns.items[stream->columns.count - 1];
}

static bool tile_holds(const GpuForm *form, const SharedTile *tile, const Tap *tap) {
    int64_t along = tap->offsets[form->row_axis];
    int64_t across = form->middle_axis == NO_AXIS ? 0 : tap->offsets[form->middle_axis];
    return tile_covers(form, tile, tap) && along >= -tile->halo[0][SIDE_LOW] &&
           along < gpu_width(form) + tile->halo[0][SIDE_HIGH] &&
           across >= -tile->halo[1][SIDE_LOW] && across <= tile->halo[1][SIDE_HIGH];
}

static void connect_tile(Stream *stream, const SharedTile *tile) {
    const GpuForm *form = stream->form;
    for (int i = 0; i < stream->columns.count; i++) {
        Column *column = &stream->columns.items[i];
        if (column->is_own || column->front > tile->plane || !tile_holds(form, tile, &column->tap))
            continue;
        column->tile = tile;
        column->front = tile->plane;
    }
    for (int lane = 0; lane < gpu_width(form); lane++) {
        Tap own = {tile->array, .type = tile->type};
        own.offsets[form->row_axis] = lane;
        own.offsets[form->outer_axis] = tile->plane;
        include_tap(stream, own)->tile = tile;
    }
}

static void find_columns(Stream *stream, const Cell *cell) {
    const Printer *printer = &stream->scope->printer;
    const Kernel *kernel = printer->kernel;
    for (int i = 0; i < cell->count; i++) {
        NodeList nodes =
            graph_reachable(printer->graph, cell->items[i].values, kernel->outputs.count);
        for (int j = 0; j < nodes.count; j++) {
            Tap tap;
            const Node *node = nodes.items[j];
            if (node->op == OP_LOAD && has_axis(node->axes, stream->form->outer_axis) &&
                load_is_tap(kernel, node, &tap))
                include_tap(stream, tap);
        }
    }
    for (int i = 0; i < stream->form->tiles.count; i++)
        connect_tile(stream, &stream->form->tiles.items[i]);
}

static Node *column_load(const Stream *stream, const Column *column, int64_t plane) {
    Tap tap = column->tap;
    tap.offsets[stream->form->outer_axis] = plane;
    return tap_load(stream->scope->printer.graph, stream->scope->printer.kernel, &tap);
}

static const char *queue_entry(const Stream *stream, const Column *column, int64_t plane) {
    return scope_format(stream->scope, "queue%d_%d", (int)(column - stream->columns.items),
                        (int)(plane - column->back));
}

// An own column has a further entry, for the plane that is on its way.
static int64_t last_entry(const Column *column) {
    return column->front + column->is_own;
}

static void load_entry(const Stream *stream, Scope *scope, const Column *column, int64_t entry,
                       int64_t plane) {
    const char *value = print_value(&scope->printer, column_load(stream, column, plane));
    print_line(scope, "%s = %s;", queue_entry(stream, column, entry), value);
}

// Starts the loads that are needed `turns` from now.
static void prefetch(const Stream *stream, Scope *scope, int turns) {
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        if (column->is_own)
            load_entry(stream, scope, column, column->front + turns, column->front + turns);
    }
    prefetch_halos(scope, turns);
}

// A column of one plane that is not the thread's own needs no register from turn to turn.
static bool has_queue(const Column *column) {
    return last_entry(column) > column->back;
}

static void declare_queues(const Stream *stream) {
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        Text names = {.arena = stream->scope->printer.arena};
        for (int64_t plane = column->back; plane <= last_entry(column); plane++)
            text_format(&names, "%s%s = 0", names.length ? ", " : "",
                        queue_entry(stream, column, plane));
        if (has_queue(column))
            print_line(stream->scope, "%s %s;", type_name(column->tap.type), text_string(&names));
    }
}

static void prime_queues(const Stream *stream) {
    Scope *scope = scope_open(stream->scope, NULL, "");
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        for (int64_t plane = column->back; plane < column->front; plane++)
            load_entry(stream, scope, column, plane, plane);
    }
    prefetch(stream, scope, 0);
    scope_close(scope);
}

static void share_own_columns(const Stream *stream, Scope *scope, const SharedTile *tile) {
    const char *lanes[GPU_WIDEST] = {0};
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        if (column->is_own && column->tile == tile)
            lanes[column->tap.offsets[stream->form->row_axis]] =
                queue_entry(stream, column, tile->plane);
    }
    fill_tile(scope, tile, lanes);
}

// Gives a column its foremost plane, and lets its queue stand for its loads.
static void complete_column(const Stream *stream, Scope *scope, const Column *column) {
    Printer *printer = &scope->printer;
    Node *foremost = column_load(stream, column, column->front);
    if (!column->is_own && column->tile)
        map_put(&printer->names, foremost, 0, read_tile(scope, column->tile, &column->tap));
    if (!has_queue(column))
        return;
    if (!column->is_own)
        load_entry(stream, scope, column, column->front, column->front);
    for (int64_t plane = column->back; plane <= column->front; plane++)
        map_put(&printer->names, column_load(stream, column, plane), 0,
                queue_entry(stream, column, plane));
}

static void advance_queues(const Stream *stream, Scope *scope) {
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        Text moves = {.arena = scope->printer.arena};
        for (int64_t plane = column->back; plane < last_entry(column); plane++)
            text_format(&moves, "%s%s = %s;", moves.length ? " " : "",
                        queue_entry(stream, column, plane), queue_entry(stream, column, plane + 1));
        if (moves.length)
            print_line(scope, "%s", text_string(&moves));
    }
}

// A tile has two buffers, so one barrier a turn keeps the writers clear of the readers.
static void print_turn(const Stream *stream, Scope *turn, const Cell *cell) {
    const char *index = index_name(&turn->printer, stream->form->outer_axis);
    for (int i = 0; i < stream->form->tiles.count; i++)
        share_own_columns(stream, turn, &stream->form->tiles.items[i]);
    Scope *ahead = scope_open(turn, NULL, scope_format(turn, "if (%s + 1 < end)", index));
    prefetch(stream, ahead, 1);
    scope_close(ahead);
    if (stream->form->tiles.count)
        print_line(turn, "BARRIER();");
    for (int i = 0; i < stream->columns.count; i++)
        complete_column(stream, turn, &stream->columns.items[i]);
    Scope *members = open_members(turn);
    print_cell(members, cell);
    if (members != turn)
        scope_close(members);
    advance_queues(stream, turn);
}

void print_stream(Scope *cell_scope) {
    const GpuForm *form = cell_scope->form;
    Stream stream = {cell_scope, .form = form};
    Cell cell = expand_cell(cell_scope);
    find_columns(&stream, &cell);
    int axis = form->outer_axis;
    const char *index = index_name(&cell_scope->printer, axis);
    const char *type = index_type(cell_scope, axis);
    print_line(cell_scope, "const %s end = min_%s(%s + %lld, %lld);", type, type, index,
               (long long)form->points[axis],
               (long long)cell_scope->printer.kernel->box.high[axis]);
    declare_queues(&stream);
    declare_tile_places(cell_scope);
    prime_queues(&stream);
    print_line(cell_scope, "#pragma unroll 1");
    Scope *turn = scope_open(cell_scope, NULL,
                             scope_format(cell_scope, "for (; %s < end; %s++%s)", index, index,
                                          form->tiles.count ? ", turn++" : ""));
    print_turn(&stream, turn, &cell);
    scope_close(turn);
}
