// Prints stores in CPU code: of whole vectors, of some lanes, or past the cache.
#include "emit/cpu_address.h"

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
