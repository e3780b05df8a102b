#include "emit/cpu_row.h"

#include "base/numbers.h"
#include "emit/cpu_access.h"
#include "plan/indices.h"

typedef struct {
    Printer *printer;
    const Kernel *kernel;
    const RowFunction *function;
    Rewriter placing;
    Text bodies;
} Row;

// Moves an expression `rows` along the outermost axis, and keeps each load within its array.
static Node *place(Rewriter *rewriter, Node *node, int64_t rows) {
    const Kernel *kernel = rewriter->data;
    Graph *graph = rewriter->graph;
    if (node->op == OP_INDEX && node->subject == kernel->order.axes[0])
        return graph_binary(graph, OP_ADD, node, graph_integer(graph, rows));
    node = rewrite_operands(rewriter, node, rows);
    if (node->op != OP_LOAD)
        return node;
    const Box *own = &kernel->arrays.items[node->subject].layout->box;
    Node *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, own->axes) {
        int rank = axis_rank(own->axes, axis);
        indices[rank] = index_clamped(graph, node->operands[rank], own->low[axis], own->high[axis]);
    }
    return graph_with_operands(graph, node, indices);
}

static Node *placed(Row *row, Node *node, int rows) {
    return specialise(row->printer->body->ranges, rewrite(&row->placing, node, rows));
}

static Node *output_element(Row *row, const KernelOutput *output, int rows) {
    Node *indices[MAX_ARRAY_AXES];
    int count = 0;
    for (; count < MAX_ARRAY_AXES && output->indices[count]; count++)
        indices[count] = placed(row, output->indices[count], rows);
    return graph_node(row->printer->graph, (Node){OP_LOAD, TYPE_F64, output->array, .count = count,
                                                  .operands = indices});
}

static void print_combination(Row *row, int number, int rows) {
    Printer *printer = row->printer;
    const KernelOutput *output = &row->kernel->outputs.items[number];
    const char *type = type_name(output->value->type);
    const char *value = print_for_lanes(printer, placed(row, output->value, rows));
    if (printer->lanes > 1 && printer->body->kind != BODY_MIDDLE)
        value = arena_format(printer->arena, "vselect_%s(lanes_within(%s), %s, SPLAT(%s, %s))",
                             type, lanes_of_box(printer, &output->box), value, type,
                             identity_literal(printer, output->value->type, output->reduction));
    const char *total = arena_format(printer->arena, "total%d", number);
    int total_lanes = row->kernel->form.total_lanes;
    if (total_lanes > 1)
        total = arena_format(printer->arena, "%s[%s & %d]", total,
                             index_name(printer, printer->row_axis), total_lanes - 1);
    text_format(&printer->body->text, "        %s = %s%s_%s(%s, %s);\n", total,
                printer->lanes > 1 ? "v" : "", reduction_name(output->reduction), type, total,
                value);
}

// Vectors handle the axis along the row by themselves.
static Node *store_test(Row *row, const KernelOutput *output, int rows) {
    Graph *graph = row->printer->graph;
    AxisSet tested = output->box.axes & ~(row->printer->lanes > 1 ? row->printer->row : 0);
    return placed(row, point_within(graph, &output->box, tested, NULL), rows);
}

static void print_store(Row *row, const KernelOutput *output, int rows, Text *text) {
    Printer *printer = row->printer;
    const Box *covered = &printer->body->ranges->box;
    int axis = printer->row_axis;
    Node *test = store_test(row, output, rows);
    if (node_equals_number(test, 0) || covered->high[axis] <= output->box.low[axis] ||
        covered->low[axis] >= output->box.high[axis])
        return;
    Storage storage = row->kernel->arrays.items[output->array].layout->storage;
    const char *value = print_for_storage(printer, placed(row, output->value, rows), storage);
    const char *store =
        store_statement(printer, output_element(row, output, rows), value, &output->box);
    if (node_is_constant(test))
        text_format(text, "        %s;\n", store);
    else
        text_format(text, "        if (%s)\n            %s;\n", print_value(printer, test), store);
}

// Stores follow all of a body's loads if they could change what those read. So do stores to the
// caller's arrays: these often start at the same offset in a page, and processors then stall a load
// behind an earlier store that only seems to overlap it.
static bool must_wait(const KernelArray *array) {
    return array->is_loaded || !array->layout->is_padded;
}

static const char *print_body(Row *row, BodyKind kind, int64_t low, int64_t high) {
    Printer *printer = row->printer;
    const Kernel *kernel = row->kernel;
    Arena *arena = printer->arena;
    Box box = *row->function->box;
    box.low[printer->row_axis] = larger(low, kernel->box.low[printer->row_axis]);
    box.high[printer->row_axis] = smaller(high, kernel->box.high[printer->row_axis]);
    box.high[kernel->order.axes[0]] -= row->function->unroll - 1;
    Body *body = printer->body = ARENA_NEW(arena, Body);
    *body = (Body){kind,
                   low,
                   ranges_create(printer->graph, &box),
                   {.arena = arena},
                   {.arena = arena},
                   .addresses = {.arena = arena}};
    Text waiting = {.arena = arena};
    for (int rows = 0; rows < row->function->unroll; rows++) {
        for (int i = 0; i < kernel->outputs.count; i++) {
            const KernelOutput *output = &kernel->outputs.items[i];
            if (output->combines)
                print_combination(row, i, rows);
            else
                print_store(row, output, rows,
                            must_wait(&kernel->arrays.items[output->array]) ? &waiting
                                                                            : &body->text);
        }
    }
    print_prefetches(printer, row->function->unroll);
    text_append(&body->text, text_string(&waiting));
    return text_string(&body->text);
}

static void print_edges(Row *row, int64_t low, int64_t high) {
    int lanes = row->printer->lanes;
    for (int64_t start = round_down(low, lanes); start < high; start += lanes)
        text_format(&row->bodies, "    if (first <= %lld && %lld < limit) {\n%s    }\n",
                    (long long)start, (long long)start,
                    print_body(row, BODY_EDGE, start, start + lanes));
}

static void print_bodies(Row *row) {
    Printer *printer = row->printer;
    const CpuForm *form = &row->kernel->form;
    const char *index = index_name(printer, printer->row_axis);
    long long low = row->kernel->box.low[printer->row_axis];
    long long high = row->kernel->box.high[printer->row_axis];
    long long middle_low = form->interior.low[printer->row_axis];
    long long middle_high = form->interior.high[printer->row_axis];
    bool has_middle = middle_low < middle_high;
    const char *middle =
        !has_middle ? ""
                    : arena_format(printer->arena,
                                   "    for (i64 end = min_i64(limit, %lld); %s >= %lld && %s < "
                                   "end; %s += %d) {\n%s    }\n",
                                   middle_high, index, middle_low, index, index, printer->lanes,
                                   print_body(row, BODY_MIDDLE, middle_low, middle_high));
    if (form->has_own_edges || (middle_low == low && middle_high == high)) {
        print_edges(row, low, has_middle ? middle_low : high);
        text_format(&row->bodies, "    i64 %s = max_i64(first, %lld);\n%s", index, middle_low,
                    middle);
        if (has_middle)
            print_edges(row, middle_high, high);
        return;
    }
    text_format(&row->bodies, "    i64 %s = first;\nalong_row:\n%s    if (%s < limit) {\n%s", index,
                middle, index, print_body(row, BODY_GENERAL, low, high));
    text_format(&row->bodies, "        %s += %d;\n        goto along_row;\n    }\n", index,
                printer->lanes);
}

static void print_totals(Row *row, Text *start, Text *finish) {
    Printer *printer = row->printer;
    int lanes = (int)larger(printer->lanes, row->kernel->form.total_lanes);
    for (int i = 0; i < row->kernel->outputs.count; i++) {
        const KernelOutput *output = &row->kernel->outputs.items[i];
        if (!output->combines)
            continue;
        const char *nothing = identity_literal(printer, output->value->type, output->reduction);
        const char *combine = reduction_name(output->reduction);
        const char *target = output->array == NO_ARRAY
                                 ? arena_format(printer->arena, "results[%d]", output->result)
                                 : row_element(printer, output_element(row, output, 0));
        const char *type = type_name(output->value->type);
        if (printer->lanes > 1) {
            text_format(start, "    v%s total%d = SPLAT(%s, %s);\n", type, i, type, nothing);
        } else if (lanes > 1) {
            text_format(start, "    %s total%d[%d];\n    FILL_LANES(%d, total%d, %s);\n", type, i,
                        lanes, lanes, i, nothing);
        } else {
            text_format(start, "    %s total%d = %s;\n", type, i, nothing);
        }
        if (lanes > 1)
            text_format(finish, "    COMBINE_LANES(%d, %s_f64, %s, total%d);\n", lanes, combine,
                        target, i);
        else
            text_format(finish, "    %s = %s_f64(%s, total%d);\n", target, combine, target, i);
    }
}

// A kernel with no axes reads one point of something, or stores a number in an array of one point.
static void print_samples(Row *row, Text *text) {
    Body body = {.ranges = ranges_create(row->printer->graph, &row->kernel->box)};
    row->printer->body = &body;
    for (int i = 0; i < row->kernel->outputs.count; i++) {
        const KernelOutput *output = &row->kernel->outputs.items[i];
        const char *value = print_value(row->printer, placed(row, output->value, 0));
        if (output->array == NO_ARRAY)
            text_format(text, "    results[%d] = %s;\n", output->result, value);
        else
            text_format(text, "    *%s = %s;\n", array_name(row->printer, output->array), value);
    }
    row->printer->body = NULL;
}

void print_row_function(Printer *printer, const RowFunction *function, Text *text) {
    const Kernel *kernel = printer->kernel;
    Row row = {printer,
               kernel,
               function,
               rewriter_create(printer->graph, place, (void *)kernel),
               {.arena = printer->arena}};
    Text start = {.arena = printer->arena};

    if (kernel->order.count == 0) {
        print_samples(&row, &printer->tail);
    } else {
        print_bodies(&row);
        print_totals(&row, &start, &printer->tail);
    }
    text_format(
        text,
        "static void %s(void *const *arrays, const parameter *parameters, f64 *results,\n        ",
        function->name);
    for (int i = 0; i + 1 < kernel->order.count; i++)
        text_format(text, "i64 %s, ", index_name(printer, kernel->order.axes[i]));
    text_append(text, "i64 first, i64 limit) {\n");
    for (int i = 0; i < kernel->arrays.count; i++)
        text_format(text, "    %s *%s = arrays[%d];\n",
                    storage_name(kernel->arrays.items[i].layout->storage), array_name(printer, i),
                    i);
    text_format(text, "%s%s%s%s}\n\n", text_string(&printer->head), text_string(&start),
                text_string(&row.bodies), text_string(&printer->tail));
}
