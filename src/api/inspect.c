// What a program can say about itself: its source, its plan and its figures.
#include "api/handle.h"
#include "base/numbers.h"
#include "plan/describe.h"
#include "plan/describe_sharing.h"
#include "plan/routine_facts.h"
#include "plan/time_tiles.h"
#include "run/company.h"

static void write_source(void *context) {
    Build *build = context;
    build->source = machine_source(build->machine);
}

const char *sj_source(sj_program *program) {
    if (!need_machine(program, false))
        return NULL;
    Build *build = program->build;
    return build->source || run_guarded(program, &build->arena, write_source, build) ? build->source
                                                                                     : NULL;
}

// 0 if no steps share a pass.
static int joined_steps(const Build *build) {
    int step = build->routine_of_kind[ROUTINE_STEP];
    const Tiling *tiling = step == NO_ROUTINE ? NULL : build->machine->plan->routines[step].tiling;
    return build->machine->fuser ? fuser_depth(build->machine->fuser) : tiling ? tiling->depth : 0;
}

static const char *halo_mode(const Machine *machine) {
    if (!machine->company)
        return NULL;
    return machine->company->is_direct         ? "direct"
           : context_is_gpu(&machine->context) ? "staged"
                                               : "host";
}

static void find_facts(void *context) {
    sj_program *handle = context;
    Build *build = handle->build;
    const int *routines = build->routine_of_kind;
    StepTraffic traffic =
        routine_traffic(build->program, program_routine(build->program, ROUTINE_STEP));
    build->facts = (ProgramFacts){
        .backend = build->machine->backend->name,
        .arch = build->machine->context.target.arch,
        .gpu = context_is_gpu(&build->machine->context) ? build->machine->context.name : NULL,
        .real = storage_name(program_real_storage(build->program)),
        .schedule = build->schedule_text,
        .is_tuned = build->is_tuned,
        .threads = build->machine->backend->compiler ? build->machine->context.options.threads : 1,
        .has_step = routines[ROUTINE_STEP] != NO_ROUTINE,
        .has_run_line = routines[ROUTINE_STEP_LIMIT] != NO_ROUTINE ||
                        routines[ROUTINE_END_TIME] != NO_ROUTINE ||
                        routines[ROUTINE_UNTIL] != NO_ROUTINE,
        .joins_steps = joined_steps(build) > 0,
        .steps_per_pass = (int)larger(1, joined_steps(build)),
        .promises_bits = program_promises_bits(build->program),
        .iterates = build->program->loosest_tolerance > 0,
        .precision = leeway_precision(build->program),
        .cells_per_step = traffic.cells,
        .bytes_per_step = traffic.bytes,
        .ranks = handle->request.rank_count,
        .parts = build->decomposition ? parts_text(&build->arena, build->decomposition) : NULL,
        .halo_mode = halo_mode(build->machine)};
    build->counts = leeway_find_counts(build->program);
    build->has_facts = true;
}

sj_status program_facts(sj_program *program, ProgramFacts *facts) {
    if (!need_machine(program, false))
        return SJ_ERROR;
    Build *build = program->build;
    if (!build->has_facts && !run_guarded(program, &build->arena, find_facts, program))
        return SJ_ERROR;
    *facts = build->facts;
    facts->compiled =
        program->retired_binaries + program->others_binaries + build->machine->binaries_built;
    facts->compile_seconds = program->compile_seconds + build->machine->waited_seconds;
    facts->step_seconds = program->step_seconds;
    facts->exchange_seconds = program->exchange_seconds;
    facts->wait_seconds = program->wait_seconds;
    return SJ_OK;
}

bool program_counts_iterations(sj_program *program, const char *name) {
    ProgramFacts unused;
    Entity entity;
    if (program_facts(program, &unused) != SJ_OK || !find_entity(program, name, &entity))
        return false;
    const IterationCounts *counts = &program->build->counts;
    return entity.kind == ENTITY_SCALAR
               ? counts->scalars[entity.subject]
               : entity.kind == ENTITY_OUTPUT && counts->results[entity.subject];
}

bool program_step_writes(sj_program *program, const char *name) {
    Entity field;
    if (!find_field(program, name, &field))
        return false;
    int step = program->build->routine_of_kind[ROUTINE_STEP];
    for (int i = 0; i < entity_array_count(&field) && step != NO_ROUTINE; i++)
        if (program->build->is_written[step][field.subject + i])
            return true;
    return false;
}

static void write_description(void *context) {
    sj_program *handle = context;
    Build *build = handle->build;
    const ProgramFacts *facts = &build->facts;
    Text text = {.arena = &build->arena};
    Error cause = {""};
    find_facts(handle);
    text_format(&text, "back end %s (%s), %s, schedule %s%s\n", facts->backend, facts->arch,
                facts->real, facts->schedule, facts->is_tuned ? " (tuned)" : "");
    if (!build->machine->backend->compiler)
        text_append(&text, "the interpreter has no kernels\n");
    else if (facts->gpu &&
             !backend_can_compile(build->machine->backend, &build->machine->context.target, &cause))
        text_format(&text, "registers, spills and shared memory are not known: %s\n",
                    cause.message);
    describe_plan(build->machine->plan, &text);
    build->description = text_string(&text);
}

const char *program_describe(sj_program *program) {
    if (!need_machine(program, false))
        return NULL;
    const Machine *machine = program->build->machine;
    bool reports = context_is_gpu(&machine->context) &&
                   backend_can_compile(machine->backend, &machine->context.target, &(Error){""});
    if ((reports && !compile_for_report(program)) ||
        !run_guarded(program, &program->build->arena, write_description, program))
        return NULL;
    return program->build->description;
}
