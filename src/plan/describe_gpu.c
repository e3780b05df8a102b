#include "plan/describe_gpu.h"

#include "plan/gpu_steps.h"

// From the contiguous axis out to a place in the order, as the schedule's `block` lists them.
static void describe_sizes(Text *text, const Kernel *kernel, const int64_t *sizes, int outermost) {
    for (int i = kernel->order.count - 1; i >= outermost; i--)
        text_format(text, "%lld%s", (long long)sizes[kernel->order.axes[i]],
                    i > outermost ? "x" : "");
}

void describe_gpu_resources(const Kernel *kernel, int indent, Text *text) {
    const GpuResources *used = &kernel->gpu->resources;
    if (used->are_known)
        text_format(text, "\n%*s%d registers, %d bytes spilled, %d bytes local, %d bytes shared",
                    indent, "", used->registers, used->spilled_bytes, used->local_bytes,
                    used->shared_bytes);
}

static void describe_form(Text *text, const Kernel *kernel) {
    static const char *const KINDS[] = {"direct", "stream", "partial reduction", "scatter"};
    const GpuForm *form = kernel->gpu;
    text_format(text, "form %s", KINDS[form->kind]);
    if (form->kind <= GPU_STREAM && kernel->order.count) {
        text_append(text, ", ");
        describe_sizes(text, kernel, form->points, 0);
        text_append(text, " points a thread");
    }
    if (form->tiles.count)
        text_format(text, ", %d shared tile%s", form->tiles.count,
                    form->tiles.count > 1 ? "s" : "");
}

static void describe_launch(Text *text, const Kernel *kernel, int indent) {
    const GpuForm *form = kernel->gpu;
    text_format(text, "\n%*smap %s, block ", indent, "", form->is_flat ? "flat" : "tiled");
    if (form->is_flat)
        text_format(text, "%d", form->threads);
    else
        describe_sizes(text, kernel, form->block, 0);
    text_format(text, ", grid %lld, %.1f%% of lanes active", (long long)form->grid,
                100 * gpu_active_share(kernel));
    if (form->resident_blocks)
        text_format(text, ", bounds %d", form->resident_blocks);
}

void describe_gpu_kernel(const Kernel *kernel, int indent, Text *text) {
    describe_form(text, kernel);
    describe_launch(text, kernel, indent);
    describe_gpu_resources(kernel, indent, text);
}

static void describe_march(Text *text, const FusedSteps *fused, int indent) {
    const Kernel *kernel = fused->kernel;
    const GpuForm *form = kernel->gpu;
    text_format(text, "%*sblock ", indent, "");
    describe_sizes(text, kernel, form->block, 1);
    text_append(text, ", which stores ");
    describe_sizes(text, kernel, fused->owned, 1);
    text_format(text, "; chunk %lld, with a lead-in of %lld; grid %lld",
                (long long)fused->owned[form->outer_axis],
                (long long)(fused->fronts.high - fused->fronts.low), (long long)form->grid);
    describe_gpu_resources(kernel, indent, text);
    text_append(text, "\n");
}

static void describe_loop(Text *text, const GpuLoop *loop, int indent) {
    if (!loop->fused) {
        text_format(text, "%*sno steps fused: %s\n", indent, "", loop->refusal);
        return;
    }
    text_format(text, "%*s%d steps fused", indent, "", loop->fused->depth);
    if (loop->refusal)
        text_format(text, ", not %d: %s", loop->asked_depth, loop->refusal);
    text_append(text, "\n");
    describe_march(text, loop->fused, indent + 4);
}

void describe_fused_steps(const Steps *body, int indent, Text *text) {
    for (int i = 0; i < body->count; i++) {
        const Kernel *kernel = body->items[i]->kernel;
        if (kernel && kernel->gpu && kernel->gpu->loop)
            describe_loop(text, kernel->gpu->loop, indent);
    }
}
