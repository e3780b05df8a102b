// What the command and the tests need beyond the public API. Errors go into the handle.
#ifndef SJ_API_INTERNAL_H
#define SJ_API_INTERNAL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "stenjit.h"

typedef struct {
    const char *backend; // never "auto"
    const char *arch;
    const char *gpu;      // its name, which is empty if none was needed yet; NULL on a CPU
    const char *real;     // "f32" or "f64"
    const char *schedule; // text that the option "schedule" accepts
    bool is_tuned;        // that came from a record
    int threads;
    int compiled; // binaries built so far
    double compile_seconds;
    double step_seconds; // in sj_run so far, without compiling and init
    bool has_step;
    bool has_run_line;
    bool joins_steps;      // several may share a pass over the grid
    int steps_per_pass;    // at most; a call with a multiple of these wastes none
    bool promises_bits;    // false if the state can depend on the order of a sum over the grid
    bool iterates;         // it has an iterative solve
    double precision;      // of `real`, or the loosest tolerance of such a solve if that is larger
    double cells_per_step; // the points of the largest field that a step writes
    double bytes_per_step; // each field read or written by a step, counted once each way

    int ranks;
    const char *parts;     // such as "4x2x1", which the option "parts" accepts; NULL for one rank
    const char *halo_mode; // "host" on a CPU, "direct" or "staged" on a GPU; NULL for one rank
    // This rank's shares of `step_seconds`: packing and unpacking, and in calls to the others.
    double exchange_seconds, wait_seconds;
} ProgramFacts;

// Strings in `facts` are valid until the next call on the program.
sj_status program_facts(sj_program *program, ProgramFacts *facts);

// Whether a scalar or an output is worked out from the `iterations` of an iterative solve.
bool program_counts_iterations(sj_program *program, const char *name);

// As sj_set or sj_set_table, from a constant expression such as "1e-3", "2*pi" or "[1, 2]".
sj_status program_set_text(sj_program *program, const char *name, const char *text);

// Makes `init` skip its assignments to a field or named component, as writing it would.
sj_status program_mark_loaded(sj_program *program, const char *name);

// Compiles init, step, the stop tests, the outputs that are numbers, and those grid-valued outputs
// that are among `saved`. It also claims their memory, or refuses.
sj_status program_prepare_run(sj_program *program, const char *const *saved, int saved_count,
                              bool may_start_quickly);

// Waits for the optimised code that a quick start left to be built.
sj_status program_finish_compiling(sj_program *program);

// Compiles everything that the spec has, and allocates nothing.
sj_status program_compile_all(sj_program *program);

// The steps that the `run` line asks for, or INT64_MAX if it has only `to` or `until`. Runs init.
sj_status program_step_limit(sj_program *program, int64_t *steps);

// While the flag is set, sj_run ends after any step, as if it had been asked for no more. Ranks
// would not all see that at one step, so it is for a lone process.
void program_pause_on(sj_program *program, const atomic_bool *flag);

// The `to` of the `run` line as it is now, or infinity.
sj_status program_end_time(sj_program *program, double *end);

// Whether `step` may assign t.
bool program_advances_time(sj_program *program);

// For a program that has just been resumed: whether `until` ended the run at that step.
sj_status program_has_ended(sj_program *program, bool *has_ended);

// As sj_checkpoint, but where that refuses to replace a good checkpoint, this succeeds without
// writing, and gives the name of the array or scalar that has blown up. Otherwise it gives NULL.
// With no place for that name, it replaces whatever is there.
sj_status program_checkpoint(sj_program *program, const char *path, const char **spoiled);

// 0 if the file is missing, or is no checkpoint. It involves no other rank.
sj_status program_step_of_checkpoint(sj_program *program, const char *path, int64_t *step);

// The plan as text: kernels, bytes and flops a point, memory. It allocates nothing, and compiles
// only for a GPU, to report registers. NULL on an error; valid until the next call on the program.
const char *program_describe(sj_program *program);

// Consecutive elements of a whole array, counted in C order or in Fortran order. A complex element
// counts as one.
typedef struct {
    void *data;
    sj_type type;
    int64_t first, count;
    bool fortran_order;
} ElementRange;

// Comes before the calls below, which then concern this rank alone. Every rank calls it. It
// computes an output, and gives a field its memory.
typedef enum { FOR_READING, FOR_WRITING } Direction;
sj_status program_begin_transfer(sj_program *program, const char *name, Direction direction);

// As sj_read and sj_write, a part at a time. Among ranks, the array is this rank's part.
sj_status program_read_range(sj_program *program, const char *name, const ElementRange *range);
sj_status program_write_range(sj_program *program, const char *name, const ElementRange *range);

// Reads the elements with first <= index < first + count as f64, or as pairs if they are complex.
// The strides count elements.
sj_status program_read_box(sj_program *program, const char *name, const int64_t *first,
                           const int64_t *count, double *values, const int64_t *strides);

// Whether this rank's part has no NaN and no infinity.
sj_status program_test_finite(sj_program *program, const char *name, bool *is_finite);

// Whether `step` may assign any of the field.
bool program_step_writes(sj_program *program, const char *name);

// For a program on a GPU: bytes read plus bytes written a second, in a large copy there.
sj_status program_gpu_copy_rate(sj_program *program, double *bytes_per_second);

// Plans as a typical one of so many ranks would, with no others there. The program cannot then be
// run.
sj_status program_assume_ranks(sj_program *program, int count);

typedef struct {
    const char *axis;
    int64_t depth;  // in points
    double bytes;   // that the busiest rank receives
    double seconds; // to pack, send and unpack that, on the slowest
} HaloTime;

// Times the step's halos across each axis that is cut. There is room for three, and it gives the
// count. Every rank calls it, once the program has run.
sj_status program_time_halos(sj_program *program, HaloTime *times, int *count);

// Lines for --help that name each schedule key and its values.
const char *program_schedule_help(void);

#endif
