// Gets a machine's kernels compiled and loaded.
#include "plan/time_tiles.h"
#include "run/machine.h"

// Past this much source, compiling two units side by side saves more than starting a compiler
// costs.
enum { UNIT_BYTES = 40000 };

// Routines that are compiled together. Batches do not depend on what is asked for, so every use of
// a spec finds the same binaries in the cache.
typedef struct {
    KernelList kernels;
    SourceCode source;
    int first_module;
} Batch;

typedef LIST(Batch) BatchList;

// A GPU's compiler takes long to start, so there everything is one batch.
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

// Marks the routines that it takes.
static Batch emit_batch(Machine *machine, int number, bool *is_taken) {
    Program *program = machine->program;
    Batch batch = {0};
    for (int i = 0; i < program->routines.count; i++) {
        const KernelList *kernels = &machine->plan->routines[i].kernels;
        if (batch_number(machine, i) != number)
            continue;
        is_taken[i] = true;
        for (int j = 0; j < kernels->count; j++)
            LIST_APPEND(program->graph.arena, batch.kernels, kernels->items[j]);
    }
    size_t unit_bytes = machine->backend->compiler->is_serial ? SIZE_MAX : UNIT_BYTES;
    batch.source = machine->backend->emit(
        &(EmitJob){program, &machine->context.target, &batch.kernels, unit_bytes});
    return batch;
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

// The machine makes room for the modules first, so that none is lost if memory runs out.
static void build(Machine *machine, const char *const *sources, int count, bool loads) {
    Arena *arena = machine->program->graph.arena;
    int first = machine->modules.count;
    BuildJob job = {sources, count, &machine->context.target, .reporter = machine->reporter,
                    .flushes_denormals = machine->context.options.flushes_denormals};
    list_symbols(arena, &job);
    void **modules = ARENA_ARRAY(arena, void *, first + count);
    for (int i = 0; i < first; i++)
        modules[i] = machine->modules.items[i];
    job.modules = loads ? modules + first : NULL;
    bool succeeded = machine->backend->compiler->build(&job, arena->error);
    machine->binaries_built += job.built;
    if (!succeeded)
        arena_fail(arena, "the compiler failed");
    machine->modules.items = modules;
    machine->modules.count += loads ? count : 0;
}

static AnyFunction *load_code(Machine *machine, int module, const char *symbol) {
    Arena *arena = machine->program->graph.arena;
    AnyFunction *code = machine->device->load(&machine->context, machine->backend->compiler,
                                              machine->modules.items[module], symbol, arena->error);
    if (!code)
        arena_fail(arena, "the compiled code could not be loaded");
    return code;
}

static void connect_kernels(Machine *machine, const Batch *batch, Purpose purpose) {
    for (int i = 0; i < batch->kernels.count; i++) {
        Kernel *kernel = batch->kernels.items[i];
        KernelPlace place = batch->source.places[i];
        int module = batch->first_module + place.unit;
        if (kernel->gpu)
            kernel->gpu->resources =
                machine->backend->compiler->resources(machine->modules.items[module], place.symbol);
        if (purpose == COMPILE_FOR_RUN)
            kernel->code = load_code(machine, module, place.symbol);
    }
}

void machine_compile_copy(Machine *machine) {
    DeviceContext *context = &machine->context;
    if (!context_is_gpu(context) || context->copy_kernel)
        return;
    const char *source = emit_gpu_copy(machine->program->graph.arena, &context->target);
    build(machine, &source, 1, true);
    context->copy_kernel = load_code(machine, machine->modules.count - 1, GPU_COPY_SYMBOL);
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

void machine_compile(Machine *machine, RoutineSet routines, Purpose purpose) {
    Program *program = machine->program;
    Arena *arena = program->graph.arena;
    if (!machine->backend->compiler)
        return;
    bool *is_taken =
        arena_copy(arena, machine->is_compiled, sizeof(bool) * (size_t)program->routines.count);
    BatchList batches = {0};
    LIST(const char *) sources = {0};
    for (int i = 0; i < routines.count; i++) {
        if (is_taken[routines.numbers[i]])
            continue;
        Batch batch = emit_batch(machine, batch_number(machine, routines.numbers[i]), is_taken);
        batch.first_module = machine->modules.count + sources.count;
        for (int j = 0; j < batch.source.units.count; j++)
            LIST_APPEND(arena, sources, batch.source.units.items[j]);
        LIST_APPEND(arena, batches, batch);
    }
    bool loads = purpose != COMPILE_FOR_CACHE;
    if (sources.count)
        build(machine, sources.items, sources.count, loads);
    for (int i = 0; i < batches.count && loads; i++)
        connect_kernels(machine, &batches.items[i], purpose);
    if (purpose != COMPILE_FOR_RUN)
        return;
    if (sources.count && context_is_gpu(&machine->context))
        machine->context.copy_kernel =
            load_code(machine, machine->modules.count - 1, GPU_COPY_SYMBOL);
    machine_compile_copy(machine);
    create_tilers(machine, routines);
    machine->is_compiled = is_taken;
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
    return source.units.count ? source.units.items[0] : "/* This spec needs no kernel. */\n";
}
