#include "emit/cpu_address.h"

#include "ir/fold.h"
#include "plan/indices.h"

const char *declare_pointer(Printer *printer, Text *text, const char *indent, const Layout *layout,
                            const char *expression) {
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

Address address_of(Printer *printer, const Node *element) {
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

bool follows_row(const Address *address, int64_t *offset) {
    int axis;
    return address->moving_count == 1 && node_is_offset_index(address->moving[0], &axis, offset);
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

const char *moving_pointer(Printer *printer, const Address *address) {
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

const char *computed_element(Printer *printer, const Address *address, const char *suffix) {
    Text text = {.arena = printer->arena};
    text_format(&text, "%s[%lld", address->row, (long long)address->displacement);
    for (int i = 0; i < address->moving_count; i++)
        text_format(&text, " + %s%s * %lld", print_value(printer, address->moving[i]), suffix,
                    (long long)moving_stride(address, i));
    text_append(&text, "]");
    return text_string(&text);
}

const char *scalar_element(Printer *printer, const Address *address) {
    int64_t offset;
    if (!follows_row(address, &offset))
        return computed_element(printer, address, "");
    long long place = address->displacement + offset * moving_stride(address, 0);
    return arena_format(printer->arena, "%s[%lld]", moving_pointer(printer, address), place);
}

const char *row_element(Printer *printer, const Node *element) {
    Address address = address_of(printer, element);
    return scalar_element(printer, &address);
}
