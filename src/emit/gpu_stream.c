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

static int tile_number(const Stream *stream, const SharedTile *tile) {
    return (int)(tile - stream->form->tiles.items);
}

static int64_t own_rows(const SharedTile *tile) {
    return tile->rows - tile->halo[1][SIDE_LOW] - tile->halo[1][SIDE_HIGH];
}

static int64_t halo_cells(const SharedTile *tile) {
    return tile->width * tile->rows -
           own_rows(tile) * (tile->width - tile->halo[0][SIDE_LOW] - tile->halo[0][SIDE_HIGH]);
}

// The halo's cells are dealt out to the block's threads, in this many rounds.
static int halo_rounds(const Stream *stream, const SharedTile *tile) {
    return (int)divide_up(halo_cells(tile), stream->form->threads);
}

static void declare_tile_places(const Stream *stream, const SharedTile *tile) {
    Scope *scope = stream->scope;
    const GpuForm *form = stream->form;
    int number = tile_number(stream, tile);
    const char *row =
        form->middle_axis == NO_AXIS ? "0" : scope_format(scope, "local%d", form->middle_axis);
    print_line(scope, "const i32 centre%d = (%s + %d) * %d + local%d * %d + %d;", number, row,
               (int)tile->halo[1][SIDE_LOW], (int)tile->width, form->row_axis, gpu_width(form),
               (int)tile->halo[0][SIDE_LOW]);
    for (int round = 0; round < halo_rounds(stream, tile); round++) {
        print_line(scope,
                   "const i32 place%d_%d = halo_place(min_i32(THREAD_NUMBER + %d, %d), %d, %d, %d, "
                   "%d, %d, %d);",
                   number, round, round * form->threads, (int)halo_cells(tile) - 1,
                   (int)tile->width, (int)tile->halo[0][SIDE_LOW], (int)tile->halo[0][SIDE_HIGH],
                   (int)tile->halo[1][SIDE_LOW], (int)own_rows(tile),
                   (int)tile->halo[1][SIDE_HIGH]);
        print_line(scope, "%s halo%d_%d;", type_name(tile->type), number, round);
    }
}

// Within its scope, the index variables are those of the halo's cell.
static void load_halo_cell(const Stream *stream, Scope *parent, const SharedTile *tile, int round,
                           int64_t plane) {
    const GpuForm *form = stream->form;
    int axes[] = {form->row_axis, form->middle_axis};
    int number = tile_number(stream, tile);
    Box box = parent->printer.narrowing->box;
    for (int i = 0; i < 2 && axes[i] != NO_AXIS; i++) {
        box.low[axes[i]] -= tile->halo[i][SIDE_LOW];
        box.high[axes[i]] += tile->halo[i][SIDE_HIGH] + form->points[axes[i]] - 1;
    }
    Scope *scope = scope_open(parent, &box, "");
    scope->printer.outer = NULL;
    scope->width = 1;
    for (int i = 0; i < 2 && axes[i] != NO_AXIS; i++)
        print_line(scope, "const %s %s = corner%d + place%d_%d %c %d - %d;",
                   index_type(scope, axes[i]), index_name(&scope->printer, axes[i]), axes[i],
                   number, round, i == 0 ? '%' : '/', (int)tile->width,
                   (int)tile->halo[i][SIDE_LOW]);
    Column column = {.tap = {tile->array, .type = tile->type}};
    const char *value = print_value(&scope->printer, column_load(stream, &column, plane));
    print_line(scope, "halo%d_%d = %s;", number, round, value);
    scope_close(scope);
}

// Starts the loads that are needed `turns` from now.
static void prefetch(const Stream *stream, Scope *scope, int turns) {
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        if (column->is_own)
            load_entry(stream, scope, column, column->front + turns, column->front + turns);
    }
    for (int i = 0; i < stream->form->tiles.count; i++) {
        const SharedTile *tile = &stream->form->tiles.items[i];
        for (int round = 0; round < halo_rounds(stream, tile); round++)
            load_halo_cell(stream, scope, tile, round, tile->plane + turns);
    }
}

static void declare_registers(const Stream *stream) {
    Scope *scope = stream->scope;
    const GpuForm *form = stream->form;
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        Text names = {.arena = scope->printer.arena};
        for (int64_t plane = column->back; plane <= last_entry(column); plane++)
            text_format(&names, "%s%s = 0", names.length ? ", " : "",
                        queue_entry(stream, column, plane));
        print_line(scope, "%s %s;", type_name(column->tap.type), text_string(&names));
    }
    int axes[] = {form->row_axis, form->middle_axis};
    for (int i = 0; i < 2 && axes[i] != NO_AXIS && form->tiles.count; i++)
        print_line(scope, "const %s corner%d = %s - (i32)local%d * %d;", index_type(scope, axes[i]),
                   axes[i], index_name(&scope->printer, axes[i]), axes[i],
                   (int)form->points[axes[i]]);
    for (int i = 0; i < form->tiles.count; i++)
        declare_tile_places(stream, &form->tiles.items[i]);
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

static const char *if_member(const Stream *stream) {
    int64_t members = 1;
    FOR_EACH_AXIS (axis, stream->scope->printer.kernel->box.axes)
        members *= stream->form->block[axis];
    return stream->form->tiles.count && members < stream->form->threads
               ? scope_format(stream->scope, "if (THREAD_NUMBER < %d)", (int)members)
               : "";
}

static void fill_tile(const Stream *stream, Scope *scope, const SharedTile *tile) {
    int number = tile_number(stream, tile);
    const char *type = type_name(tile->type);
    const char *lanes[4] = {0};
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        if (column->is_own && column->tile == tile)
            lanes[column->tap.offsets[stream->form->row_axis]] =
                queue_entry(stream, column, tile->plane);
    }
    Text values = {.arena = scope->printer.arena};
    for (int lane = 0; lane < scope->width; lane++)
        text_format(&values, ", %s", lanes[lane]);
    print_line(scope, "%s *const plane%d = tile%d[turn %% 2][0].at;", type, number, number);
    const char *condition = if_member(stream);
    print_line(scope, "%s%sSTORE_VECTOR(%s, %d, plane%d[centre%d]%s);", condition,
               *condition ? " " : "", type, scope->width, number, number, text_string(&values));
    for (int round = 0; round < halo_rounds(stream, tile); round++)
        print_line(scope, "if (THREAD_NUMBER + %d < %d) plane%d[place%d_%d] = halo%d_%d;",
                   round * stream->form->threads, (int)halo_cells(tile), number, number, round,
                   number, round);
}

// The vectors that have been read from a tile are named under it and their place.
static void read_tile(const Stream *stream, Scope *scope, const Column *column) {
    const GpuForm *form = stream->form;
    const SharedTile *tile = column->tile;
    int64_t place = column->tap.offsets[form->row_axis];
    if (form->middle_axis != NO_AXIS)
        place += column->tap.offsets[form->middle_axis] * tile->width;
    int lane = (int)modulo(place, scope->width);
    const char *vector = map_get(&scope->printer.names, tile, place - lane);
    if (!vector) {
        const char *type = scope_format(scope, "%s, %d", type_name(tile->type), scope->width);
        int number = tile_number(stream, tile);
        vector = declare_value(&scope->printer, false, scope_format(scope, "VECTOR(%s)", type),
                               scope_format(scope, "LOAD_VECTOR(%s, plane%d[centre%d + %d])", type,
                                            number, number, (int)(place - lane)));
        map_put(&scope->printer.names, tile, place - lane, vector);
    }
    print_line(scope, "%s = %s.at[%d];", queue_entry(stream, column, column->front), vector, lane);
}

// Gives the other columns their foremost planes, and lets the queues stand for the loads.
static void complete_queues(const Stream *stream, Scope *scope) {
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        if (!column->is_own && column->tile)
            read_tile(stream, scope, column);
        else if (!column->is_own)
            load_entry(stream, scope, column, column->front, column->front);
    }
    for (int i = 0; i < stream->columns.count; i++) {
        const Column *column = &stream->columns.items[i];
        for (int64_t plane = column->back; plane <= column->front; plane++)
            map_put(&scope->printer.names, column_load(stream, column, plane), 0,
                    queue_entry(stream, column, plane));
    }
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
        fill_tile(stream, turn, &stream->form->tiles.items[i]);
    Scope *ahead = scope_open(turn, NULL, scope_format(turn, "if (%s + 1 < end)", index));
    prefetch(stream, ahead, 1);
    scope_close(ahead);
    if (stream->form->tiles.count)
        print_line(turn, "BARRIER();");
    complete_queues(stream, turn);
    Scope *members = *if_member(stream) ? scope_open(turn, NULL, if_member(stream)) : turn;
    print_cell(members, cell);
    if (members != turn)
        scope_close(members);
    advance_queues(stream, turn);
}

void declare_tiles(Scope *root) {
    const GpuForm *form = root->form;
    for (int i = 0; i < form->tiles.count; i++) {
        const SharedTile *tile = &form->tiles.items[i];
        print_line(root, "SHARED VECTOR(%s, %d) tile%d[2][%d];", type_name(tile->type),
                   gpu_width(form), i, (int)(tile->width * tile->rows / gpu_width(form)));
    }
    if (form->tiles.count)
        print_line(root, "u32 turn = 0;");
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
    declare_registers(&stream);
    prime_queues(&stream);
    print_line(cell_scope, "#pragma unroll 1");
    Scope *turn = scope_open(cell_scope, NULL,
                             scope_format(cell_scope, "for (; %s < end; %s++%s)", index, index,
                                          form->tiles.count ? ", turn++" : ""));
    print_turn(&stream, turn, &cell);
    scope_close(turn);
}
