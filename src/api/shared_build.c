// Sees that all ranks build and run the same program, and settles what they must choose alike.
#include <math.h>

#include "api/handle.h"
#include "base/hash.h"
#include "run/company.h"

// Unlike a tuning record's key, it covers every routine and the scalars' first values.
static uint64_t fingerprint(const Program *program) {
    uint64_t hash = 0;
    for (int i = 0; i < program->graph.capacity; i++) {
        const Node *node = program->graph.slots[i];
        if (node)
            hash +=
                hash_mix(hash_mix(hash_mix(node->op, (uint64_t)node->subject), (uint64_t)node->id),
                         (uint64_t)node->value.integer);
    }
    for (int i = 0; i < program->scalars.count; i++)
        hash = hash_bytes(hash, &program->scalars.items[i].initial, sizeof(double));
    for (int i = 0; i < program->tables.count; i++)
        hash = hash_bytes(hash, program->tables.items[i].values,
                          sizeof(double) * (size_t)program->tables.items[i].count);
    return hash;
}

// What a lone process asks for is checked all the same.
void decompose_build(const sj_program *handle, Build *build, Program *program) {
    const DecompositionRequest *request = &handle->request;
    if (request->rank_count > 1) {
        build->fingerprint = fingerprint(program);
        build->decomposition = decompose(program, request);
    } else if (request->part_count || handle->pact.ranks) {
        decompose(program, request);
    }
}

typedef struct {
    Schedule schedule;
    bool is_tuned;
    Target target;
    int threads;
} FirstChoices;

void follow_first_rank(sj_program *handle, Build *build, DeviceContext *context,
                       PlanInputs *inputs) {
    Ranks *ranks = handle->pact.ranks;
    FirstChoices *first = ARENA_NEW(&build->arena, FirstChoices);
    *first =
        (FirstChoices){build->schedule, build->is_tuned, context->target, context->options.threads};
    if (!agree(handle))
        arena_fail(&build->arena, "another rank has failed");
    if (ranks)
        ranks->call->broadcast(ranks, first, sizeof *first, 0);
    first->target.flags = context->target.flags;
    first->target.family = context->target.family;
    build->schedule = first->schedule;
    build->is_tuned = first->is_tuned;
    adopt_schedule(handle, build, context);
    inputs->decomposition = build->decomposition;
    inputs->first_target = build->first_target = &first->target;
    inputs->first_threads = first->threads;
    inputs->ranks_on_node = ranks ? ranks->node_count : 1;
}

// Ranks that ran different programs would wait for each other for ever.
static void check_ranks_alike(sj_program *handle, Build *build) {
    Ranks *ranks = handle->pact.ranks;
    const Machine *machine = build->machine;
    if (!ranks_are_alike(ranks,
                         hash_string(machine->context.target.has_fma, machine->backend->name)))
        arena_fail(&build->arena,
                   "the ranks have different back ends, or only some of their processors have FMA; "
                   "give them one with --backend, and with --arch");
    uint64_t hash = hash_mix(machine->plan->sharing->signature, build->fingerprint);
    hash = hash_bytes(hash, build->decomposition->parts, sizeof build->decomposition->parts);
    if (!ranks_are_alike(
            ranks, hash_mix(hash_mix(hash, handle->halo_mode), handle->options.flushes_denormals)))
        arena_fail(&build->arena, "the ranks have different specs, settings or options; every rank "
                                  "must read the same files and make the same calls");
}

bool check_same_call(sj_program *handle, RoutineSet routines, int64_t steps) {
    const Machine *machine = handle->build->machine;
    if (!machine->company)
        return true;
    uint64_t hash =
        hash_bytes((uint64_t)steps, routines.numbers, sizeof(int) * (size_t)routines.count);
    for (int i = 0, count = program_named_scalars(machine->program); i < count; i++) {
        double value = isnan(machine->scalars[i]) ? NAN : machine->scalars[i];
        hash = hash_bytes(hash, &value, sizeof value);
    }
    if (agree(handle) && !ranks_are_alike(handle->pact.ranks, hash))
        error_set(&handle->error, "the ranks ask for different procs, outputs or numbers of steps, "
                                  "or have been given different values for a scalar");
    return is_usable(handle) || agree(handle);
}

static bool passes_gpu_memory(sj_program *handle, const DeviceContext *context) {
    Ranks *ranks = handle->pact.ranks;
    if (!context_is_gpu(context) || handle->halo_mode == HALOS_STAGED)
        return false;
    bool is_aware =
        !ranks_maximum(ranks, !ranks->call->takes_gpu_memory(ranks, context->target.family));
    if (!is_aware && handle->halo_mode == HALOS_DIRECT)
        report_warning(&handle->reporter,
                       "gpu-halos is direct, but this MPI does not say that it is GPU-aware, and "
                       "will crash if it is not");
    return is_aware || handle->halo_mode == HALOS_DIRECT;
}

static void warn_of_pinning(sj_program *handle, const DeviceContext *context) {
    bool is_pinned =
        !context_is_gpu(context) && context->options.threads > 1 && usable_cores() == 1;
    int64_t threads = ranks_maximum(handle->pact.ranks, is_pinned ? context->options.threads : 0);
    if (threads > 0)
        report_warning(
            &handle->reporter,
            "the launcher has pinned a rank's %lld threads to one core; give each rank "
            "more, with mpirun --map-by slot:PE=N or srun --cpus-per-task N, or use --threads 1",
            (long long)threads);
}

void join_other_ranks(sj_program *handle, Build *build) {
    Machine *machine = build->machine;
    if (!build->decomposition || !handle->pact.ranks)
        return;
    if (!agree(handle))
        arena_fail(&build->arena, "another rank has failed");
    check_ranks_alike(handle, build);
    warn_of_pinning(handle, &machine->context);
    machine->company =
        company_create(machine, &handle->pact, passes_gpu_memory(handle, &machine->context));
}
