#include "emit/cpu_access.h"

#include "base/numbers.h"
#include "ir/fold.h"
#include "plan/indices.h"

// An element's address: a pointer that is fixed along the row, plus a constant, plus the indices
// that change along the row.
typedef struct {
    int array;
    const Layout *layout;
    const char *row;
    int64_t displacement;
    int moving_count;
    const Node *moving[MAX_ARRAY_AXES];
    int moving_axes[MAX_ARRAY_AXES]; // of the array
} Address;

static const char *declare_pointer(Printer *printer, Text *text, const char *indent,
                                   const Layout *layout, const char *expression) {
    const char *name = arena_format(printer->arena, "p%d", printer->name_count++);
    text_format(text, "%s%s *%s = %s;\n", indent, storage_name(layout->storage), name, expression);
    return name;
}

// `bases` has the part of each index that is fixed along the row but not constant, or 0.
static const char *row_pointer(Printer *printer, const Address *address, Node **bases) {
    AxisSet axes = address->layout->box.axes;
    Node *key = graph_list(printer->graph, bases, axis_count(axes));
    const char *name = map_get(&printer->row_pointers, key, address->array);
    if (name)
        return name;
    Text sum = {.arena = printer->arena};
    text_append(&sum, array_name(printer, address->array));
    FOR_EACH_AXIS (axis, axes)
        if (!node_is_constant(bases[axis_rank(axes, axis)]))
            text_format(&sum, " + %s * %lld", print_value(printer, bases[axis_rank(axes, axis)]),
                        (long long)address->layout->strides[axis]);
    name = declare_pointer(printer, &printer->head, "    ", address->layout, text_string(&sum));
    map_put(&printer->row_pointers, key, address->array, name);
    return name;
}

static Address address_of(Printer *printer, const Node *element) {
    Address address = {element->subject,
                       .layout = printer->kernel->arrays.items[element->subject].layout};
    AxisSet axes = address.layout->box.axes;
    Node *bases[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, axes) {
        Node *index = element->operands[axis_rank(axes, axis)];
        int64_t constant = 0;
        Node *base = NULL;
        if (changes_along_row(printer, index)) {
            address.moving[address.moving_count] = index;
            address.moving_axes[address.moving_count++] = axis;
        } else {
            base = index_split(index, &constant);
        }
        bases[axis_rank(axes, axis)] = base ? base : graph_integer(printer->graph, 0);
        address.displacement += constant * address.layout->strides[axis];
    }
    address.row = row_pointer(printer, &address, bases);
    return address;
}

static int64_t moving_stride(const Address *address, int which) {
    return address->layout->strides[address->moving_axes[which]];
}

// Whether the lanes are at the row's own index plus `offset`.
static bool follows_row(const Address *address, int64_t *offset) {
    int axis;
    return address->moving_count == 1 && node_is_offset_index(address->moving[0], &axis, offset);
}

static bool holds_reals(const Printer *printer, const Address *address) {
    return address->layout->storage == program_real_storage(printer->program);
}

// One offset serves all the rows, so that no pointer has to be moved on, or spilled again.
static const char *shared_offset(Printer *printer, int64_t stride_bytes) {
    Body *body = printer->body;
    const char *name = map_get(&body->addresses, NULL, stride_bytes);
    if (name)
        return name;
    name = arena_format(printer->arena, "o%d", printer->name_count++);
    text_format(&body->text, "        i64 %s = %s * %lld;\n        OPAQUE(%s);\n", name,
                index_name(printer, printer->row_axis), (long long)stride_bytes, name);
    map_put(&body->addresses, NULL, stride_bytes, name);
    return name;
}

static const char *moved_row(Printer *printer, const Address *address) {
    int64_t stride = moving_stride(address, 0);
    const char *index = index_name(printer, printer->row_axis);
    if (printer->kernel->form.is_crowded)
        return arena_format(
            printer->arena, "(void *)((char *)%s + %s)", address->row,
            shared_offset(printer, stride * storage_bytes(address->layout->storage)));
    return stride == 1 ? arena_format(printer->arena, "%s + %s", address->row, index)
                       : arena_format(printer->arena, "%s + %s * %lld", address->row, index,
                                      (long long)stride);
}

// The row's pointer, moved to the body's place in the row.
static const char *moving_pointer(Printer *printer, const Address *address) {
    Body *body = printer->body;
    int64_t stride = moving_stride(address, 0);
    const char *name = map_get(&body->addresses, address->row, stride);
    if (name)
        return name;
    name = declare_pointer(printer, &body->text, "        ", address->layout,
                           moved_row(printer, address));
    if (printer->lanes > 1 && !printer->kernel->form.is_crowded)
        text_format(&body->text, "        OPAQUE(%s);\n", name);
    map_put(&body->addresses, address->row, stride, name);
    return name;
}

static const char *vector_type(Printer *printer, const Address *address) {
    return arena_format(printer->arena, "v%s", storage_name(address->layout->storage));
}

// A whole vector of consecutive elements, loaded once in each body.
static const char *window(Printer *printer, const Address *address, const char *pointer,
                          int64_t at) {
    Map *loaded = &printer->body->names;
    const char *name = map_get(loaded, pointer, at);
    if (name)
        return name;
    name =
        declare_value(printer, true, vector_type(printer, address),
                      arena_format(printer->arena, "LOAD(%s, %s + %lld)",
                                   storage_name(address->layout->storage), pointer, (long long)at));
    map_put(loaded, pointer, at, name);
    return name;
}

static const char *shuffle(Printer *printer, const char *a, const char *b, const int *picks) {
    Text text = {.arena = printer->arena};
    text_format(&text, "SHUFFLE(%s, %s", a, b);
    for (int lane = 0; lane < printer->lanes; lane++)
        text_format(&text, ", %d", picks[lane]);
    text_append(&text, ")");
    return declare_value(printer, true, "vreal", text_string(&text));
}

static const char *lane_by_lane(Printer *printer, const Address *address, const char *pointer,
                                const int64_t *offsets) {
    Text text = {.arena = printer->arena};
    text_format(&text, "(%s){", vector_type(printer, address));
    for (int lane = 0; lane < printer->lanes; lane++)
        text_format(&text, "%s%s[%lld]", lane ? ", " : "", pointer, (long long)offsets[lane]);
    text_append(&text, "}");
    return declare_value(printer, true, vector_type(printer, address), text_string(&text));
}

static void note_used_row(Printer *printer, const Address *address, const char *pointer) {
    Body *body = printer->body;
    for (int i = 0; i < body->used_rows.count; i++)
        if (body->used_rows.items[i].pointer == pointer &&
            body->used_rows.items[i].displacement == address->displacement)
            return;
    LIST_APPEND(printer->arena, body->used_rows,
                (UsedRow){address->array, pointer, address->displacement});
}

// Where a vector is a cache line, an unaligned load always spans two, and a shuffle is cheaper.
static const char *load_middle(Printer *printer, const Address *address, int64_t offset) {
    const char *pointer = moving_pointer(printer, address);
    int64_t stride = moving_stride(address, 0);
    int lanes = printer->lanes;
    if (stride != 1) {
        int64_t offsets[MOST_LANES];
        for (int lane = 0; lane < lanes; lane++)
            offsets[lane] = address->displacement + (offset + lane) * stride;
        return lane_by_lane(printer, address, pointer, offsets);
    }
    note_used_row(printer, address, pointer);
    int64_t aligned = round_down(offset, lanes);
    bool is_line = lanes * storage_bytes(address->layout->storage) == CACHE_LINE;
    if (aligned == offset || !address->layout->is_padded || !is_line ||
        !holds_reals(printer, address) || (offset < 0 && printer->kernel->form.spares_shuffles))
        return window(printer, address, pointer, address->displacement + offset);
    const char *lower = window(printer, address, pointer, address->displacement + aligned);
    const char *upper = window(printer, address, pointer, address->displacement + aligned + lanes);
    return declare_value(
        printer, true, "vreal",
        arena_format(printer->arena, "SLIDE(%s, %s, %d)", lower, upper, (int)(offset - aligned)));
}

// Every other element of two vectors, or each of half a vector's twice. The second kind reads past
// what it needs, for which the library's arrays have room.
static const char *load_scaled(Printer *printer, const Address *address, const ScaledIndex *index) {
    int lanes = printer->lanes;
    int64_t tag = index->scale == 2 ? INT64_MAX : INT64_MIN;
    const char *pointer = map_get(&printer->body->addresses, address->row, tag);
    if (!pointer) {
        pointer = declare_pointer(printer, &printer->body->text, "        ", address->layout,
                                  arena_format(printer->arena, "%s + (%s %s)", address->row,
                                               index_name(printer, printer->row_axis),
                                               index->scale == 2 ? "* 2" : ">> 1"));
        map_put(&printer->body->addresses, address->row, tag, pointer);
    }
    int64_t first = round_down(index->offset, index->divisor) / index->divisor;
    int picks[MOST_LANES] = {0};
    for (int lane = 0; lane < lanes; lane++)
        picks[lane] = index->scale == 2 ? 2 * lane + (2 * lane >= lanes)
                                        : (lane + (int)modulo(index->offset, 2)) / 2;
    const char *lower = window(printer, address, pointer, address->displacement + first);
    const char *upper = index->scale == 2 ? window(printer, address, pointer,
                                                   address->displacement + first + lanes - 1)
                                          : lower;
    return shuffle(printer, lower, upper, picks);
}

// Where to load a vector that holds `index`, without leaving the row.
static int64_t window_start(const Address *address, int64_t index, int lanes) {
    int64_t high = address->layout->box.high[address->moving_axes[0]];
    return address->layout->is_padded ? round_down(index, lanes) : smaller(index, high - lanes);
}

// Each lane's index is known, so the vector is a shuffle of a few whole ones, whatever the rule.
static const char *shuffle_windows(Printer *printer, const Address *address, const Value *indices) {
    int lanes = printer->lanes;
    const char *result = NULL;
    int picks[MOST_LANES] = {0};
    for (unsigned missing = (1U << lanes) - 1; missing;) {
        int64_t lowest = INT64_MAX;
        for (int lane = 0; lane < lanes; lane++)
            if (missing >> lane & 1)
                lowest = smaller(lowest, indices[lane].integer);
        int64_t start = window_start(address, lowest, lanes);
        const char *loaded = window(printer, address, address->row, address->displacement + start);
        for (int lane = 0; lane < lanes; lane++) {
            bool is_here = (missing >> lane & 1) && indices[lane].integer < start + lanes;
            if (is_here || !result)
                picks[lane] =
                    is_here ? (int)(indices[lane].integer - start) + (result ? lanes : 0) : 0;
            missing &= ~((unsigned)is_here << lane);
        }
        if (!result && missing) {
            result = loaded;
            continue;
        }
        bool is_in_order = true;
        for (int lane = 0; lane < lanes; lane++)
            is_in_order &= picks[lane] == lane;
        result = is_in_order ? loaded : shuffle(printer, result ? result : loaded, loaded, picks);
        for (int lane = 0; lane < lanes; lane++)
            picks[lane] = lane;
    }
    return result;
}

static const char *load_edge(Printer *printer, const Address *address, const Value *indices) {
    const Box *own = &address->layout->box;
    int axis = address->moving_axes[0];
    int64_t stride = moving_stride(address, 0);
    if (stride == 1 && printer->kernel->form.is_crowded)
        note_used_row(printer, address, address->row);
    bool fits_vector = address->layout->is_padded || own->high[axis] >= printer->lanes;
    if (stride == 1 && fits_vector && holds_reals(printer, address))
        return shuffle_windows(printer, address, indices);
    int64_t offsets[MOST_LANES] = {0};
    bool are_consecutive = true;
    for (int lane = 0; lane < printer->lanes; lane++) {
        offsets[lane] = address->displacement + indices[lane].integer * stride;
        are_consecutive &= offsets[lane] == offsets[0] + lane;
    }
    return are_consecutive ? window(printer, address, address->row, offsets[0])
                           : lane_by_lane(printer, address, address->row, offsets);
}

static const char *computed_element(Printer *printer, const Address *address, const char *suffix) {
    Text text = {.arena = printer->arena};
    text_format(&text, "%s[%lld", address->row, (long long)address->displacement);
    for (int i = 0; i < address->moving_count; i++)
        text_format(&text, " + %s%s * %lld", print_value(printer, address->moving[i]), suffix,
                    (long long)moving_stride(address, i));
    text_append(&text, "]");
    return text_string(&text);
}

static const char *scalar_element(Printer *printer, const Address *address) {
    int64_t offset;
    if (!follows_row(address, &offset))
        return computed_element(printer, address, "");
    long long place = address->displacement + offset * moving_stride(address, 0);
    return arena_format(printer->arena, "%s[%lld]", moving_pointer(printer, address), place);
}

static const char *load_vector(Printer *printer, const Address *address) {
    int64_t offset;
    Value indices[MOST_LANES];
    if (printer->body->kind == BODY_MIDDLE && follows_row(address, &offset))
        return load_middle(printer, address, offset);
    ScaledIndex scaled;
    if (printer->body->kind == BODY_MIDDLE && address->moving_count == 1 &&
        moving_stride(address, 0) == 1 && address->layout->is_padded &&
        holds_reals(printer, address) && node_is_scaled_index(address->moving[0], &scaled))
        return load_scaled(printer, address, &scaled);
    if (address->moving_count == 1 && lane_values(printer, address->moving[0], indices))
        return load_edge(printer, address, indices);
    return declare_value(printer, true, vector_type(printer, address),
                         arena_format(printer->arena, "EACH_LANE(%s, %s)",
                                      storage_name(address->layout->storage),
                                      computed_element(printer, address, "[lane]")));
}

const char *print_load(Printer *printer, const Node *load) {
    Address address = address_of(printer, load);
    if (!is_vector(printer, load))
        return declare_like(printer, load, scalar_element(printer, &address));
    const char *stored = load_vector(printer, &address);
    const char *value = widened(printer, load, address.layout->storage, stored);
    return value == stored ? stored : declare_like(printer, load, value);
}

const char *row_element(Printer *printer, const Node *element) {
    Address address = address_of(printer, element);
    return scalar_element(printer, &address);
}

// A row whose stores are held back has a stream that lasts through the function. The library's rows
// are streamed in pairs of vectors, and the caller's are realigned.
static const char *store_to_stream(Printer *printer, const Address *address, const char *pointer,
                                   const char *value) {
    bool is_padded = address->layout->is_padded;
    const char *kind = is_padded ? "pairs" : "stream";
    const char *name = map_get(&printer->names, address->row, address->displacement);
    if (!name) {
        name = arena_format(printer->arena, "s%d", printer->name_count++);
        if (is_padded)
            text_format(&printer->head, "    stream %s = {0};\n", name);
        else
            text_format(&printer->head, "    stream %s = stream_start(%s + %lld, limit);\n", name,
                        address->row, (long long)address->displacement);
        text_format(&printer->tail, "    %s_finish(&%s);\n", kind, name);
        map_put(&printer->names, address->row, address->displacement, name);
    }
    return arena_format(printer->arena, "%s_next(&%s, %s, %s)", kind, name, pointer, value);
}

static const char *store_whole(Printer *printer, const Address *address, const char *pointer,
                               const char *value) {
    Storage storage = address->layout->storage;
    if (!printer->kernel->form.streams || !holds_reals(printer, address) ||
        printer->kernel->arrays.items[address->array].is_loaded)
        return arena_format(printer->arena, "STORE(%s, %s, %s)", storage_name(storage), pointer,
                            value);
    bool is_half_line = 2 * printer->lanes * storage_bytes(storage) == CACHE_LINE;
    if (address->layout->is_padded && !is_half_line)
        return arena_format(printer->arena, "STREAM(%s, %s)", pointer, value);
    return store_to_stream(printer, address, pointer, value);
}

// Whether every lane of an edge either is to be stored or falls in the row's padding.
static bool can_store_whole_edge(const Printer *printer, const Address *address, const Box *box) {
    const Layout *layout = address->layout;
    int axis = printer->row_axis;
    int64_t start = printer->body->start;
    bool has_padding =
        layout->is_padded && printer->lanes * storage_bytes(layout->storage) <= CACHE_LINE;
    bool reaches_low =
        start >= box->low[axis] || (has_padding && box->low[axis] == layout->box.low[axis]);
    bool reaches_high = start + printer->lanes <= box->high[axis] ||
                        (has_padding && box->high[axis] == layout->box.high[axis]);
    return reaches_low && reaches_high;
}

const char *lanes_of_box(Printer *printer, const Box *box) {
    const Body *body = printer->body;
    long long low = box->low[printer->row_axis];
    long long high = box->high[printer->row_axis];
    if (body->kind == BODY_MIDDLE)
        return "0, LANES";
    if (body->kind == BODY_EDGE)
        return arena_format(printer->arena, "%lld, %lld", low - body->start, high - body->start);
    const char *index = index_name(printer, printer->row_axis);
    return arena_format(printer->arena, "%lld - %s, %lld - %s", low, index, high, index);
}

static const char *store_vector(Printer *printer, const Address *address, const char *value,
                                const Box *box) {
    Arena *arena = printer->arena;
    const Body *body = printer->body;
    long long stride = moving_stride(address, 0);
    bool is_edge = body->kind == BODY_EDGE;
    const char *row = is_edge ? address->row : moving_pointer(printer, address);
    const char *pointer = arena_format(
        arena, "%s + %lld", row, address->displacement + (is_edge ? body->start * stride : 0));
    const CpuForm *form = &printer->kernel->form;
    if (stride == 1 && form->is_crowded && !form->streams)
        note_used_row(printer, address, row);
    if (stride == 1 &&
        (body->kind == BODY_MIDDLE || (is_edge && can_store_whole_edge(printer, address, box))))
        return store_whole(printer, address, pointer, value);
    const char *lanes = lanes_of_box(printer, box);
    if (stride == 1 && holds_reals(printer, address))
        return arena_format(arena, "store_some_reals(%s, %s, %s)", pointer, value, lanes);
    return arena_format(arena, "STORE_EACH_LANE(%s, %lld, %s, %s)", pointer, stride, value, lanes);
}

const char *store_statement(Printer *printer, const Node *element, const char *value,
                            const Box *box) {
    Address address = address_of(printer, element);
    if (printer->lanes > 1)
        return store_vector(printer, &address, value, box);
    return arena_format(printer->arena, "%s = %s", scalar_element(printer, &address), value);
}

static bool uses_row(const Body *body, const char *pointer, int64_t displacement) {
    for (int i = 0; i < body->used_rows.count; i++)
        if (body->used_rows.items[i].pointer == pointer &&
            body->used_rows.items[i].displacement == displacement)
            return true;
    return false;
}

// In strips, fetch what the next row reads first, since a strip is too short for the hardware to
// notice. Otherwise fetch ahead in the rows that were not read just before.
void print_prefetches(Printer *printer, int unroll) {
    const Kernel *kernel = printer->kernel;
    Body *body = printer->body;
    for (int i = 0; i < body->used_rows.count && kernel->form.prefetch; i++) {
        const UsedRow *row = &body->used_rows.items[i];
        const Layout *layout = kernel->arrays.items[row->array].layout;
        int outer = kernel->order.count > 1 ? kernel->order.axes[kernel->order.count - 2] : -1;
        int64_t next = outer >= 0 && has_axis(layout->box.axes, outer) ? layout->strides[outer] : 0;
        if (kernel->order.count == 2)
            next *= unroll;
        if (outer >= 0 && uses_row(body, row->pointer, row->displacement + next))
            continue;
        int64_t ahead =
            kernel->form.strip ? next : kernel->form.prefetch / storage_bytes(layout->storage);
        text_format(&body->text, "        PREFETCH(%s + %lld);\n", row->pointer,
                    (long long)row->displacement + ahead +
                        (body->kind == BODY_EDGE ? body->start : 0));
    }
}
