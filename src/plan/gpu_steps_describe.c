// What `check` says of a loop's fused steps.
#include "plan/gpu_steps.h"

// Sizes are listed from the contiguous axis outward, as the schedule's `block` is.
static void describe_tile(Text *text, const Kernel *kernel, const int64_t *sizes) {
    for (int i = kernel->order.count - 1; i > 0; i--)
        text_format(text, "%lld%s", (long long)sizes[kernel->order.axes[i]], i > 1 ? "x" : "");
}

static void describe_march(Text *text, const FusedSteps *fused, int indent) {
    const Kernel *kernel = fused->kernel;
    const GpuForm *form = kernel->gpu;
    text_format(text, "%*sblock ", indent, "");
    describe_tile(text, kernel, form->block);
    text_append(text, ", which stores ");
    describe_tile(text, kernel, fused->owned);
    text_format(text, "; chunk %lld, with a lead-in of %lld; grid %lld\n",
                (long long)fused->owned[form->outer_axis],
                (long long)(fused->fronts.high - fused->fronts.low), (long long)form->grid);
    const GpuResources *used = &form->resources;
    if (used->are_known)
        text_format(text, "%*s%d registers, %d bytes spilled, %d bytes local, %d bytes shared\n",
                    indent, "", used->registers, used->spilled_bytes, used->local_bytes,
                    used->shared_bytes);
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
