// Prints the GPU kernels that combine values. Their order is fixed by the launch alone, so a run
// repeats exactly; no atomics are used.
#include "emit/gpu_scope.h"

// In the finishing launch, the threads take the first launch's totals in place of points.
void print_totals_start(Scope *root) {
    const Kernel *kernel = root->printer.kernel;
    print_line(root, "SHARED f64 wave_totals[%d];", root->form->threads / root->form->wave);
    for (int i = 0; i < kernel->outputs.count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array != NO_ARRAY)
            continue;
        const char *type = type_name(output->value->type);
        print_line(root, "%s total%d = %s;", type, output->result,
                   identity_literal(&root->printer, output->value->type, output->reduction));
        if (root->form->grid == 1)
            continue;
        print_line(root, "for (u32 part = THREAD_NUMBER; part < partial_count; part += %d)",
                   root->form->threads);
        print_line(root, "    total%d = %s_%s(total%d, (%s)partials[%d * partial_count + part]);",
                   output->result, reduction_name(output->reduction), type, output->result, type,
                   output->result);
    }
}

// A sample has one point, which is thread 0's.
void print_totals_end(Scope *root) {
    const Kernel *kernel = root->printer.kernel;
    const GpuForm *form = root->form;
    print_line(root,
               "f64 *const totals = BLOCK_COUNT == 1 ? (f64 *)parameters[%d].as_i64 : partials;",
               form->row.results);
    for (int i = 0; i < kernel->outputs.count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array != NO_ARRAY)
            continue;
        const char *total = scope_format(root, "total%d", output->result);
        if (output->reduction != REDUCE_LAST)
            total = declare_value(&root->printer, false, "f64",
                                  scope_format(root, "block_%s(%s, wave_totals, %d)",
                                               reduction_name(output->reduction), total,
                                               form->threads / form->wave));
        print_line(root, "if (THREAD_NUMBER == 0) totals[%d * BLOCK_COUNT + BLOCK_NUMBER] = %s;",
                   output->result, total);
    }
}

// Declares the indices along `axes` of the point with this number.
static void declare_indices(Scope *scope, AxisSet axes, const char *number) {
    const Kernel *kernel = scope->printer.kernel;
    int64_t sizes[MAX_AXES];
    for (int i = 0; i < kernel->order.count; i++) {
        int axis = kernel->order.axes[i];
        sizes[i] = has_axis(axes, axis) ? box_extent(&kernel->box, axis) : 1;
    }
    for (int i = 0; i < kernel->order.count; i++) {
        int axis = kernel->order.axes[i];
        const char *type = index_type(scope, axis);
        if (has_axis(axes, axis))
            print_line(scope, "const %s %s = (%s)(%s) + %lld;", type,
                       index_name(&scope->printer, axis), type,
                       print_digit(scope, number, sizes, kernel->order.count, i),
                       (long long)kernel->box.low[axis]);
    }
}

// The value at the scope's point, or the identity where the launch's limits leave that out.
static const char *print_limited_value(Scope *scope) {
    const Kernel *kernel = scope->printer.kernel;
    const KernelOutput *output = &kernel->outputs.items[0];
    const char *value = print_simplified(scope, output->value);
    if (kernel->limits.count == 0)
        return value;
    Text test = {.arena = scope->printer.arena};
    for (int i = 0; i < kernel->order.count; i++) {
        const char *index = index_name(&scope->printer, kernel->order.axes[i]);
        int place = scope->form->row.box + 2 * i;
        text_format(&test, "%s%s >= parameters[%d].as_i64 && %s < parameters[%d].as_i64",
                    i ? " && " : "", index, place, index, place + 1);
    }
    return declare_value(
        &scope->printer, false, "f64",
        scope_format(scope, "%s ? %s : %s", text_string(&test), value,
                     identity_literal(&scope->printer, TYPE_F64, output->reduction)));
}

static void combine_into_element(Scope *parent, const char *test) {
    const Kernel *kernel = parent->printer.kernel;
    const KernelOutput *output = &kernel->outputs.items[0];
    Scope *scope = scope_open(parent, NULL, scope_format(parent, "if (%s)", test));
    declare_indices(scope, kernel->parallel_axes, "element");
    const char *element = print_element(scope, output->array, output->indices);
    print_line(scope, "%s = %s_f64(%s, total);", element, reduction_name(output->reduction),
               element);
    scope_close(scope);
}

static void print_partial_finish(Scope *root, int64_t elements) {
    const KernelOutput *output = &root->printer.kernel->outputs.items[0];
    const char *combine = reduction_name(output->reduction);
    Scope *scope = scope_open(root, NULL, "if (partial_count)");
    print_line(scope, "const u32 element = (BLOCK_NUMBER * %d + THREAD_NUMBER) / WAVE;",
               root->form->threads);
    print_line(scope, "const truth exists = BELOW(element, %lld);", (long long)elements);
    print_line(scope, "f64 total = %s;",
               identity_literal(&scope->printer, TYPE_F64, output->reduction));
    print_line(scope,
               "for (u32 split = THREAD_NUMBER %% WAVE; exists && split < %lld; split += WAVE)",
               (long long)root->form->splits);
    print_line(scope, "    total = %s_f64(total, partials[split * %lld + element]);", combine,
               (long long)elements);
    print_line(scope, "total = wave_%s(total, WAVE);", combine);
    combine_into_element(scope, "exists && THREAD_NUMBER % WAVE == 0");
    print_line(scope, "return;");
    scope_close(scope);
}

static void print_partial_points(Scope *block, int64_t elements) {
    const Kernel *kernel = block->printer.kernel;
    const GpuForm *form = block->form;
    int64_t reduced = (int64_t)box_points(&kernel->box) / elements;
    Scope *scope = scope_open(block, NULL, "if (exists)");
    declare_indices(scope, kernel->parallel_axes, "element");
    Scope *loop = scope_open(
        scope, NULL,
        scope_format(scope, "for (%s point = split * %d + lane; BELOW(point, %lld); point += %lld)",
                     counter_type((double)reduced), (int)form->lanes, (long long)reduced,
                     (long long)form->splits * form->lanes));
    declare_indices(loop, kernel->box.axes & ~kernel->parallel_axes, "point");
    const char *value = print_limited_value(loop);
    print_line(loop, "total = %s_f64(total, %s);",
               reduction_name(kernel->outputs.items[0].reduction), value);
    scope_close(loop);
    scope_close(scope);
}

void print_partial_reduction(Scope *root) {
    const KernelOutput *output = &root->printer.kernel->outputs.items[0];
    const GpuForm *form = root->form;
    int64_t elements = gpu_partial_elements(root->printer.kernel);
    int lanes = (int)form->lanes;
    if (form->splits > 1)
        print_partial_finish(root, elements);
    Scope *block = open_block(root, scope_format(root, "%lld", (long long)form->blocks));
    const char *type = item_type(root);
    print_line(block, "const %s group = (block * %d + THREAD_NUMBER) / %d;", type, form->threads,
               lanes);
    print_line(block, "const %s element = group %% %lld, split = group / %lld;", type,
               (long long)elements, (long long)elements);
    print_line(block, "const u32 lane = THREAD_NUMBER %% %d;", lanes);
    print_line(block, "const truth exists = BELOW(split, %lld);", (long long)form->splits);
    print_line(block, "f64 total = %s;",
               identity_literal(&block->printer, TYPE_F64, output->reduction));
    print_partial_points(block, elements);
    if (lanes > 1)
        print_line(block, "total = wave_%s(total, %d);", reduction_name(output->reduction), lanes);
    if (form->splits > 1)
        print_line(block, "if (exists && lane == 0) partials[group] = total;");
    else
        combine_into_element(block, "exists && lane == 0");
    scope_close(block);
}

// One block takes the sources a batch at a time, which keeps their order.
void print_scatter(Scope *root) {
    const Kernel *kernel = root->printer.kernel;
    const KernelOutput *output = &kernel->outputs.items[0];
    int threads = root->form->threads;
    long long sources = (long long)box_points(&kernel->box);
    const char *type = counter_type((double)sources);
    print_line(root, "SHARED i64 places[%d];", threads);
    print_line(root, "SHARED f64 amounts[%d];", threads);
    Scope *batch = scope_open(root, NULL,
                              scope_format(root, "for (%s first = 0; first < %lld; first += %d)",
                                           type, sources, threads));
    print_line(batch, "const %s source = first + THREAD_NUMBER;", type);
    Scope *scope =
        scope_open(batch, NULL, scope_format(batch, "if (BELOW(source, %lld))", sources));
    declare_indices(scope, kernel->box.axes, "source");
    const char *place =
        print_value(&scope->printer, element_offset(scope, output->array, output->indices));
    const char *amount = print_limited_value(scope);
    print_line(scope, "places[THREAD_NUMBER] = %s;", place);
    print_line(scope, "amounts[THREAD_NUMBER] = %s;", amount);
    scope_close(scope);
    print_line(batch, "BARRIER();");
    print_line(batch, "scatter_in_order(%s, places, amounts, (u32)min_i64(%lld - first, %d));",
               array_name(&batch->printer, output->array), sources, threads);
    print_line(batch, "BARRIER();");
    scope_close(batch);
}
