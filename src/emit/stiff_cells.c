// Prints the scalar code of a stiff kernel: all that touches arrays, parameters or indices.
#include "base/numbers.h"
#include "emit/stiff.h"

enum { VALUES_AT_ONCE = 64 };

static const char *element(Printer *printer, int number, const char *const *indices) {
    const Layout *layout = printer->kernel->arrays.items[number].layout;
    Text text = {.arena = printer->arena};
    text_format(&text, "((%s *)cells->arrays[%d])[", storage_name(layout->storage), number);
    FOR_EACH_AXIS (axis, layout->box.axes)
        text_format(&text, "%s%s * %lldLL", axis_rank(layout->box.axes, axis) ? " + " : "",
                    indices[axis_rank(layout->box.axes, axis)], (long long)layout->strides[axis]);
    text_append(&text, layout->box.axes ? "]" : "0]");
    return text_string(&text);
}

// An index that may be beyond the array is clamped, and its value then goes unused.
static const char *print_cell_load(Printer *printer, const Node *load) {
    const Box *box = &printer->kernel->arrays.items[load->subject].layout->box;
    const char *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, box->axes) {
        int rank = axis_rank(box->axes, axis);
        Interval interval = interval_of(printer->body->ranges, load->operands[rank]);
        indices[rank] = print_value(printer, load->operands[rank]);
        if (interval.low < (double)box->low[axis] || interval.high >= (double)box->high[axis])
            indices[rank] =
                arena_format(printer->arena, "min_i64(max_i64(%s, %lld), %lld)", indices[rank],
                             (long long)box->low[axis], (long long)box->high[axis] - 1);
    }
    return declare_like(printer, load, element(printer, load->subject, indices));
}

// Opens a block in which the indices are those of `cell`.
static Printer open_cell(const StiffWriter *writer, const char *heading, const char *cell) {
    Program *program = writer->unit->program;
    const Box *box = &writer->kernel->box;
    Printer printer =
        printer_create(program, writer->kernel, writer->unit->used_tables, print_cell_load);
    printer.depth = 1;
    printer.body = ARENA_NEW(writer->arena, Body);
    printer.body->ranges = ranges_create(&program->graph, box);
    text_format(&printer.head, "    %s{\n", heading);
    int64_t stride = (int64_t)box_points(box);
    FOR_EACH_AXIS (axis, box->axes) {
        stride /= box->high[axis] - box->low[axis];
        text_format(&printer.head, "        const i64 %s = %s / %lld %% %lld + %lld;\n",
                    index_name(&printer, axis), cell, (long long)stride,
                    (long long)box_extent(box, axis), (long long)box->low[axis]);
    }
    text_append(&printer.head, "        const parameter *const parameters = cells->parameters;\n");
    return printer;
}

static void close_cell(Printer *printer, Text *text) {
    text_format(text, "%s    }\n", text_string(&printer->head));
}

static int place_of(const StiffForm *form, const Node *node) {
    return ((const StiffPlace *)map_get(&form->places, node, 0))->number;
}

static void print_to_place(Printer *printer, int place, const Node *value) {
    const char *name = print_value(printer, value);
    text_format(&printer->head, "        LANE(AT(%d), lane) = %s;\n", place, name);
}

// Gives the printer names for what a running scalar value takes from places.
static void name_places(const StiffForm *form, StiffPartKind part, Printer *printer,
                        const Node *node) {
    for (int i = 0; i < node->count; i++) {
        const Node *operand = node->operands[i];
        if (known_name(printer, operand, 0) || map_get(&printer->names, operand, TAG_VISITED))
            continue;
        map_put(&printer->names, operand, TAG_VISITED, operand);
        const StiffPlace *place = map_get(&form->places, operand, 0);
        if (place && place->part <= part)
            map_put(&printer->names, operand, 0,
                    arena_format(printer->arena,
                                 operand->type == TYPE_BOOL ? "(LANE(AT(%d), lane) != 0)"
                                                            : "LANE(AT(%d), lane)",
                                 place->number));
        else if (node_is_running(operand))
            name_places(form, part, printer, operand);
    }
}

void print_scalar_pieces(StiffWriter *writer, StiffPartKind part, StiffPiece *const *pieces,
                         int count) {
    Printer printer =
        open_cell(writer, "for (int lane = 0; lane < LANES; lane++) ", "cells->numbers[lane]");
    for (int i = 0; i < count; i++) {
        const Node *value = pieces[i]->outputs.items[0].value;
        name_places(writer->form, part, &printer, value);
        print_to_place(&printer, place_of(writer->form, value), value);
    }
    close_cell(&printer, &writer->body);
}

static void print_loads(StiffWriter *writer) {
    const StiffForm *form = writer->form;
    const StiffPieces *inputs = &form->parts[PART_LOAD];
    int unknowns = form->matrix.count;
    stiff_begin_function(writer, "load_cell", true);
    for (int first = 0; first < unknowns + inputs->count; first += VALUES_AT_ONCE) {
        Printer printer = open_cell(writer, "", "cells->numbers[lane]");
        for (int i = first; i < smaller(first + VALUES_AT_ONCE, unknowns + inputs->count); i++) {
            const Node *value = i < unknowns ? form->expressions->operands[STIFF_SETTINGS + i]
                                             : inputs->items[i - unknowns]->outputs.items[0].value;
            print_to_place(&printer, i < unknowns ? form->matrix.rank[i] : place_of(form, value),
                           value);
        }
        close_cell(&printer, &writer->body);
        stiff_allow_cut(writer);
    }
    stiff_end_function(writer);
}

static void print_stores(StiffWriter *writer) {
    const StiffForm *form = writer->form;
    const Box *box = &writer->kernel->box;
    stiff_begin_function(writer, "store_cell", true);
    Printer printer = open_cell(writer, "", "cells->numbers[lane]");
    const char *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, box->axes)
        indices[axis_rank(box->axes, axis)] = index_name(&printer, axis);
    for (int i = 0; i < form->matrix.count; i++)
        text_format(&printer.head, "        %s = LANE(AT(STATE + %d), lane);\n",
                    element(&printer, form->arrays[i], indices), form->matrix.rank[i]);
    close_cell(&printer, &writer->body);
    stiff_end_function(writer);
}

static void print_mask(StiffWriter *writer) {
    Printer printer = open_cell(writer, "", "cell");
    const char *mask = writer->form->mask ? print_value(&printer, writer->form->mask) : "1";
    text_format(&printer.head, "        return %s != 0;\n", mask);
    text_append(writer->text, "HELPER truth is_active(const Cells *cells, i64 cell) {\n");
    close_cell(&printer, writer->text);
    text_append(writer->text, "}\n\n");
}

static void print_settings(StiffWriter *writer) {
    static const char *const NAMES[] = {"interval", "start_time", "rtol",
                                        "atol",     "limit",      "max_step"};
    Printer printer = open_cell(writer, "", "0LL");
    for (int i = 0; i < STIFF_SETTINGS; i++) {
        const char *value = print_value(&printer, writer->form->expressions->operands[i]);
        text_format(&printer.head, "        cells->%s = %s;\n", NAMES[i], value);
    }
    text_append(writer->text, "HELPER void read_settings(Cells *cells) {\n");
    close_cell(&printer, writer->text);
    text_append(writer->text, "}\n\n");
}

void print_cell_functions(StiffWriter *writer) {
    print_settings(writer);
    print_mask(writer);
    print_loads(writer);
    print_stores(writer);
}
