/* stenjit: compiles stencil specs for the exact array shape at run time, and runs them.
 *
 * The order is open, set and bind, prepare, run. The first error stays in the handle: every later
 * call returns SJ_ERROR and does nothing until sj_clear_error. Strings and shapes that are passed
 * in are copied. Separate programs may be used on separate threads. */
#ifndef STENJIT_H
#define STENJIT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SJ_VERSION "0.1.0"

#if defined(__GNUC__)
#define SJ_API __attribute__((visibility("default")))
#else
#define SJ_API
#endif

/* A spec written inline, as a string for sj_open_text. The control characters bracket the place
 * in the C file, which errors then name. */
#define SJ_SPEC(...) "\001" __FILE__ ":" SJ_QUOTE_EXPANDED(__LINE__) "\002" #__VA_ARGS__
#define SJ_QUOTE_EXPANDED(text) SJ_QUOTE(text)
#define SJ_QUOTE(text) #text

/* An array has at most a component dimension and three axes. */
#define SJ_MAX_RANK 4

/* For sj_run: as many steps as the spec's `run` line asks for. */
#define SJ_TO_END (-1)

typedef struct sj_program sj_program;

typedef enum { SJ_OK = 0, SJ_ERROR = 1 } sj_status;
typedef enum { SJ_HOST = 0, SJ_DEVICE = 1 } sj_memory;
typedef enum { SJ_WARNING = 0, SJ_PROGRESS = 1 } sj_level;

/* A complex element is its real part and then its imaginary part, as in C99, C++ and NumPy, and
 * counts as one in shapes and strides. */
typedef enum {
    SJ_F64 = 0,
    SJ_F32 = 1,
    SJ_I32 = 2,
    SJ_U8 = 3,
    SJ_C128 = 4, /* two f64 */
    SJ_C64 = 5   /* two f32 */
} sj_type;

typedef enum {
    SJ_CONST = 0,
    SJ_SCALAR = 1,
    SJ_AXIS = 2,
    SJ_FIELD = 3, /* spectra too */
    SJ_OUTPUT = 4,
    SJ_PROC = 5
} sj_kind;

/* Why the last sj_run ended. */
typedef enum {
    SJ_STOP_NONE = 0,  /* there has been no run, or it failed */
    SJ_STOP_STEPS = 1, /* it made the steps asked for */
    SJ_STOP_TIME = 2,  /* t reached the `to` of the spec's `run` */
    SJ_STOP_UNTIL = 3  /* the `until` of the spec's `run` held */
} sj_stop;

/* The message is borrowed for the duration of the call. */
typedef void sj_callback(void *context, sj_level level, const char *message);

SJ_API const char *sj_version(void);

/* Both return a handle even for a bad spec, with the error in it, and NULL only when memory has
 * run out. Every function accepts NULL, and treats it as a handle that holds that error. */
SJ_API sj_program *sj_open_file(const char *path);
SJ_API sj_program *sj_open_text(const char *text);
SJ_API void sj_close(sj_program *program);

/* The first error, or NULL. It is valid until the error is cleared or the program closed. */
SJ_API const char *sj_error(const sj_program *program);
SJ_API void sj_clear_error(sj_program *program);

/* Warnings and progress are dropped unless there is a callback. */
SJ_API sj_status sj_set_callback(sj_program *program, sj_callback *callback, void *context);

/* Options are named as the command's flags, and set before the program is prepared:
 * "backend", "device", "threads", "real", "flush-denormals" ("0" or "1"), "schedule", "arch",
 * "parts", "gpu-halos", and "include", which adds a folder to those that `include` searches. */
SJ_API sj_status sj_set_option(sj_program *program, const char *name, const char *value);

/* On a GPU, puts all further work on the caller's cudaStream_t or hipStream_t, where NULL is the
 * default stream. It first finishes what is queued. On a CPU the stream is not used. */
SJ_API sj_status sj_set_stream(sj_program *program, void *stream);

/* Before the program is prepared, replaces the initial value of a const, a scalar or an axis size.
 * Afterwards, only a scalar may be set, which costs no compile. */
SJ_API sj_status sj_set(sj_program *program, const char *name, double value);

/* Replaces a const table, in C order. A nested table keeps the shape of its rows. */
SJ_API sj_status sj_set_table(sj_program *program, const char *name, const double *values,
                              int64_t count);

/* Makes the caller's memory the storage of a field. `strides` counts elements, and NULL means C
 * order. The memory is borrowed until the program is closed or the field is bound again.
 * SJ_DEVICE is memory of the GPU that the program runs on. */
SJ_API sj_status sj_bind(sj_program *program, const char *name, void *data, sj_type type,
                         sj_memory memory, int rank, const int64_t *shape, const int64_t *strides);

/* Compiles everything and allocates all memory. Otherwise each call compiles what it needs. */
SJ_API sj_status sj_prepare(sj_program *program);

/* Runs `init` if it has not run, then at most `steps` further steps. The `to` and `until` of the
 * spec's `run` still apply. */
SJ_API sj_status sj_run(sj_program *program, int64_t steps);
SJ_API int64_t sj_steps_made(const sj_program *program);
SJ_API sj_stop sj_stop_reason(const sj_program *program);

/* Of every stiff `integrate` so far: the steps that were accepted and rejected, in all cells, and
 * the most of both that one cell has taken in one call. `worst_cell` gets that cell's index along
 * each axis of the unknowns, and -1 in the rest of its 3 places. Any of the four may be NULL. */
SJ_API sj_status sj_stiff_steps(sj_program *program, int64_t *accepted, int64_t *rejected,
                                int64_t *most, int64_t *worst_cell);

/* Runs one proc, or "init" or "step". `init` runs first if it has not run. */
SJ_API sj_status sj_call(sj_program *program, const char *name);

/* As sj_call, but may return before the work has finished; sj_wait finishes it. */
SJ_API sj_status sj_enqueue(sj_program *program, const char *name);
SJ_API sj_status sj_wait(sj_program *program);

/* Writes every field and scalar to a file, which is replaced whole or not at all. `init` runs first
 * if it has not run. It refuses to replace a checkpoint in which a field is finite that now is not.
 */
SJ_API sj_status sj_checkpoint(sj_program *program, const char *path);

/* Gives the fields and scalars the values of a checkpoint, in place of running `init`. Set and bind
 * first. A file that is damaged, or has other fields or shapes, is refused and changes nothing. */
SJ_API sj_status sj_resume(sj_program *program, const char *path);

/* Spends about `seconds` on finding the quickest schedule for calls of `steps` steps, where
 * SJ_TO_END means as many as the spec's `run` asks for. The program then uses that, and so do later
 * ones with the same spec, shape and device. It works on a copy: fields, scalars and `istep` stay
 * as they are. */
SJ_API sj_status sj_tune(sj_program *program, double seconds, int64_t steps);

/* Makes the next sj_tune try every combination of the values given for one or more schedule keys,
 * such as "block" and "32x8,64x4", in place of searching. Its `seconds` may then be INFINITY. */
SJ_API sj_status sj_sweep(sj_program *program, const char *key, const char *values);

/* Makes sj_tune end soon with the best so far. A signal handler or another thread may call it. */
SJ_API void sj_stop_tuning(sj_program *program);

/* The schedule that had this rank, from 0, in the last sj_tune, or NULL past the last. It gives the
 * seconds of a step and a NULL reason, or NaN and why the schedule was skipped; either place may be
 * NULL. The strings are valid until the next sj_tune. */
SJ_API const char *sj_trial(sj_program *program, int rank, double *seconds, const char **reason);

/* The schedule in use, as the option "schedule" takes it, or NULL on an error. It is valid until
 * the next call on the program. */
SJ_API const char *sj_schedule(sj_program *program);

/* A const, a scalar, `istep`, `iterations`, an axis size or spacing, or an output that is a
 * number. */
SJ_API sj_status sj_get(sj_program *program, const char *name, double *value);

/* Copy out of a field, a named component, a grid-valued output or a const table, or into a field
 * or named component. `data` is in the host's memory. Values are converted to or from `type`;
 * reals gain an imaginary part of 0, but complex values are never made real. A field written before
 * `init` has run counts as loaded. */
SJ_API sj_status sj_read(sj_program *program, const char *name, void *data, sj_type type, int rank,
                         const int64_t *shape, const int64_t *strides);
SJ_API sj_status sj_write(sj_program *program, const char *name, const void *data, sj_type type,
                          int rank, const int64_t *shape, const int64_t *strides);

/* The type and shape of anything that sj_get or sj_read takes; a number has rank 0. `shape` has
 * room for SJ_MAX_RANK sizes. Any of the three may be NULL. */
SJ_API sj_status sj_shape(sj_program *program, const char *name, sj_type *type, int *rank,
                          int64_t *shape);

/* The name of the spec's index-th declaration of a kind, or NULL past the last or on an error.
 * It is valid until the program is closed. */
SJ_API const char *sj_name(sj_program *program, sj_kind kind, int index);

/* The generated source, or NULL on an error. It is valid until the next call on the program. */
SJ_API const char *sj_source(sj_program *program);

#ifdef __cplusplus
}
#endif

#endif
