// Prints loads in CPU code, of whole vectors wherever the lanes' indices are known well enough.
#include "base/numbers.h"
#include "emit/cpu_address.h"
#include "ir/fold.h"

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
