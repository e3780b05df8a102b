// Gets a machine's kernels compiled and loaded.
#include "plan/time_tiles.h"
#include "run/code.h"
#include "run/company.h"

// Past this much source, compiling two units side by side saves more than starting a compiler
// costs.
enum { UNIT_BYTES = 40000 };

// Routines of one batch are compiled together. Batches do not depend on what is asked for, so every
// use of a spec finds the same binaries in the cache. A GPU's compiler takes long to start, so
// there everything is one batch.
static int batch_number(const Machine *machine, int routine) {
    enum { INIT, STEPPING, NUMBERS, FIRST_SINGLE };
    if (context_is_gpu(&machine->context))
        return STEPPING;
    switch (machine->program->routines.items[routine]->kind) {
    case ROUTINE_INIT:
        return INIT;
    case ROUTINE_NUMBER:
        return NUMBERS;
    case ROUTINE_PROC:
    case ROUTINE_GRID:
        return FIRST_SINGLE + routine;
    default:
        return STEPPING;
    }
}

void code_add(Machine *machine, Code *code, const KernelList *kernels, const Compiler *compiler) {
    Arena *arena = machine->program->graph.arena;
    SourceCode source =
        machine->backend->emit(&(EmitJob){machine->program, &machine->context.target, kernels,
                                          compiler->is_serial ? SIZE_MAX : UNIT_BYTES});
    for (int i = 0; i < kernels->count; i++) {
        source.places[i].unit += code->units.count;
        LIST_APPEND(arena, code->kernels, kernels->items[i]);
        LIST_APPEND(arena, code->places, source.places[i]);
    }
    for (int i = 0; i < source.units.count; i++)
        LIST_APPEND(arena, code->units, source.units.items[i]);
}

// Marks the routines that it takes.
static void add_batch(Machine *machine, Code *code, int number, bool *is_taken) {
    Program *program = machine->program;
    KernelList batch = {0};
    for (int i = 0; i < program->routines.count; i++) {
        const KernelList *kernels = &machine->plan->routines[i].kernels;
        if (batch_number(machine, i) != number)
            continue;
        is_taken[i] = true;
        for (int j = 0; j < kernels->count; j++)
            LIST_APPEND(program->graph.arena, batch, kernels->items[j]);
    }
    code_add(machine, code, &batch, machine->backend->compiler);
}

static void list_symbols(Arena *arena, BuildJob *job) {
    LIST(MathSymbol) symbols = {0};
    for (int op = 0; op < OP_COUNT; op++) {
        const Operator *entry = &OPERATORS[op];
        if (!entry->library_name)
            continue;
        LIST_APPEND(arena, symbols, (MathSymbol){entry->library_name, entry->in_f64});
        LIST_APPEND(arena, symbols,
                    (MathSymbol){arena_format(arena, "%sf", entry->library_name), entry->in_f32});
    }
    job->symbols = symbols.items;
    job->symbol_count = symbols.count;
}

BuildJob code_job(Machine *machine, const Code *code) {
    Arena *arena = machine->program->graph.arena;
    BuildJob job = {code->units.items,
                    code->units.count,
                    &machine->context.target,
                    .reporter = machine->reporter,
                    .flushes_denormals = machine->context.options.flushes_denormals,
                    .modules = ARENA_ARRAY(arena, void *, code->units.count)};
    list_symbols(arena, &job);
    return job;
}

// The machine makes room for the modules first, so that none is lost if memory runs out. Returns
// false if the job asks only for what is cached, and something is not.
static bool build(Machine *machine, BuildJob *job) {
    Arena *arena = machine->program->graph.arena;
    int first = machine->modules.count;
    void **modules = ARENA_ARRAY(arena, void *, first + job->source_count);
    for (int i = 0; i < first; i++)
        modules[i] = machine->modules.items[i];
    if (job->modules)
        job->modules = modules + first;
    bool succeeded = machine->backend->compiler->build(job, arena->error);
    machine->binaries_built += job->built;
    if (!succeeded && job->wants_only_cached && !error_is_set(arena->error))
        return false;
    if (!succeeded)
        arena_fail(arena, "the compiler failed");
    machine->modules.items = modules;
    machine->modules.count += job->modules ? job->source_count : 0;
    return true;
}

bool code_connect(Machine *machine, const Code *code, const Compiler *compiler,
                  void *const *modules, Error *error) {
    for (int i = 0; i < code->kernels.count; i++) {
        KernelPlace place = code->places.items[i];
        AnyFunction *function = machine->device->load(&machine->context, compiler,
                                                      modules[place.unit], place.symbol, error);
        if (!function)
            return false;
        code->kernels.items[i]->code = function;
    }
    return true;
}

static void note_resources(const Machine *machine, const Code *code, void *const *modules) {
    for (int i = 0; i < code->kernels.count && context_is_gpu(&machine->context); i++) {
        KernelPlace place = code->places.items[i];
        code->kernels.items[i]->gpu->resources =
            machine->backend->compiler->resources(modules[place.unit], place.symbol);
    }
}

// Returns its module, or NULL if it is built only for the cache.
static void *build_unit(Machine *machine, const char *source, Purpose purpose) {
    Code code = {0};
    LIST_APPEND(machine->program->graph.arena, code.units, source);
    BuildJob job = code_job(machine, &code);
    job.modules = purpose == COMPILE_FOR_CACHE ? NULL : job.modules;
    build(machine, &job);
    return job.modules ? job.modules[0] : NULL;
}

// It is in the last module that was built.
static void load_copy_kernel(Machine *machine) {
    Arena *arena = machine->program->graph.arena;
    machine->context.copy_kernel = machine->device->load(
        &machine->context, machine->backend->compiler,
        machine->modules.items[machine->modules.count - 1], GPU_COPY_SYMBOL, arena->error);
    if (!machine->context.copy_kernel)
        arena_fail(arena, "the compiled code could not be loaded");
}

void machine_compile_copy(Machine *machine) {
    Arena *arena = machine->program->graph.arena;
    if (!context_is_gpu(&machine->context) || machine->context.copy_kernel)
        return;
    build_unit(machine, emit_gpu_copy(arena, &machine->context.target), COMPILE_FOR_RUN);
    load_copy_kernel(machine);
}

static bool has_transforms(const Machine *machine) {
    for (int i = 0; i < machine->program->routines.count; i++)
        if (machine->plan->routines[i].batches.count)
            return true;
    return false;
}

// It is the same for every spec, so it is a unit of its own.
static void compile_packing(Machine *machine, Purpose purpose) {
    Arena *arena = machine->program->graph.arena;
    DeviceContext *context = &machine->context;
    if (!context_is_gpu(context) || context->packing_module || !has_transforms(machine))
        return;
    const char *source =
        emit_gpu_packing(arena, &context->target, program_real_storage(machine->program));
    context->packing_module = build_unit(machine, source, purpose);
}

static void build_code(Machine *machine, const Code *code, Purpose purpose) {
    Arena *arena = machine->program->graph.arena;
    BuildJob job = code_job(machine, code);
    job.modules = purpose == COMPILE_FOR_CACHE ? NULL : job.modules;
    job.wants_only_cached = purpose == COMPILE_FOR_QUICK_START &&
                            machine->backend->compiler->uses_cache &&
                            !context_is_gpu(&machine->context);
    if (!build(machine, &job)) {
        if (can_start_quickly(machine, code) && start_quickly(machine, code))
            return;
        job.wants_only_cached = false;
        build(machine, &job);
    }
    if (job.modules)
        note_resources(machine, code, job.modules);
    if (purpose < COMPILE_FOR_RUN)
        return;
    if (!code_connect(machine, code, machine->backend->compiler, job.modules, arena->error))
        arena_fail(arena, "the compiled code could not be loaded");
    if (context_is_gpu(&machine->context))
        load_copy_kernel(machine);
}

static void create_tilers(Machine *machine, RoutineSet routines) {
    for (int i = 0; i < routines.count; i++) {
        int routine = routines.numbers[i];
        const Tiling *tiling = machine->plan->routines[routine].tiling;
        if (tiling && tiling->depth > 0 && !machine->tilers[routine])
            machine->tilers[routine] = tiler_create(
                machine->plan, tiling, machine->context.options.threads, machine->partials);
    }
}

static void plan_transforms(Machine *machine, RoutineSet routines) {
    Arena *arena = machine->program->graph.arena;
    for (int i = 0; i < routines.count; i++) {
        const RoutinePlan *routine = &machine->plan->routines[routines.numbers[i]];
        for (int j = 0; j < routine->batches.count; j++) {
            TransformBatch *batch = routine->batches.items[j];
            if (!batch->plan)
                batch->plan =
                    machine->device->plan_transforms(&machine->context, batch, arena->error);
            if (!batch->plan)
                arena_fail(arena, "a transform could not be planned");
        }
    }
}

void machine_compile(Machine *machine, RoutineSet routines, Purpose purpose) {
    Program *program = machine->program;
    Arena *arena = program->graph.arena;
    if (!machine->backend->compiler)
        return;
    bool *is_taken =
        arena_copy(arena, machine->is_compiled, sizeof(bool) * (size_t)program->routines.count);
    Code code = {0};
    for (int i = 0; i < routines.count; i++)
        if (!is_taken[routines.numbers[i]])
            add_batch(machine, &code, batch_number(machine, routines.numbers[i]), is_taken);
    if (machine->company && purpose != COMPILE_FOR_REPORT) {
        BuildJob job = code_job(machine, &code);
        compile_in_turns(machine, &job);
    }
    if (code.units.count)
        build_code(machine, &code, purpose);
    if (purpose != COMPILE_FOR_REPORT)
        compile_packing(machine, purpose);
    if (purpose < COMPILE_FOR_RUN)
        return;
    machine_compile_copy(machine);
    create_tilers(machine, routines);
    machine->is_compiled = is_taken;
    plan_transforms(machine, routines);
}

const char *machine_source(Machine *machine) {
    Program *program = machine->program;
    Arena *arena = program->graph.arena;
    if (!machine->backend->emit)
        arena_fail(arena, "the back end %s generates no source", machine->backend->name);
    KernelList kernels = {0};
    for (int i = 0; i < program->routines.count; i++)
        for (int j = 0; j < machine->plan->routines[i].kernels.count; j++)
            LIST_APPEND(arena, kernels, machine->plan->routines[i].kernels.items[j]);
    SourceCode source =
        machine->backend->emit(&(EmitJob){program, &machine->context.target, &kernels, SIZE_MAX});
    if (source.units.count <= 1)
        return source.units.count ? source.units.items[0] : "/* This spec needs no kernel. */\n";
    Text text = {.arena = arena};
    text_format(&text, "/* Compile this once for each UNIT from 0 to %d. */\n",
                source.units.count - 1);
    for (int i = 0; i < source.units.count; i++)
        text_format(&text, "#if UNIT == %d\n%s#endif\n", i, source.units.items[i]);
    return text_string(&text);
}
