// A program that several ranks share: joining them, agreeing with them, and this rank's part.
#include <stdlib.h>
#include <string.h>

#include "api/for_mpi.h"
#include "api/handle.h"
#include "run/company.h"

bool agree(sj_program *handle) {
    return handle && handle->pact.ranks ? pact_holds(&handle->pact, &handle->error)
                                        : is_usable(handle);
}

void share_staleness(sj_program *handle) {
    handle->is_stale = ranks_maximum(handle->pact.ranks, handle->is_stale);
}

static bool check_ranks(sj_program *handle, const char *version, const Ranks *ranks,
                        const char *refusal) {
    if (strcmp(version, SJ_VERSION) != 0)
        return error_set(&handle->error, "libstenjit_mpi is version %s, but libstenjit is %s",
                         version, SJ_VERSION);
    if (!ranks)
        return error_set(&handle->error, "%s", refusal);
    return !handle->pact.ranks ||
           error_set(&handle->error, "the program has a communicator already");
}

// If a program has failed already, as with a spec that one rank cannot read, all hear of it, and
// none joins.
sj_status sj_internal_use_ranks(sj_program *program, const char *version, Ranks *ranks,
                                const char *refusal) {
    if (!program && ranks)
        ranks_agree(ranks, &(Error){"out of memory: a rank could not open the program"});
    if (!program || !check_ranks(program, version, ranks, refusal)) {
        if (ranks && strcmp(version, SJ_VERSION) == 0)
            ranks->call->release(ranks);
        return SJ_ERROR;
    }
    if (program->is_fixed || program->bindings)
        error_set(&program->error, "the communicator must be given before any field is bound or "
                                   "written to, and before the program is prepared or run");
    if (!ranks_agree(ranks, &program->error)) {
        ranks->call->release(ranks);
        return SJ_ERROR;
    }
    program->pact.ranks = ranks;
    program->request.rank = ranks->rank;
    program->request.rank_count = ranks->count;
    program->options.node_rank = ranks->node_rank;
    program->options.cores = ranks->count > 1 && !getenv("OMP_NUM_THREADS") ? ranks->cores : 0;
    program->is_stale = true;
    return SJ_OK;
}

sj_status program_assume_ranks(sj_program *program, int count) {
    if (!is_usable(program))
        return SJ_ERROR;
    if (count < 1 || count > MOST_RANKS)
        error_set(&program->error, "the count of ranks must be from 1 to %d, not %d", MOST_RANKS,
                  count);
    program->request.rank = TYPICAL_RANK;
    program->request.rank_count = count;
    program->is_stale = true;
    return status_of(program);
}

// The spec cannot be translated until every axis has its range.
static int find_axis(sj_program *handle, const char *wanted) {
    const char *name;
    for (int axis = 0; axis < MAX_AXES && (name = sj_name(handle, SJ_AXIS, axis)); axis++)
        if (strcmp(name, wanted) == 0)
            return axis;
    error_set(&handle->error, "the spec has no axis '%s'", wanted);
    return MAX_AXES;
}

typedef struct {
    sj_program *handle;
    Stretch *ranges;
} Ranging;

static void allocate_ranges(void *context) {
    Ranging *ranging = context;
    ranging->ranges =
        ARENA_ARRAY(&ranging->handle->arena, Stretch, ranging->handle->request.rank_count);
}

static bool check_range(sj_program *handle, const char *axis, int64_t first, int64_t count) {
    if (!handle->pact.ranks)
        return error_set(&handle->error, "give the program its communicator before its ranges");
    if (handle->is_fixed)
        return error_set(&handle->error,
                         "ranges must be given before the program is prepared, run or written to");
    if (!check_given(handle, axis, "the axis's name"))
        return false;
    return (first >= 0 && count >= 1 && first <= INDEX_LIMIT && count <= INDEX_LIMIT) ||
           error_set(
               &handle->error,
               "rank %d gives '%s' %lld points from index %lld; it needs at least one, from 0 on",
               handle->request.rank, axis, (long long)count, (long long)first);
}

sj_status sj_internal_set_range(sj_program *program, const char *axis, int64_t first,
                                int64_t count) {
    Ranging ranging = {program, NULL};
    int number = MAX_AXES;
    if (is_usable(program) && check_range(program, axis, first, count)) {
        number = find_axis(program, axis);
        arena_try(&program->arena, &program->error, allocate_ranges, &ranging);
    }
    if (!agree(program))
        return SJ_ERROR;
    Ranks *ranks = program->pact.ranks;
    if (!ranks_are_alike(ranks, (uint64_t)number)) {
        error_set(&program->error,
                  "every rank must give its ranges for the same axes, in the same order");
        return agreed_status(program);
    }
    Stretch own = {first, first + count};
    ranks->call->gather(ranks, &own, sizeof own, ranging.ranges);
    program->request.ranges[number] = ranging.ranges;
    program->is_stale = true;
    return SJ_OK;
}

static Box own_part_of(const Build *build, const Box *whole) {
    const Decomposition *decomposition = build->decomposition;
    return decomposition ? part_of_box(decomposition, whole, decomposition->own) : *whole;
}

Box own_shape_of(const Build *build, const Box *whole) {
    Box box = own_part_of(build, whole);
    FOR_EACH_AXIS (axis, box.axes) {
        box.high[axis] -= box.low[axis];
        box.low[axis] = 0;
    }
    return box;
}

// A table or a number has no axes, and is whole on every rank.
static Box box_of(const Build *build, const Entity *entity) {
    const Program *program = build->program;
    if (entity->rank == 0 || entity->kind == ENTITY_CONSTANT)
        return (Box){0};
    return program->arrays.items[entity_first_array(program, entity)]->box;
}

void narrow_to_own_part(const sj_program *handle, Entity *entity) {
    Box whole = box_of(handle->build, entity);
    Box part = own_part_of(handle->build, &whole);
    FOR_EACH_AXIS (axis, part.axes)
        entity->shape[entity->has_components + axis_rank(part.axes, axis)] =
            box_extent(&part, axis);
}

sj_status sj_internal_part(sj_program *program, const char *name, int64_t *first, int64_t *shape,
                           int *is_first_copy) {
    Entity entity = {0};
    if (!find_entity(program, name, &entity))
        return SJ_ERROR;
    const Decomposition *decomposition = program->build->decomposition;
    Box whole = box_of(program->build, &entity);
    Box part = own_part_of(program->build, &whole);
    int64_t starts[SJ_MAX_RANK] = {0};
    FOR_EACH_AXIS (axis, part.axes)
        starts[entity.has_components + axis_rank(part.axes, axis)] =
            smaller(part.low[axis], whole.high[axis]);
    narrow_to_own_part(program, &entity);
    if (first)
        memcpy(first, starts, sizeof *first * (size_t)entity.rank);
    if (shape)
        memcpy(shape, entity.shape, sizeof *shape * (size_t)entity.rank);
    if (is_first_copy)
        *is_first_copy = !decomposition || holds_first_copy(decomposition, &whole);
    return SJ_OK;
}

sj_status program_time_halos(sj_program *program, HaloTime *times, int *count) {
    *count = 0;
    Machine *machine = is_usable(program) && program->is_prepared ? program->build->machine : NULL;
    int step = machine ? program->build->routine_of_kind[ROUTINE_STEP] : NO_ROUTINE;
    if (step == NO_ROUTINE || !machine->company)
        return status_of(program);
    for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
        FaceTime face;
        if (!time_faces(machine, step, dimension, &face, &program->error))
            return SJ_ERROR;
        int axis = program->build->decomposition->axes[dimension];
        if (face.bytes > 0)
            times[(*count)++] =
                (HaloTime){machine->program->axes[axis].name, face.depth, face.bytes, face.seconds};
    }
    return SJ_OK;
}
