// Prints a streaming kernel's tiles in shared memory. Each thread writes its own points from its
// registers, and the halo's cells are dealt out to all the threads, which load them a turn ahead.
#include "base/numbers.h"
#include "emit/gpu_scope.h"

static int tile_number(const Scope *scope, const SharedTile *tile) {
    return (int)(tile - scope->form->tiles.items);
}

static int own_rows(const SharedTile *tile) {
    return tile->rows - tile->halo[1][SIDE_LOW] - tile->halo[1][SIDE_HIGH];
}

static int halo_cells(const SharedTile *tile) {
    int own_width = tile->width - tile->halo[0][SIDE_LOW] - tile->halo[0][SIDE_HIGH];
    return tile->width * tile->rows - own_rows(tile) * own_width;
}

static int halo_rounds(const Scope *scope, const SharedTile *tile) {
    return (int)divide_up(halo_cells(tile), scope->form->threads);
}

void declare_tiles(Scope *root) {
    const GpuForm *form = root->form;
    for (int i = 0; i < form->tiles.count; i++) {
        const SharedTile *tile = &form->tiles.items[i];
        print_line(root, "SHARED VECTOR(%s, %d) tile%d[2][%d];", type_name(tile->type),
                   gpu_width(form), i, tile->width * tile->rows / gpu_width(form));
    }
    if (form->tiles.count)
        print_line(root, "u32 turn = 0;");
}

static void declare_places_in(Scope *scope, const SharedTile *tile) {
    const GpuForm *form = scope->form;
    const int *along = tile->halo[0];
    const int *across = tile->halo[1];
    int number = tile_number(scope, tile);
    const char *row =
        form->middle_axis == NO_AXIS ? "0" : scope_format(scope, "local%d", form->middle_axis);
    print_line(scope, "const i32 centre%d = (%s + %d) * %d + local%d * %d + %d;", number, row,
               across[SIDE_LOW], tile->width, form->row_axis, gpu_width(form), along[SIDE_LOW]);
    const char *shape =
        scope_format(scope, "%d, %d, %d, %d, %d, %d", tile->width, along[SIDE_LOW],
                     along[SIDE_HIGH], across[SIDE_LOW], own_rows(tile), across[SIDE_HIGH]);
    for (int round = 0; round < halo_rounds(scope, tile); round++) {
        print_line(scope, "const i32 place%d_%d = halo_place(min_i32(THREAD_NUMBER + %d, %d), %s);",
                   number, round, round * form->threads, halo_cells(tile) - 1, shape);
        print_line(scope, "%s halo%d_%d;", type_name(tile->type), number, round);
    }
}

void declare_tile_places(Scope *cell_scope) {
    const GpuForm *form = cell_scope->form;
    int axes[] = {form->row_axis, form->middle_axis};
    for (int i = 0; i < 2 && axes[i] != NO_AXIS && form->tiles.count; i++)
        print_line(cell_scope, "const %s corner%d = %s - (i32)local%d * %d;",
                   index_type(cell_scope, axes[i]), axes[i],
                   index_name(&cell_scope->printer, axes[i]), axes[i], (int)form->points[axes[i]]);
    for (int i = 0; i < form->tiles.count; i++)
        declare_places_in(cell_scope, &form->tiles.items[i]);
}

// Within its scope the index variables are those of the halo's cell, so no outer name holds there.
static void load_halo_cell(Scope *parent, const SharedTile *tile, int round, int turns) {
    const GpuForm *form = parent->form;
    int axes[] = {form->row_axis, form->middle_axis};
    int number = tile_number(parent, tile);
    Box box = parent->printer.narrowing->box;
    for (int i = 0; i < 2 && axes[i] != NO_AXIS; i++) {
        box.low[axes[i]] -= tile->halo[i][SIDE_LOW];
        box.high[axes[i]] += tile->halo[i][SIDE_HIGH] + form->points[axes[i]] - 1;
    }
    Scope *scope = scope_open(parent, &box, "");
    Printer *printer = &scope->printer;
    printer->outer = NULL;
    scope->width = 1;
    for (int i = 0; i < 2 && axes[i] != NO_AXIS; i++)
        print_line(scope, "const %s %s = corner%d + place%d_%d %c %d - %d;",
                   index_type(scope, axes[i]), index_name(printer, axes[i]), axes[i], number, round,
                   i == 0 ? '%' : '/', tile->width, tile->halo[i][SIDE_LOW]);
    Tap tap = {tile->array, .type = tile->type};
    tap.offsets[form->outer_axis] = tile->plane + turns;
    const char *value = print_value(printer, tap_load(printer->graph, printer->kernel, &tap));
    print_line(scope, "halo%d_%d = %s;", number, round, value);
    scope_close(scope);
}

void prefetch_halos(Scope *scope, int turns) {
    for (int i = 0; i < scope->form->tiles.count; i++) {
        const SharedTile *tile = &scope->form->tiles.items[i];
        for (int round = 0; round < halo_rounds(scope, tile); round++)
            load_halo_cell(scope, tile, round, turns);
    }
}

void fill_tile(Scope *scope, const SharedTile *tile, const char *const *lanes) {
    int number = tile_number(scope, tile);
    const char *type = type_name(tile->type);
    Text values = {.arena = scope->printer.arena};
    for (int lane = 0; lane < scope->width; lane++)
        text_format(&values, ", %s", lanes[lane]);
    print_line(scope, "%s *const plane%d = tile%d[turn %% 2][0].at;", type, number, number);
    Scope *members = open_members(scope);
    print_line(members, "STORE_VECTOR(%s, %d, plane%d[centre%d]%s);", type, scope->width, number,
               number, text_string(&values));
    if (members != scope)
        scope_close(members);
    for (int round = 0; round < halo_rounds(scope, tile); round++)
        print_line(scope, "if (THREAD_NUMBER + %d < %d) plane%d[place%d_%d] = halo%d_%d;",
                   round * scope->form->threads, halo_cells(tile), number, number, round, number,
                   round);
}

// The vectors that have been read from a tile are named under it and their place.
const char *read_tile(Scope *scope, const SharedTile *tile, const Tap *tap) {
    const GpuForm *form = scope->form;
    int64_t place = tap->offsets[form->row_axis];
    if (form->middle_axis != NO_AXIS)
        place += tap->offsets[form->middle_axis] * tile->width;
    int lane = (int)modulo(place, scope->width);
    const char *vector = map_get(&scope->printer.names, tile, place - lane);
    if (!vector) {
        const char *type = scope_format(scope, "%s, %d", type_name(tile->type), scope->width);
        int number = tile_number(scope, tile);
        vector = declare_value(&scope->printer, false, scope_format(scope, "VECTOR(%s)", type),
                               scope_format(scope, "LOAD_VECTOR(%s, plane%d[centre%d + %d])", type,
                                            number, number, (int)(place - lane)));
        map_put(&scope->printer.names, tile, place - lane, vector);
    }
    return scope_format(scope, "%s.at[%d]", vector, lane);
}
