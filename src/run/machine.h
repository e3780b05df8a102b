// A planned program with what it needs to run: compiled code, buffers and scalars.
#ifndef SJ_RUN_MACHINE_H
#define SJ_RUN_MACHINE_H

#include "device/device.h"
#include "ir/uniform.h"

typedef struct {
    Memory memory;
    void *origin; // where the point with all indices 0 is, or NULL if there is no memory yet
} Buffer;

// Some of a program's routines, by number.
typedef struct {
    const int *numbers;
    int count;
} RoutineSet;

typedef struct {
    Program *program;
    const Plan *plan;
    const Backend *backend;
    const Target *target;
    const Reporter *reporter;
    DeviceOptions options;

    Buffer *buffers; // by slot
    double *scalars;
    Uniforms uniforms;

    bool *is_compiled; // by routine
    LIST(void *) modules;
    int binaries_built;

    // Room for any launch or rotation of the plan, so that running allocates nothing.
    void **arrays;
    Parameter *parameters;
    double *results, *partials;
    Buffer *moving;
    const Layout **layouts; // by array, for the interpreter
    bool *is_wanted;        // by slot, while allocating
} Machine;

// machine.c. The machine lives in the program's arena, but owns its modules and memory.
Machine *machine_create(const Plan *plan, const Backend *backend, const Target *target,
                        DeviceOptions options, const Reporter *reporter);
void machine_destroy(Machine *machine);

// These give memory to the slots that lack it, or refuse before touching any. The first does so for
// the fields and for all that the routines use.
bool machine_allocate(Machine *machine, RoutineSet routines, Error *error);
bool machine_allocate_fields(Machine *machine, int first_array, int count, Error *error);

// compile.c. These fail through the arena, and need the "C" locale.
// Without `loads`, it only fills the cache.
void machine_compile(Machine *machine, RoutineSet routines, bool loads);
const char *machine_source(Machine *machine);

// execute.c
typedef struct {
    Machine *machine;
    Queue *queue;
    Error *error;
} Execution;

// Calls `work` with an execution in which those routines, compiled and allocated, can be run.
enum { MOST_ROUTINES_AT_ONCE = 5 };
bool machine_execute(Machine *machine, RoutineSet routines,
                     bool (*work)(Execution *execution, void *context), void *context,
                     Error *error);
bool execute_routine(Execution *execution, int routine);

#endif
