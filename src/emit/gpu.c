// Emits GPU kernels. CUDA and HIP differ only in a prelude.
#include "emit/gpu_scope.h"
#include "emit/unit.h"

extern const char TEMPLATE_CUDA_PRELUDE[];
extern const char TEMPLATE_HIP_PRELUDE[];
extern const char TEMPLATE_SCALAR_PRELUDE[];
extern const char TEMPLATE_GPU_PRELUDE[];
extern const char TEMPLATE_GPU_COPY[];
extern const char TEMPLATE_GPU_PACKING[];

static const char *const DIALECT_PRELUDES[] = {
    [FAMILY_CUDA] = TEMPLATE_CUDA_PRELUDE, [FAMILY_HIP] = TEMPLATE_HIP_PRELUDE};

static const char *pointer_type(const Scope *root, int number) {
    const KernelArray *array = &root->printer.kernel->arrays.items[number];
    return scope_format(root, "%s%s *", array->is_stored ? "" : "const ",
                        storage_name(array->layout->storage));
}

static void print_signature(Scope *root) {
    const Kernel *kernel = root->printer.kernel;
    Text *text = &root->printer.head;
    const GpuForm *form = root->form;
    if (form->resident_blocks)
        text_format(text, "BOUNDED_KERNEL(%d, %d) ", form->threads, form->resident_blocks);
    else
        text_format(text, "KERNEL(%d) ", form->threads);
    text_append(text, UNNAMED "(\n");
    for (int i = 0; i < kernel->arrays.count && i < GPU_MOST_ARRAY_ARGUMENTS; i++)
        print_line(root, "    %s__restrict__ %s,", pointer_type(root, i),
                   array_name(&root->printer, i));
    print_line(root, "    const parameter *__restrict__ parameters%s) {",
               gpu_reduces(kernel) ? ", f64 *partials, i64 partial_count" : "");
    for (int i = GPU_MOST_ARRAY_ARGUMENTS; i < kernel->arrays.count; i++)
        print_line(root, "%sconst %s = (%s)parameters[%d].as_i64;", pointer_type(root, i),
                   array_name(&root->printer, i), pointer_type(root, i),
                   root->form->row.arrays + i - GPU_MOST_ARRAY_ARGUMENTS);
}

// Declares the extents of the launch's box, and returns the count of its blocks.
static const char *print_limited_extents(Scope *root) {
    const Kernel *kernel = root->printer.kernel;
    const GpuForm *form = root->form;
    const char *type = item_type(root);
    Text product = {.arena = root->printer.arena};
    for (int i = 0; i < kernel->order.count; i++) {
        print_line(root, "const %s extent%d = parameters[%d].as_i64 - parameters[%d].as_i64;", type,
                   i, form->row.box + 2 * i + 1, form->row.box + 2 * i);
        text_format(&product, "%sextent%d", i ? " * " : "", i);
    }
    print_line(root, "const %s items = %s;", type, text_string(&product));
    return scope_format(root, "(items + %d) / %d", form->threads - 1, form->threads);
}

static void print_points(Scope *parent) {
    const GpuForm *form = parent->form;
    const char *blocks = parent->printer.kernel->limits.count
                             ? print_limited_extents(parent)
                             : scope_format(parent, "%lld", (long long)form->blocks);
    Scope *block = open_block(parent, blocks);
    Scope *scope = open_cell(block);
    if (form->kind == GPU_STREAM) {
        print_stream(scope);
    } else {
        Cell cell = expand_cell(scope);
        print_cell(scope, &cell);
    }
    scope_close(scope);
    scope_close(block);
}

static void print_pointwise(Scope *root) {
    declare_tiles(root);
    if (root->printer.kernel->result_count == 0) {
        print_points(root);
        return;
    }
    print_totals_start(root);
    Scope *first_launch = scope_open(root, NULL, "if (partial_count == 0)");
    print_points(first_launch);
    scope_close(first_launch);
    print_totals_end(root);
}

static const char *kernel_text(const Unit *unit, const Kernel *kernel) {
    Scope root = {printer_create(unit->program, kernel, unit->used_tables, print_gpu_load),
                  kernel->gpu, .width = 1};
    root.printer.narrowing = ranges_create(root.printer.graph, &kernel->box);
    print_signature(&root);
    if (kernel->gpu->kind == GPU_PARTIAL)
        print_partial_reduction(&root);
    else if (kernel->gpu->kind == GPU_SCATTER)
        print_scatter(&root);
    else if (kernel->gpu->kind == GPU_FUSED)
        print_fused_steps(&root);
    else
        print_pointwise(&root);
    text_append(&root.printer.head, "}\n");
    return text_string(&root.printer.head);
}

static void print_prelude(const Unit *unit, Text *text) {
    text_format(text, "#define WAVE %d\n", unit->target->wave);
    append_template(text, DIALECT_PRELUDES[unit->target->family]);
    append_template(text, TEMPLATE_SCALAR_PRELUDE);
    append_template(text, TEMPLATE_GPU_PRELUDE);
}

SourceCode emit_for_gpu(const EmitJob *job) {
    SourceCode source = emit_units(job, &(UnitPrinter){kernel_text, print_prelude});
    if (source.units.count) {
        const char **last = &source.units.items[source.units.count - 1];
        *last = arena_format(job->program->graph.arena, "%s\n%s", *last, TEMPLATE_GPU_COPY);
    }
    return source;
}

const char *emit_gpu_copy(Arena *arena, const Target *target) {
    return arena_format(arena, "%s\n%s", DIALECT_PRELUDES[target->family], TEMPLATE_GPU_COPY);
}

const char *emit_gpu_packing(Arena *arena, const Target *target, Storage storage) {
    return arena_format(arena, "%s\ntypedef %s real;\n%s", DIALECT_PRELUDES[target->family],
                        storage == STORAGE_F32 ? "float" : "double", TEMPLATE_GPU_PACKING);
}
