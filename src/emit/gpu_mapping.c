// Prints how a GPU thread finds its cell. Blocks and grids have one dimension, and their numbers
// are taken apart by constants, so no shape meets the smaller limits of the other two.
#include "base/numbers.h"
#include "emit/gpu_scope.h"

static bool has_limits(const Scope *scope) {
    return scope->printer.kernel->limits.count > 0 && scope->form->kind == GPU_DIRECT;
}

const char *item_type(const Scope *scope) {
    return counter_type((double)scope->form->blocks * scope->form->threads);
}

Scope *open_block(Scope *parent, const char *blocks) {
    const char *type = item_type(parent);
    if (parent->form->grid < parent->form->blocks)
        return scope_open(
            parent, NULL,
            scope_format(parent, "for (%s block = BLOCK_NUMBER; block < %s; block += BLOCK_COUNT)",
                         type, blocks));
    Scope *scope = scope_open(parent, NULL, "");
    print_line(scope, "const %s block = BLOCK_NUMBER;", type);
    return scope;
}

// A block that shares tiles keeps all its threads, since they fill the tiles and meet at barriers.
static int64_t cells_reached(const GpuForm *form, int axis) {
    return form->tiles.count ? round_up(form->cells[axis], form->block[axis]) : form->cells[axis];
}

// Every value that the index variables take in the scope of a cell.
static Box cell_origins(const Scope *scope) {
    const GpuForm *form = scope->form;
    Box origins = scope->printer.kernel->box;
    FOR_EACH_AXIS (axis, origins.axes) {
        if (gpu_streams_along(form, axis))
            continue;
        origins.low[axis] = form->first[axis];
        origins.high[axis] =
            form->first[axis] + (cells_reached(form, axis) - 1) * form->points[axis] + 1;
    }
    return origins;
}

// A streaming thread changes its index along the march.
static void declare_index(Scope *scope, int axis, const char *cell) {
    const GpuForm *form = scope->form;
    const char *type = index_type(scope, axis);
    const char *index = scope_format(scope, "(%s)(%s)", type, cell);
    if (form->points[axis] > 1)
        index = scope_format(scope, "%s * %lld", index, (long long)form->points[axis]);
    if (form->first[axis] != 0)
        index = scope_format(scope, "%s + %lld", index, (long long)form->first[axis]);
    print_line(scope, "%s%s %s = %s;", gpu_streams_along(form, axis) ? "" : "const ", type,
               index_name(&scope->printer, axis), index);
}

static Scope *open_origins(Scope *block, const char *test) {
    Box origins = cell_origins(block);
    Scope *scope = scope_open(block, &origins, *test ? scope_format(block, "if (%s)", test) : "");
    scope->width = gpu_width(scope->form);
    return scope;
}

// The box is known only at the launch, and the kernel has declared its extents and its `items`.
static Scope *open_limited_cell(Scope *block) {
    const Kernel *kernel = block->printer.kernel;
    Scope *scope = open_origins(block, "BELOW(item, items)");
    const char *rest = "item";
    for (int i = kernel->order.count - 1; i >= 0; i--) {
        int axis = kernel->order.axes[i];
        const char *type = index_type(scope, axis);
        print_line(scope, "const %s %s = (%s)parameters[%d].as_i64 + (%s)(%s%s);", type,
                   index_name(&scope->printer, axis), type, scope->form->row.box + 2 * i, type,
                   rest, i > 0 ? scope_format(scope, " %% extent%d", i) : "");
        rest = scope_format(scope, "%s / extent%d", rest, i);
    }
    return scope;
}

static Scope *open_flat_cell(Scope *block) {
    const Kernel *kernel = block->printer.kernel;
    const GpuForm *form = block->form;
    print_line(block, "const %s item = block * %d + THREAD_NUMBER;", item_type(block),
               form->threads);
    if (has_limits(block))
        return open_limited_cell(block);
    int64_t cells[MAX_AXES];
    int64_t items = 1;
    for (int i = 0; i < kernel->order.count; i++)
        items *= cells[i] = form->cells[kernel->order.axes[i]];
    Scope *scope = open_origins(block, scope_format(block, "BELOW(item, %lld)", (long long)items));
    for (int i = 0; i < kernel->order.count; i++)
        declare_index(scope, kernel->order.axes[i],
                      print_digit(scope, "item", cells, kernel->order.count, i));
    return scope;
}

static void add_test(Text *tests, const char *value, int64_t limit) {
    text_format(tests, "%sBELOW(%s, %lld)", tests->length ? " && " : "", value, (long long)limit);
}

// Threads that only round a block up to whole waves are no members of it.
static int64_t count_members(const Scope *scope) {
    int64_t members = 1;
    FOR_EACH_AXIS (axis, scope->printer.kernel->box.axes)
        members *= scope->form->block[axis];
    return members;
}

// With tiles, threads that are no members follow thread 0, and store nothing.
static Scope *open_tiled_cell(Scope *block) {
    const AxisOrder *order = &block->printer.kernel->order;
    const GpuForm *form = block->form;
    int64_t sizes[MAX_AXES];
    int64_t counts[MAX_AXES];
    int64_t members = count_members(block);
    for (int i = 0; i < order->count; i++) {
        sizes[i] = form->block[order->axes[i]];
        counts[i] = divide_up(form->cells[order->axes[i]], sizes[i]);
    }
    Text tests = {.arena = block->printer.arena};
    const char *thread = "THREAD_NUMBER";
    if (members < form->threads && form->tiles.count)
        thread =
            scope_format(block, "(THREAD_NUMBER < %lld ? THREAD_NUMBER : 0)", (long long)members);
    else if (members < form->threads)
        add_test(&tests, thread, members);
    for (int i = 0; i < order->count; i++) {
        int axis = order->axes[i];
        print_line(block, "const u32 local%d = %s;", axis,
                   print_digit(block, thread, sizes, order->count, i));
        print_line(block, "const %s cell%d = %s * %lld + local%d;", item_type(block), axis,
                   print_digit(block, "block", counts, order->count, i), (long long)sizes[i], axis);
        if (!form->tiles.count && form->cells[axis] % sizes[i] != 0)
            add_test(&tests, scope_format(block, "cell%d", axis), form->cells[axis]);
    }
    Scope *scope = open_origins(block, text_string(&tests));
    for (int i = 0; i < order->count; i++)
        declare_index(scope, order->axes[i], scope_format(scope, "cell%d", order->axes[i]));
    return scope;
}

Scope *open_cell(Scope *block) {
    return block->form->is_flat ? open_flat_cell(block) : open_tiled_cell(block);
}

Scope *open_members(Scope *scope) {
    int64_t members = count_members(scope);
    if (scope->form->tiles.count == 0 || members == scope->form->threads)
        return scope;
    return scope_open(scope, NULL, scope_format(scope, "if (THREAD_NUMBER < %d)", (int)members));
}
