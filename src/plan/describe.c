#include "plan/describe.h"

#include "plan/cost.h"
#include "plan/describe_gpu.h"
#include "plan/describe_sharing.h"
#include "plan/sharing.h"
#include "plan/stiff_form.h"
#include "plan/time_tiles.h"

typedef struct {
    const Plan *plan;
    Text *text;
    const Location *solving; // the solve whose steps are being passed over, or NULL
} Description;

static void list_arrays(Text *text, const Kernel *kernel, bool stored) {
    enum { MOST_LISTED = 6 };
    int count = 0;
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        if ((stored ? array->is_stored : array->is_loaded) && count++ < MOST_LISTED)
            text_format(text, "%s%s", count > 1 ? ", " : "", array->name);
    }
    if (count > MOST_LISTED)
        text_format(text, " and %d more", count - MOST_LISTED);
    if (stored && kernel->result_count)
        text_format(text, "%s%d number%s", count ? " and " : "", kernel->result_count,
                    kernel->result_count > 1 ? "s" : "");
    else if (count == 0)
        text_append(text, "no array");
}

static void describe_cpu_form(Text *text, const CpuForm *form) {
    text_format(text, form->lanes > 1 ? "%d lanes" : "scalar", form->lanes);
    if (form->unroll > 1)
        text_format(text, ", %d rows at once", form->unroll);
    if (form->tile)
        text_format(text, ", tiles of %lld rows", (long long)form->tile);
    if (form->streams)
        text_append(text, ", non-temporal stores");
}

static void describe_tile_part(Text *text, const TilePart *part, int indent) {
    if (part && part->cut)
        text_format(text, "\n%*sends a pass of time tiles: %s", indent, "", part->cut);
    else if (part && part->role != ROLE_DENSE && part->tiling->depth > 0)
        text_format(text, "\n%*s%s", indent, "",
                    part->role == ROLE_SPARSE ? "each point runs in the time tile that it touches"
                                              : "runs ahead of the time tiles");
}

static void describe_tiling(Text *text, const Tiling *tiling) {
    if (tiling->is_cut_by_stop_test)
        text_append(text, "  the run line's test ends a pass of time tiles after every step\n");
    if (tiling->depth == 0) {
        text_format(text, "  no time tiles: %s\n", tiling->refusal);
        return;
    }
    text_format(text, "  time tiles: depth=%d,time-tile=", tiling->depth);
    for (int place = tiling->grid_rank - 1; place >= 0; place--)
        text_format(text, "%lld%s", place < tiling->rank ? (long long)tiling->axes[place].size : 0,
                    place ? "x" : "\n");
}

static void describe_extents(Text *text, const Box *box) {
    FOR_EACH_AXIS (axis, box->axes)
        text_format(text, "%s%lld", axis_rank(box->axes, axis) ? " x " : "",
                    (long long)(box->high[axis] - box->low[axis]));
}

static void describe_kernel(Description *description, const Kernel *kernel, int indent) {
    Text *text = description->text;
    KernelCost cost =
        kernel_cost(&description->plan->program->graph, kernel, &kernel->form.interior);
    text_format(text, "%*skernel", indent, "");
    if (kernel->schedule.kernel != ALL_KERNELS)
        text_format(text, " %d", kernel->schedule.kernel);
    if (kernel->location)
        text_format(text, " (line %d)", location_line(kernel->location));
    text_append(text, ": ");
    list_arrays(text, kernel, true);
    text_append(text, " from ");
    list_arrays(text, kernel, false);
    text_format(text, "\n%*s%s", indent + 4, "", kernel->limits.count ? "part of " : "");
    describe_extents(text, &kernel->box);
    text_format(text, "%s; %.3g bytes and %d flops a point; ",
                kernel->box.axes ? " points" : "1 point", cost.bytes, cost.flops);
    if (kernel->gpu) {
        describe_gpu_kernel(kernel, indent + 4, text);
    } else {
        const TilePart *part = kernel->part;
        bool is_tiled = part && part->variant && part->tiling->depth;
        describe_cpu_form(text, is_tiled ? &part->variant->form : &kernel->form);
        describe_tile_part(text, part, indent + 4);
    }
    text_append(text, "\n");
}

static void describe_batch(Text *text, const TransformBatch *batch, int indent) {
    static const char *const KINDS[] = {"fft of real values", "ifft to real values",
                                        "fft of complex values", "ifft to complex values",
                                        "of real waves"};
    text_format(text, "%*stransform (line %d): %d x %s\n%*s", indent, "",
                location_line(batch->location), batch->members.count, KINDS[batch->transform->kind],
                indent + 4, "");
    describe_extents(text, &batch->transform->box);
    text_append(text, " points\n");
}

static void describe_stiff(Text *text, const Kernel *kernel, int indent) {
    const StiffForm *form = kernel->stiff;
    const StiffMatrix *matrix = &form->matrix;
    int reactions = form->statement->stiff->reactions;
    text_format(text, "%*sstiff (line %d): %d species, %d reaction%s, %d non-zeros, fill %d\n%*s",
                indent, "", location_line(kernel->location), matrix->count, reactions,
                reactions == 1 ? "" : "s", matrix->non_zeros, matrix->fill, indent + 4, "");
    describe_extents(text, &kernel->box);
    text_format(text, "%s; %lld in flight, with %lld bytes each; LU of %lld multiply-adds, ",
                kernel->box.axes ? " points" : "1 point", (long long)form->workers * form->lanes,
                (long long)form->place_count * (long long)sizeof(double),
                (long long)matrix->operations);
    text_append(text, matrix->is_unrolled ? "unrolled" : "by tables");
    if (matrix->dense)
        text_format(text, ", dense for the last %d", matrix->dense);
    if (kernel->gpu)
        describe_gpu_resources(kernel, indent + 4, text);
    text_append(text, "\n");
}

// A solve's many steps get one line. Returns whether the step is one of those.
static bool describe_solve(Description *description, const Step *step, int indent) {
    if (step->kind == STEP_SET || step->kind == STEP_ROTATE || step->kind == STEP_SHIP)
        return description->solving != NULL;
    const Statement *control = step->control;
    const Kernel *kernel = step->gather   ? step->gather->cause
                           : step->shared ? step->shared->whole
                                          : step->kernel;
    const char *method = control ? control->solve : kernel ? kernel->solve : step->batch->solve;
    const Location *location = control  ? control->location
                               : kernel ? kernel->location
                                        : step->batch->location;
    if (method && location != description->solving)
        text_format(description->text, "%*ssolve (line %d): %s\n", indent, "",
                    location_line(location), method);
    description->solving = method ? location : NULL;
    return method != NULL;
}

static void describe_steps(Description *description, const Steps *steps, int indent) {
    Text *text = description->text;
    for (int i = 0; i < steps->count; i++) {
        const Step *step = steps->items[i];
        if (describe_solve(description, step, indent))
            continue;
        describe_shared_step(description->plan, step, indent, text);
        if (step->kind == STEP_TRANSFORM)
            describe_batch(text, step->batch, indent);
        if (step->kind == STEP_STIFF && step->kernel)
            describe_stiff(text, step->kernel, indent);
        if (step->kind == STEP_LAUNCH && step->kernel)
            describe_kernel(description, step->kernel, indent);
        if (step->kind == STEP_ROTATE)
            text_format(text, "%*srotate %d buffers\n", indent, "", step->moves.count);
        if (step->kind == STEP_IF || step->kind == STEP_REPEAT)
            text_format(text, "%*s%s (line %d)\n", indent, "",
                        step->kind == STEP_IF ? "if" : "repeat",
                        location_line(step->control->location));
        describe_steps(description, &step->body, indent + 2);
        if (step->otherwise.count)
            text_format(text, "%*selse\n", indent, "");
        describe_steps(description, &step->otherwise, indent + 2);
    }
    describe_fused_steps(steps, indent, text);
}

static void describe_memory(const Plan *plan, Text *text) {
    Program *program = plan->program;
    bool *is_used = ARENA_ARRAY(text->arena, bool, plan->slots.count);
    for (int i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->kind != ROUTINE_GRID &&
            program->routines.items[i]->kind != ROUTINE_PROC)
            plan_mark_slots(plan, i, is_used);
    int fields = program_field_arrays(program);
    int others = 0;
    double bytes = 0;
    for (int slot = 0; slot < plan->slots.count; slot++) {
        others += slot >= fields && is_used[slot];
        bytes += slot < fields || is_used[slot] ? layout_bytes(plan->slots.items[slot]) : 0;
    }
    if (plan->sharing)
        bytes += (double)(plan->sharing->room.sent_bytes + plan->sharing->room.received_bytes);
    text_format(text, "memory for a run: %.0f bytes (%.1f MiB) in %d field array%s and %d more\n",
                bytes, bytes / 0x1p20, fields, fields == 1 ? "" : "s", others);
}

void describe_plan(const Plan *plan, Text *text) {
    Description description = {plan, .text = text};
    if (plan->sharing)
        describe_decomposition(plan->sharing->decomposition, text);
    for (int i = 0; i < plan->program->routines.count; i++) {
        const Routine *routine = plan->program->routines.items[i];
        if (plan->routines[i].steps.count == 0)
            continue;
        const char *kind = routine->kind == ROUTINE_PROC     ? "proc "
                           : routine->kind >= ROUTINE_NUMBER ? "output "
                                                             : "";
        text_format(text, "%s%s:%s\n", kind, routine->name,
                    plan->routines[i].kernels.count || plan->routines[i].batches.count
                        ? ""
                        : " scalars only");
        description.solving = NULL;
        describe_steps(&description, &plan->routines[i].steps, 2);
        if (plan->routines[i].deep)
            describe_deep_halos(plan, &plan->routines[i], text);
        if (plan->routines[i].tiling)
            describe_tiling(text, plan->routines[i].tiling);
    }
    describe_memory(plan, text);
}
