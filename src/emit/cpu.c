// Emits each CPU kernel's loops over its rows.
#include "emit/cpu_access.h"
#include "emit/cpu_row.h"
#include "emit/unit.h"

extern const char TEMPLATE_CPU_PRELUDE[];
extern const char TEMPLATE_SCALAR_PRELUDE[];
extern const char TEMPLATE_VECTOR_PRELUDE[];

static Printer new_printer(const Unit *unit, const Kernel *kernel) {
    Printer printer = printer_create(unit->program, kernel, unit->used_tables, print_load);
    printer.lanes = kernel->form.lanes;
    if (kernel->order.count) {
        printer.row_axis = kernel_row_axis(kernel);
        printer.row = axis_bit(printer.row_axis);
    }
    return printer;
}

// Starts a line of the kernel's loops.
static Text *line(Text *text, int depth) {
    text_format(text, "%*s", 4 * depth, "");
    return text;
}

static void print_row_call(const Printer *printer, const char *suffix, const char *outermost,
                           Text *text) {
    const AxisOrder *order = &printer->kernel->order;
    text_format(text, UNNAMED "_%s(arrays, parameters, results, ", suffix);
    for (int i = 0; i + 1 < order->count; i++)
        text_format(text, "%s, ",
                    i == 0 && outermost ? outermost : index_name(printer, order->axes[i]));
    text_append(text, printer->kernel->form.strip ? "strip, strip_end);\n" : "first, limit);\n");
}

static void print_row_choice(const Printer *printer, int depth, Text *text) {
    const Kernel *kernel = printer->kernel;
    text_append(line(text, depth), "if (is_inner");
    for (int i = 1; i + 1 < kernel->order.count; i++) {
        int axis = kernel->order.axes[i];
        text_format(text, " && %s >= %lld && %s < %lld", index_name(printer, axis),
                    (long long)kernel->form.interior.low[axis], index_name(printer, axis),
                    (long long)kernel->form.interior.high[axis]);
    }
    text_append(text, ")\n");
    print_row_call(printer, "interior", NULL, line(text, depth + 1));
    const char *outermost = index_name(printer, kernel->order.axes[0]);
    text_append(line(text, depth), "else\n");
    text_format(line(text, depth + 1), "for (i64 row = %s; row < %s + rows; row++)\n", outermost,
                outermost);
    print_row_call(printer, "anywhere", "row", line(text, depth + 2));
}

// Returns the depth inside the loop.
static int open_outermost_loop(const Printer *printer, bool has_interior, Text *text) {
    const CpuForm *form = &printer->kernel->form;
    int axis = printer->kernel->order.axes[0];
    const char *index = index_name(printer, axis);
    int depth = 1;
    if (form->tile)
        text_format(line(text, depth++), "for (i64 tile = box[2]; tile < box[3]; tile += %lld)\n",
                    (long long)form->tile);
    text_format(line(text, depth++), "for (i64 %s = box[0], rows = 1; %s < box[1]; %s += rows) {\n",
                index, index, index);
    if (!has_interior)
        return depth;
    text_format(line(text, depth),
                "const truth is_inner = %s >= %lld && %s + %d <= min_i64(box[1], %lld);\n", index,
                (long long)form->interior.low[axis], index, form->unroll,
                (long long)form->interior.high[axis]);
    text_format(line(text, depth), "rows = is_inner ? %d : 1;\n", form->unroll);
    return depth;
}

static void print_outer_loops(const Printer *printer, bool has_interior, Text *text) {
    const Kernel *kernel = printer->kernel;
    const CpuForm *form = &kernel->form;
    int outside = open_outermost_loop(printer, has_interior, text);
    int depth = outside;
    if (form->strip) {
        text_format(line(text, depth++),
                    "for (i64 strip = first; strip < limit; strip += %lld) {\n",
                    (long long)form->strip);
        text_format(line(text, depth), "const i64 strip_end = min_i64(strip + %lld, limit);\n",
                    (long long)form->strip);
    }
    for (int i = 1; i + 1 < kernel->order.count; i++) {
        const char *index = index_name(printer, kernel->order.axes[i]);
        if (form->tile)
            text_format(line(text, depth++),
                        "for (i64 %s = tile; %s < min_i64(tile + %lld, box[3]); %s++)\n", index,
                        index, (long long)form->tile, index);
        else
            text_format(line(text, depth++), "for (i64 %s = box[%d]; %s < box[%d]; %s++)\n", index,
                        2 * i, index, 2 * i + 1, index);
    }
    if (has_interior)
        print_row_choice(printer, depth, text);
    else
        print_row_call(printer, "anywhere", NULL, line(text, depth));
    if (form->strip)
        text_append(line(text, outside), "}\n");
    text_append(line(text, outside - 1), "}\n");
}

static bool has_interior_rows(const Kernel *kernel, AxisSet row) {
    Box outer = kernel->form.interior;
    outer.axes &= ~row;
    return !box_is_empty(&outer) &&
           (kernel->form.unroll > 1 || !box_same_range(&outer, &kernel->box, outer.axes));
}

static const char *kernel_text(const Unit *unit, const Kernel *kernel) {
    Text text = {.arena = unit->arena};
    Printer printer = new_printer(unit, kernel);
    bool has_interior = has_interior_rows(kernel, printer.row);
    print_row_function(&printer, &(RowFunction){UNNAMED "_anywhere", &kernel->box, 1}, &text);
    if (has_interior) {
        printer = new_printer(unit, kernel);
        RowFunction interior = {UNNAMED "_interior", &kernel->form.interior, kernel->form.unroll};
        print_row_function(&printer, &interior, &text);
    }
    text_append(
        &text,
        "void " UNNAMED
        "(void *const *arrays, const parameter *parameters, f64 *results, const i64 *box) {\n");
    int last = kernel->order.count ? 2 * (kernel->order.count - 1) : 0;
    text_format(&text, "    const i64 first = box[%d] & -%d, limit = box[%d];\n", last,
                kernel->form.lanes, last + 1);
    if (kernel->order.count > 1)
        print_outer_loops(&printer, has_interior, &text);
    else
        print_row_call(&printer, "anywhere", NULL, line(&text, 1));
    text_format(&text, "%s}\n", kernel->form.streams ? "    FINISH_STREAMS();\n" : "");
    return text_string(&text);
}

// A function that is not exact gets a name that the compiler does not know. It could otherwise fold
// or merge calls, and round them otherwise than the library does.
static void print_library_function(Op op, const char *type, const char *suffix, Text *text) {
    const char *name = OPERATORS[op].library_name;
    if (op >= OP_CBRT)
        text_format(text, "#define %s%s library_%s%s\n", name, suffix, name, suffix);
    text_format(text, "%s %s%s(%s", type, name, suffix, type);
    for (int i = 1; i < OPERATORS[op].operands; i++)
        text_format(text, ", %s", type);
    if (op >= OP_CBRT)
        text_format(text, ") __asm__(\"%s%s\") __attribute__((const)", name, suffix);
    text_append(text, ");\n");
}

static void print_library_declarations(Text *text) {
    for (Op op = 0; op < OP_COUNT; op++) {
        if (!OPERATORS[op].library_name)
            continue;
        print_library_function(op, "double", "", text);
        print_library_function(op, "float", "f", text);
    }
}

static void print_prelude(const Unit *unit, Text *text) {
    print_library_declarations(text);
    text_append(text, unit->mixes_chains ? "#define MIX_CHAINS\n" : "");
    append_template(text, TEMPLATE_CPU_PRELUDE);
    append_template(text, TEMPLATE_SCALAR_PRELUDE);
    if (unit->lanes <= 1)
        return;
    text_format(text, "\n#define REAL_BYTES %d\n#define LANES %d\n#define LANE_LIST 0",
                storage_bytes(unit->real), unit->lanes);
    for (int lane = 1; lane < unit->lanes; lane++)
        text_format(text, ", %d", lane);
    text_append(text, "\n");
    append_template(text, TEMPLATE_VECTOR_PRELUDE);
}

SourceCode emit_for_cpu(const EmitJob *job) {
    return emit_units(job, &(UnitPrinter){kernel_text, print_prelude});
}
