// Makes the kernel of a stiff statement. It stands between segments, where every array is in its
// own slot, and works in place. Its first array is the work space, in a slot of its own.
#include <math.h>

#include "base/numbers.h"
#include "plan/flatten.h"
#include "plan/gpu_form.h"
#include "plan/segment.h"
#include "plan/stiff_form.h"

enum {
    GPU_THREADS = 128,
    MOST_GPU_WORKERS = 1 << 17, // about what the largest cards run at once
    MOST_PRIVATE_PLACES = 512,
    REGISTERS_FOR_WIDE_TILE = 32
};

#define MOST_GPU_WORK_BYTES 0x1p31

typedef struct {
    Planner *planner;
    Kernel *kernel;
    Map arrays; // by slot: its place among the kernel's
} Building;

static int array_for(Building *building, int number) {
    const Planner *planner = building->planner;
    int slot = planner->plan->slot_of_array[number];
    return place_of_array(building->kernel, &building->arrays,
                          (KernelArray){planner->program->arrays.items[number]->name,
                                        planner->plan->slots.items[slot], slot, .is_loaded = true});
}

static Node *for_kernel(Rewriter *rewriter, Node *node, int64_t context) {
    Building *building = rewriter->data;
    Kernel *kernel = building->kernel;
    if (node_is_uniform(node))
        return node_is_constant(node) ? node : add_parameter(rewriter->graph, kernel, node);
    if (node->op == OP_LOAD)
        return program_redirect_read(rewriter, node, array_for(building, node->subject));
    return rewrite_operands(rewriter, node, context);
}

static void take_expressions(Planner *planner, Kernel *kernel, StiffForm *form) {
    const Statement *statement = form->statement;
    Building building = {planner, kernel, {.arena = planner->arena}};
    int *arrays = ARENA_ARRAY(planner->arena, int, statement->stiff->count);
    for (int i = 0; i < statement->stiff->count; i++) {
        arrays[i] = array_for(&building, statement->stiff->arrays[i]);
        kernel->arrays.items[arrays[i]].is_stored = true;
    }
    form->arrays = arrays;
    Ranges *ranges = ranges_create(planner->graph, &statement->box);
    Rewriter rewriter = rewriter_create(planner->graph, for_kernel, &building);
    const Decomposition *decomposition = planner->inputs->decomposition;
    form->expressions =
        rewrite(&rewriter, flatten(planner->program, decomposition, ranges, statement->value), 0);
    if (statement->test)
        form->mask = rewrite(&rewriter,
                             flatten(planner->program, decomposition, ranges, statement->test), 0);
}

static void share_among_threads(const PlanInputs *inputs, const Kernel *kernel, StiffForm *form) {
    double cells = box_points(&kernel->box);
    form->lanes = inputs->has_vectors ? inputs->target->vector_bytes / (int)sizeof(double) : 1;
    form->workers = (int)fmin(inputs->threads, cells);
    form->group = 1;
    form->worker_words =
        stiff_report_words(form) +
        (int)round_up((int64_t)form->place_count * form->lanes, STIFF_HEADER_WORDS);
}

static void share_on_gpu(const Planner *planner, Kernel *kernel, StiffForm *form) {
    form->lanes = 1;
    form->group = planner->inputs->target->wave;
    form->is_private =
        form->is_unrolled && form->matrix.is_unrolled && form->place_count <= MOST_PRIVATE_PLACES;
    form->worker_words = stiff_report_words(form) + (form->is_private ? 0 : form->place_count);
    double fitting = MOST_GPU_WORK_BYTES / sizeof(double) / form->worker_words;
    double wanted = fmin(fmin(box_points(&kernel->box), MOST_GPU_WORKERS), fitting);
    int64_t blocks = (int64_t)ceil(wanted / GPU_THREADS);
    form->workers = (int)blocks * GPU_THREADS;
    int results = kernel->parameters.count;
    kernel->gpu = ARENA_NEW(planner->arena, GpuForm);
    *kernel->gpu = (GpuForm){
        GPU_STIFF,   form->group,
        GPU_THREADS, blocks,
        blocks,      .row = {results, results, results + 1, results + 1 + kernel->arrays.count}};
}

static void add_work_space(Planner *planner, Kernel *kernel, const StiffForm *form) {
    Layout *layout = ARENA_NEW(planner->arena, Layout);
    *layout = (Layout){STORAGE_F64, .is_padded = true,
                       .count = STIFF_HEADER_WORDS + (int64_t)form->workers * form->worker_words};
    kernel->arrays.items[0] = (KernelArray){"work", layout, .slot = add_slot(planner, layout)};
}

// A tile of the dense block stays in registers, with one row of U and one entry of L.
static int tile_side(const Target *target) {
    if (target->family != FAMILY_CPU)
        return 4;
    return target->vector_registers >= REGISTERS_FOR_WIDE_TILE ? 5 : 3;
}

void choose_stiff_form(Planner *planner, Kernel *kernel) {
    const Target *target = planner->inputs->target;
    StiffForm *form = kernel->stiff;
    form->matrix = order_stiff_matrix(planner->arena, form->statement->stiff, tile_side(target));
    cut_stiff_pieces(planner->graph, form);
    if (target->family == FAMILY_CPU)
        share_among_threads(planner->inputs, kernel, form);
    else
        share_on_gpu(planner, kernel, form);
    add_work_space(planner, kernel, form);
}

void plan_stiff(Planner *planner, const Statement *statement, Steps *steps) {
    StiffForm *form = ARENA_NEW(planner->arena, StiffForm);
    Kernel *kernel = ARENA_NEW(planner->arena, Kernel);
    *kernel = (Kernel){statement->location,
                       statement->box,
                       .result_count = REPORT_STATE + statement->stiff->count,
                       .is_hot = planner->is_hot,
                       .schedule = for_all_kernels(planner->inputs->schedule),
                       .form = {.lanes = 1},
                       .stiff = form};
    planner->graph->location = statement->location;
    form->statement = statement;
    LIST_APPEND(planner->arena, kernel->arrays, (KernelArray){0});
    take_expressions(planner, kernel, form);
    if (!planner->is_whole_of_many)
        choose_stiff_form(planner, kernel);
    add_step(planner, steps, STEP_STIFF)->kernel = kernel;
    list_kernel(planner, kernel);
}
