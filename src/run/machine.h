// A planned program with what it needs to run: compiled code, buffers and scalars.
#ifndef SJ_RUN_MACHINE_H
#define SJ_RUN_MACHINE_H

#include "device/backend.h"
#include "ir/stiff.h"
#include "plan/sharing.h"
#include "run/deferred.h"
#include "run/fuser.h"
#include "run/tiler.h"

// How much of an array's halos is up to date. It is the same on every rank.
typedef struct {
    uint64_t routes; // the bits of those that would bring nothing new
    Depths depths;   // all within these, corners included
} Freshness;

struct Buffer {
    Memory memory;
    void *origin; // where the point with all indices 0 is, or NULL if there is no memory yet
    Freshness freshness;
};

typedef struct Company Company;
typedef struct QuickStart QuickStart;

// Some of a program's routines, by number.
typedef struct {
    const int *numbers;
    int count;
} RoutineSet;

typedef struct {
    Program *program;
    const Plan *plan;
    const Backend *backend;
    const Device *device;
    const Reporter *reporter;
    DeviceContext context;
    bool is_open;

    Buffer *buffers; // by slot
    double *scalars;
    Uniforms uniforms;
    StiffTally stiff_tally;
    Company *company;   // NULL unless it runs among other ranks
    Deferred *deferred; // NULL on a CPU
    Fuser *fuser;       // NULL unless a GPU fuses steps
    Tiler **tilers;     // by routine, for those that are compiled and have time tiles
    Tiler *tiler;       // the one that may hold launches now, or NULL

    bool *is_compiled; // by routine
    LIST(void *) modules;
    int binaries_built;
    QuickStart *quick_starts;
    int builds_waiting;    // of those
    double waited_seconds; // for them, while executing

    // Room for any launch or rotation of the plan, so that running allocates nothing.
    LaunchRoom room;
    void **arrays;
    Parameter *parameters;
    double *results, *partials;
    Buffer *moving;
    TransformArrays *transform_arrays;
    const Layout **layouts; // by array, for the interpreter
    bool *is_wanted;        // by slot, while allocating
} Machine;

// machine.c. The machine lives in the program's arena, but owns its modules and memory.
Machine *machine_create(const Plan *plan, const Backend *backend, const DeviceContext *context,
                        const Reporter *reporter);
void machine_destroy(Machine *machine);

// Claims the device, before any memory is allocated or copied.
bool machine_open(Machine *machine, Error *error);

// Of the buffer that is in a slot now. Among ranks, it is of this one's part, without its halos.
View machine_view(const Machine *machine, int slot);

// Copies on its device, which is open.
bool machine_copy(Machine *machine, View to, View from, Error *error);

// Every rank calls it when an array has changed other than by a kernel.
static inline void machine_forget_halos(Machine *machine, int slot) {
    machine->buffers[slot].freshness = (Freshness){0};
}

// Gives the slot the buffer of the same slot in an earlier machine, or a copy if its halos differ.
bool machine_adopt_field(Machine *machine, Machine *old, int slot, Error *error);

// These give memory to the slots that lack it, or refuse before touching any. The first does so for
// the fields and for all that the routines use.
bool machine_allocate(Machine *machine, RoutineSet routines, Error *error);
bool machine_allocate_fields(Machine *machine, int first_array, int count, Error *error);

// compile.c. These fail through the arena, and need the "C" locale.
typedef enum {
    COMPILE_FOR_CACHE,
    COMPILE_FOR_REPORT,     // gives each GPU kernel its resources
    COMPILE_FOR_RUN,        // loads the code on the open device
    COMPILE_FOR_QUICK_START // the same, but may load slower code and build the rest meanwhile
} Purpose;

void machine_compile(Machine *machine, RoutineSet routines, Purpose purpose);
// Lets the open device copy arrays. Compiling for a run does that too.
void machine_compile_copy(Machine *machine);
const char *machine_source(Machine *machine);

// execute.c
typedef struct {
    Machine *machine;
    Queue *queue;
    Error *error;
    double began; // if builds are waiting
} Execution;

// Calls `work` with an execution in which those routines, compiled and allocated, can be run.
// A GPU may still be at work when it returns.
enum { MOST_ROUTINES_AT_ONCE = 5 };
bool machine_execute(Machine *machine, RoutineSet routines,
                     bool (*work)(Execution *execution, void *context), void *context,
                     Error *error);
bool execute_routine(Execution *execution, int routine);

void machine_assign(Machine *machine, int scalar, double value);

// For the steps that ranks take together. `results` is NULL if there are none.
void execution_launch(Execution *execution, const Kernel *kernel, const Box *box, double *results);
bool execution_integrate(Execution *execution, const Kernel *kernel, StiffTally *tally);
void machine_make_held_launches(Machine *machine);
// Where a launch that the host waits for may put its results.
double *machine_results(const Machine *machine);
// With NULL `results`, the kernel had no points.
void machine_assign_results(Machine *machine, const Kernel *kernel, const double *results);

// Waits until all that has been launched has run, and every scalar has its value. Among ranks, a
// failure shows only when they next agree.
bool machine_finish(Machine *machine, Error *error);

// quick_start.c
// Before a launch, gives kernels the optimised code that is ready.
bool execution_switch_code(Execution *execution);
// Waits for all of it.
bool machine_await_code(Machine *machine, Error *error);
// This waits too, so that the cache is filled.
void machine_end_quick_starts(Machine *machine);

#endif
