#include "plan/describe.h"

#include <math.h>

#include "plan/cost.h"
#include "plan/gpu_steps.h"
#include "plan/time_tiles.h"

typedef struct {
    const Plan *plan;
    Text *text;
    int kernel_count;
} Description;

typedef struct {
    Program *program;
    bool *is_read, *is_written; // by array
    bool rounds_freely;
} Survey;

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

static void describe_sizes(Text *text, const Kernel *kernel, const int64_t *sizes) {
    for (int i = kernel->order.count - 1; i >= 0; i--)
        text_format(text, "%lld%s", (long long)sizes[kernel->order.axes[i]], i ? "x" : "");
}

static void describe_gpu_form(Text *text, const Kernel *kernel) {
    static const char *const KINDS[] = {"direct", "stream", "partial reduction", "scatter"};
    const GpuForm *form = kernel->gpu;
    text_format(text, "form %s", KINDS[form->kind]);
    if (form->kind <= GPU_STREAM && kernel->order.count) {
        text_append(text, ", ");
        describe_sizes(text, kernel, form->points);
        text_append(text, " points a thread");
    }
    if (form->tiles.count)
        text_format(text, ", %d shared tile%s", form->tiles.count,
                    form->tiles.count > 1 ? "s" : "");
}

// Sizes are listed from the contiguous axis outward, as the schedule's `block` is.
static void describe_launch(Text *text, const Kernel *kernel, int indent) {
    const GpuForm *form = kernel->gpu;
    text_format(text, "\n%*smap %s, block ", indent, "", form->is_flat ? "flat" : "tiled");
    if (form->is_flat)
        text_format(text, "%d", form->threads);
    else
        describe_sizes(text, kernel, form->block);
    text_format(text, ", grid %lld, %.1f%% of lanes active", (long long)form->grid,
                100 * gpu_active_share(kernel));
    const GpuResources *used = &form->resources;
    if (used->are_known)
        text_format(text, "\n%*s%d registers, %d bytes spilled, %d bytes local, %d bytes shared",
                    indent, "", used->registers, used->spilled_bytes, used->local_bytes,
                    used->shared_bytes);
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

static void describe_kernel(Description *description, const Kernel *kernel, int indent) {
    Text *text = description->text;
    KernelCost cost =
        kernel_cost(&description->plan->program->graph, kernel, &kernel->form.interior);
    text_format(text, "%*skernel %d", indent, "", ++description->kernel_count);
    if (kernel->location)
        text_format(text, " (line %d)", location_line(kernel->location));
    text_append(text, ": ");
    list_arrays(text, kernel, true);
    text_append(text, " from ");
    list_arrays(text, kernel, false);
    text_format(text, "\n%*s%s", indent + 4, "", kernel->limits.count ? "part of " : "");
    FOR_EACH_AXIS (axis, kernel->box.axes)
        text_format(text, "%s%lld", axis_rank(kernel->box.axes, axis) ? " x " : "",
                    (long long)(kernel->box.high[axis] - kernel->box.low[axis]));
    text_format(text, "%s; %.3g bytes and %d flops a point; ",
                kernel->box.axes ? " points" : "1 point", cost.bytes, cost.flops);
    if (kernel->gpu) {
        describe_gpu_form(text, kernel);
        describe_launch(text, kernel, indent + 4);
    } else {
        const TilePart *part = kernel->part;
        describe_cpu_form(text, part && part->variant && part->tiling->depth ? &part->variant->form
                                                                             : &kernel->form);
        describe_tile_part(text, part, indent + 4);
    }
    text_append(text, "\n");
}

static void describe_steps(Description *description, const Steps *steps, int indent) {
    Text *text = description->text;
    for (int i = 0; i < steps->count; i++) {
        const Step *step = steps->items[i];
        if (step->kind == STEP_LAUNCH)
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
    text_format(text, "memory for a run: %.0f bytes (%.1f MiB) in %d field array%s and %d more\n",
                bytes, bytes / 0x1p20, fields, fields == 1 ? "" : "s", others);
}

void describe_plan(const Plan *plan, Text *text) {
    Description description = {plan, text, 0};
    for (int i = 0; i < plan->program->routines.count; i++) {
        const Routine *routine = plan->program->routines.items[i];
        if (plan->routines[i].steps.count == 0)
            continue;
        const char *kind = routine->kind == ROUTINE_PROC     ? "proc "
                           : routine->kind >= ROUTINE_NUMBER ? "output "
                                                             : "";
        text_format(text, "%s%s:%s\n", kind, routine->name,
                    plan->routines[i].kernels.count ? "" : " scalars only");
        describe_steps(&description, &plan->routines[i].steps, 2);
        if (plan->routines[i].tiling)
            describe_tiling(text, plan->routines[i].tiling);
    }
    describe_memory(plan, text);
}

static void survey_statement(Statement *statement, void *context) {
    Survey *survey = context;
    NodeList nodes = statement_nodes(&survey->program->graph, statement);
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->op == OP_READ)
            survey->is_read[nodes.items[i]->subject] = true;
        survey->rounds_freely |= nodes.items[i]->op >= OP_CBRT && !node_is_uniform(nodes.items[i]);
    }
    if (statement_writes_array(statement))
        survey->is_written[statement->target] = true;
    bool combines = statement->kind == STATEMENT_REDUCE || statement->kind == STATEMENT_ACCUMULATE;
    survey->rounds_freely |= combines && statement->reduction == REDUCE_SUM;
}

static Survey survey_routine(Program *program, RoutineKind kind) {
    Arena *arena = program->graph.arena;
    Survey survey = {program, ARENA_ARRAY(arena, bool, program->arrays.count),
                     ARENA_ARRAY(arena, bool, program->arrays.count), false};
    const Routine *routine = program_routine(program, kind);
    if (routine)
        block_visit(&routine->body, survey_statement, &survey);
    return survey;
}

StepTraffic step_traffic(Program *program) {
    Survey survey = survey_routine(program, ROUTINE_STEP);
    StepTraffic traffic = {0};
    for (int i = 0; i < program_field_arrays(program); i++) {
        const Array *array = program->arrays.items[i];
        double points = box_points(&array->box);
        traffic.bytes +=
            (survey.is_read[i] + survey.is_written[i]) * points * storage_bytes(array->storage);
        traffic.cells = survey.is_written[i] ? fmax(traffic.cells, points) : traffic.cells;
    }
    return traffic;
}

bool program_promises_bits(Program *program) {
    return !survey_routine(program, ROUTINE_INIT).rounds_freely &&
           !survey_routine(program, ROUTINE_STEP).rounds_freely;
}
