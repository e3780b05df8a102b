// The pipeline, a stage at a time and only as far as a call needs: includes, translation, plan,
// code, memory.
#include <stdlib.h>
#include <string.h>

#include "api/handle.h"
#include "api/places.h"
#include "base/clock.h"

typedef struct {
    sj_program *handle;
    Build *build;
    const Backend *backend;
    DeviceContext *context;
    RoutineSet routines;
    Purpose purpose;
} Stage;

static void expand(void *context) {
    sj_program *handle = context;
    FolderList folders = {0};
    for (int i = 0; i < handle->folders.count; i++)
        LIST_APPEND(&handle->arena, folders, handle->folders.items[i]);
    char library[PATH_MAX];
    find_spec_library(library);
    LIST_APPEND(&handle->arena, folders, library);
    handle->spec =
        expand_includes(&handle->arena, handle->parsed, handle->path, &folders, &handle->reporter);
    handle->has_includes = true;
}

bool need_includes(sj_program *handle) {
    if (!is_usable(handle))
        return false;
    if (!handle->is_parsed)
        return error_set(&handle->error,
                         "the spec could not be read, so this program can only be closed");
    return handle->has_includes || run_guarded(handle, &handle->arena, expand, handle);
}

static void destroy_build(Build *build) {
    if (build->machine)
        machine_destroy(build->machine);
    arena_destroy(&build->arena);
    free(build);
}

void discard_build(sj_program *handle) {
    if (!handle->build)
        return;
    if (handle->build->machine) {
        machine_await_code(handle->build->machine, &(Error){""});
        deliver_messages(handle);
        handle->compile_seconds += handle->build->machine->waited_seconds;
        handle->retired_binaries += handle->build->machine->binaries_built;
    }
    destroy_build(handle->build);
    handle->build = NULL;
}

typedef struct {
    bool *is_written;
    int field_arrays;
} Writes;

static void note_written(Statement *statement, void *context) {
    const Writes *writes = context;
    Targets targets = statement_targets(statement);
    for (int i = 0; i < targets.count; i++)
        if (targets.items[i] < writes->field_arrays)
            writes->is_written[targets.items[i]] = true;
}

static void translate(void *context) {
    const Stage *stage = context;
    Build *build = stage->build;
    Program *program = translate_spec(&build->arena, stage->handle->spec, &stage->handle->settings);
    build->is_ready = ARENA_ARRAY(&build->arena, bool, program->routines.count);
    build->is_written = ARENA_ARRAY(&build->arena, bool *, program->routines.count);
    int field_arrays = program_field_arrays(program);
    for (int kind = 0; kind <= ROUTINE_GRID; kind++)
        build->routine_of_kind[kind] = NO_ROUTINE;
    for (int i = program->routines.count - 1; i >= 0; i--) {
        build->routine_of_kind[program->routines.items[i]->kind] = i;
        build->is_written[i] = ARENA_ARRAY(&build->arena, bool, field_arrays);
        block_visit(&program->routines.items[i]->body, note_written,
                    &(Writes){build->is_written[i], field_arrays});
    }
    decompose_build(stage->handle, build, program);
    build->program = program;
}

static Build *translate_anew(sj_program *handle, bool has_fma) {
    if (!need_includes(handle))
        return NULL;
    handle->settings.has_fma = has_fma;
    Build *build = calloc(1, sizeof *build);
    if (!build) {
        error_set(&handle->error, "out of memory");
        return NULL;
    }
    build->has_fma = has_fma;
    if (run_guarded(handle, &build->arena, translate, &(Stage){handle, .build = build}))
        return build;
    destroy_build(build);
    return NULL;
}

// Nearly every target has FMA; for one that lacks it, planning translates the spec again.
bool need_program(sj_program *handle) {
    if (!is_usable(handle))
        return false;
    if (handle->is_stale && !handle->is_fixed)
        discard_build(handle);
    else if (handle->is_stale && !handle->is_prepared)
        return need_machine(handle, false);
    if (!handle->build) {
        handle->build = translate_anew(handle, true);
        handle->is_stale = false;
    }
    return handle->build != NULL;
}

static void plan(void *context) {
    const Stage *stage = context;
    sj_program *handle = stage->handle;
    Plan *planned = plan_with_bindings(handle, stage->build, stage->backend, stage->context);
    announce_schedule(handle, stage->build, planned);
    stage->build->machine =
        machine_create(planned, stage->backend, stage->context, &handle->reporter);
    join_other_ranks(handle, stage->build);
}

// Once fields have memory, the back end and its device stay.
const Backend *choose_backend(sj_program *handle, bool binds_gpu_array, DeviceContext *context) {
    const Machine *machine = handle->is_fixed ? handle->build->machine : NULL;
    if (machine) {
        *context = (DeviceContext){machine->context.options, .target = machine->context.target};
        memcpy(context->name, machine->context.name, sizeof context->name);
        return machine->backend;
    }
    BackendRequest request = {handle->backend_name, handle->arch.arch[0] ? &handle->arch : NULL,
                              handle->options, .has_device_arrays = binds_gpu_array,
                              .reporter = &handle->reporter};
    for (int i = 0; i < handle->binding_count; i++) {
        const Binding *binding = binding_of(handle, i);
        request.has_host_arrays |= binding && !binding->is_on_gpu;
        request.has_device_arrays |= binding && binding->is_on_gpu;
    }
    return backend_choose(&request, context, &handle->error);
}

bool finish_work(sj_program *handle) {
    Machine *machine = is_usable(handle) && handle->build ? handle->build->machine : NULL;
    return machine ? machine_finish(machine, &handle->error) : is_usable(handle);
}

static void adopt_scalars(Machine *machine, const Machine *old) {
    size_t count = (size_t)program_named_scalars(machine->program);
    memcpy(machine->scalars, old->scalars, sizeof *old->scalars * count);
}

// A build that fails leaves the old one, and so the fields, as they were.
static bool make_machine(sj_program *handle, bool may_be_stale) {
    if (!handle->is_fixed && !need_program(handle))
        return false;
    Build *old = handle->build->machine ? handle->build : NULL;
    if (old && (may_be_stale || !handle->is_stale))
        return true;
    DeviceContext context;
    const Backend *backend = finish_work(handle) ? choose_backend(handle, false, &context) : NULL;
    if (!backend)
        return false;
    bool is_current = !old && handle->build->has_fma == context.target.has_fma;
    Build *build = is_current ? handle->build : translate_anew(handle, context.target.has_fma);
    if (!build)
        return false;
    run_guarded(handle, &build->arena, plan, &(Stage){handle, build, backend, .context = &context});
    if (!agree(handle)) {
        if (!is_current)
            destroy_build(build);
        else if (build->machine)
            discard_build(handle);
        return false;
    }
    adopt_fields(handle, build, old);
    if (old)
        build->machine->stiff_tally = old->machine->stiff_tally;
    if (old && handle->is_prepared)
        adopt_scalars(build->machine, old->machine);
    if (!is_current)
        discard_build(handle);
    handle->build = build;
    handle->is_stale = false;
    return agree(handle);
}

bool need_machine(sj_program *handle, bool may_be_stale) {
    return is_usable(handle) && (make_machine(handle, may_be_stale) || agree(handle));
}

static bool run_compiler(void (*work)(void *context), Stage stage) {
    double start = clock_seconds();
    bool succeeded = run_guarded(stage.handle, &stage.build->arena, work, &stage);
    stage.handle->compile_seconds += clock_seconds() - start;
    return succeeded;
}

static void compile_copy(void *context) {
    const Stage *stage = context;
    machine_compile_copy(stage->build->machine);
}

bool need_device(sj_program *handle) {
    Machine *machine = handle->build->machine;
    if (!machine_open(machine, &handle->error))
        return false;
    return !context_is_gpu(&machine->context) || machine->context.copy_kernel ||
           run_compiler(compile_copy, (Stage){handle, .build = handle->build});
}

static void compile(void *context) {
    const Stage *stage = context;
    machine_compile(stage->build->machine, stage->routines, stage->purpose);
}

static void count_others_binaries(sj_program *handle, int own) {
    Ranks *ranks = handle->pact.ranks;
    double all = own;
    if (ranks)
        ranks->call->sum(ranks, &all, 1);
    handle->others_binaries += (int)all - own;
}

// Memory is claimed first, so that a grid that is too large is refused without waiting for the
// compiler.
bool need_routines(sj_program *handle, RoutineSet routines, Purpose purpose) {
    Build *build = handle->build;
    bool are_ready = true;
    for (int i = 0; i < routines.count; i++)
        are_ready &= build->is_ready[routines.numbers[i]];
    if (are_ready)
        return true;
    bool allocates = purpose >= COMPILE_FOR_RUN;
    if (purpose == COMPILE_FOR_QUICK_START &&
        (strcmp(handle->backend_name, "auto") != 0 || build->decomposition))
        purpose = COMPILE_FOR_RUN;
    if (allocates && build->decomposition && !build->machine->company)
        return error_set(&handle->error, "a program that only assumes other ranks cannot run");
    if (allocates && machine_open(build->machine, &handle->error))
        machine_allocate(build->machine, routines, &handle->error);
    if (!agree(handle))
        return false;
    handle->is_fixed |= allocates;
    handle->is_prepared |= allocates;
    int built_before = build->machine->binaries_built;
    run_compiler(compile, (Stage){handle, build, .routines = routines, .purpose = purpose});
    bool succeeded = agree(handle);
    if (succeeded)
        count_others_binaries(handle, build->machine->binaries_built - built_before);
    for (int i = 0; i < routines.count && succeeded && allocates; i++)
        build->is_ready[routines.numbers[i]] = true;
    return succeeded;
}

sj_status program_finish_compiling(sj_program *program) {
    if (!is_usable(program) || !program->build || !program->build->machine)
        return status_of(program);
    double start = clock_seconds();
    machine_await_code(program->build->machine, &program->error);
    program->compile_seconds += clock_seconds() - start;
    deliver_messages(program);
    return status_of(program);
}
