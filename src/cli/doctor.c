// `stenjit doctor`: what works on this machine, what does not, and the cure.
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "base/numbers.h"
#include "base/target.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/mpi_probe.h"
#include "device/backend.h"
#include "device/fftw.h"
#include "formats/picture.h"
#include "jit/cache.h"

typedef struct {
    const char *name;
    bool works;
    const char *detail;
} Finding;

static Finding failed(Arena *arena, const char *name, const char *cause) {
    return (Finding){name, false, arena_format(arena, "%s", cause)};
}

static Finding examine_processor(Arena *arena) {
    Target target;
    Error error = {""};
    if (!target_describe(&target, NULL, &error))
        return failed(arena, "processor", error.message);
    if (!target.runs_here)
        return failed(arena, "processor", "it cannot run what $STENJIT_ARCH names; unset that");
    const char *detail = arena_format(
        arena,
        "%s, %d-byte vectors, %s FMA; caches of %" PRId64 ", %" PRId64 " and %" PRId64 " KiB",
        target.arch, target.vector_bytes, target.has_fma ? "with" : "without",
        target.level1_bytes >> 10, target.level2_bytes >> 10, target.last_level_bytes >> 10);
    return (Finding){"processor", true, detail};
}

static Finding examine_openmp(Arena *arena) {
#ifdef _OPENMP
    return (Finding){"openmp", true, arena_format(arena, "%d threads", omp_get_max_threads())};
#else
    return failed(arena, "openmp", "not in this build, which uses one thread; rebuild with gcc");
#endif
}

// A folder that does not exist yet can be made if its nearest ancestor can be written.
static Finding examine_cache(Arena *arena) {
    char path[PATH_MAX];
    Error error = {""};
    if (!cache_directory(path, sizeof path, &error))
        return failed(arena, "cache", error.message);
    char *folder = arena_format(arena, "%s", path);
    while (access(folder, F_OK) != 0 && errno == ENOENT && strlen(folder) > 1)
        folder = dirname(folder);
    if (access(arena_format(arena, "%s/.", folder), W_OK | X_OK) == 0)
        return (Finding){"cache", true, arena_format(arena, "%s is writable", path)};
    const char *detail = arena_format(
        arena,
        "%s is not writable (%s), so every run compiles; set $STENJIT_CACHE to another folder",
        path, strerror(errno));
    return (Finding){"cache", false, detail};
}

// The stamp is compiled in, and is new each time, so the cache cannot hide a broken compiler.
static const char TRIAL_SPEC[] = "const stamp = 0\n"
                                 "axis x = 64 cells periodic\n"
                                 "field u\n"
                                 "init { u = ix }\n"
                                 "step { u = u[ix-1] + stamp }\n"
                                 "output top = maxval(u)\n";

static bool run_trial(const char *backend, Error *error) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double stamp = 1 + (double)now.tv_nsec;
    double top = 0;
    sj_program *program = sj_open_text(TRIAL_SPEC);
    sj_set_option(program, "backend", backend);
    sj_set(program, "stamp", stamp);
    sj_run(program, 2);
    if (sj_get(program, "top", &top) != SJ_OK)
        error_set(error, "%s", sj_error(program));
    else if (top != 63 + 2 * stamp)
        error_set(error, "it gave a wrong result");
    sj_close(program);
    return !error_is_set(error);
}

static Finding examine_backend(Arena *arena, const char *backend) {
    char description[ERROR_CAPACITY];
    Error error = {""};
    if (!backend_examine(backend, description, sizeof description, &error))
        return failed(arena, backend, error.message);
    if (!run_trial(backend, &error))
        return (Finding){backend, false,
                         arena_format(arena, "%s; a trial failed: %s", description, error.message)};
    return (Finding){backend, true, arena_format(arena, "%s; built and ran a trial", description)};
}

// Each precision is a library of its own.
static Finding examine_fftw(Arena *arena) {
    Error error = {""};
    const char *for_f64 = fftw_load(STORAGE_F64, &error);
    const char *for_f32 = fftw_load(STORAGE_F32, &error);
    if (for_f64 && for_f32)
        return (Finding){"fftw", true,
                         arena_format(arena, "%s for f64, and %s for f32", for_f64, for_f32)};
    const char *working = for_f64 ? "only f64 works: " : for_f32 ? "only f32 works: " : "";
    return (Finding){"fftw", false, arena_format(arena, "%s%s", working, error.message)};
}

static Finding examine_png(Arena *arena) {
    Error error = {""};
    if (!picture_check_support(&error))
        return failed(arena, "png", error.message);
    return (Finding){"png", true, "built with libpng, so --save and --load take .png files"};
}

static const char *describe_halo_modes(const MpiProbe *probe) {
    if (!probe->has_started)
        return "it does not start without a launcher, so ask `mpirun -np 2 stenjit doctor` "
               "whether it is GPU-aware";
    if (probe->takes_cuda && probe->takes_hip)
        return "GPU-aware, so GPU halos are direct";
    if (probe->takes_cuda)
        return "GPU-aware for cuda, whose halos are direct; those of hip are staged";
    if (probe->takes_hip)
        return "GPU-aware for hip, whose halos are direct; those of cuda are staged";
    return "not GPU-aware, so GPU halos are staged through the host";
}

static Finding examine_mpi(Arena *arena) {
    MpiProbe probe;
    mpi_probe(&probe);
    if (error_is_set(&probe.failure))
        return failed(arena, "mpi", probe.failure.message);
    return (Finding){"mpi", true,
                     arena_format(arena, "%s; %s", probe.library, describe_halo_modes(&probe))};
}

static void print_json(Arena *arena, const Finding *findings, int count) {
    Json json = json_start(arena);
    json_put_string(&json, "version", sj_version());
    for (int i = 0; i < count; i++) {
        json_open(&json, findings[i].name, '{');
        json_put_bool(&json, "works", findings[i].works);
        json_put_string(&json, "detail", findings[i].detail);
        json_close(&json, '}');
    }
    json_print(&json);
}

static void print_table(const Finding *findings, int count) {
    printf("stenjit %s\n", sj_version());
    for (int i = 0; i < count; i++)
        printf("%-10s %-4s %s\n", findings[i].name, findings[i].works ? "ok" : "no",
               findings[i].detail);
}

ExitStatus command_doctor(const Arguments *arguments) {
    Arena *arena = arguments->arena;
    Finding mpi = examine_mpi(arena);
    Finding cpu = examine_backend(arena, "cpu");
    Finding tcc = examine_backend(arena, "tcc");
    Finding cuda = examine_backend(arena, "cuda");
    Finding hip = examine_backend(arena, "hip");
    Finding findings[] = {examine_processor(arena),
                          examine_openmp(arena),
                          examine_cache(arena),
                          cpu,
                          tcc,
                          cuda,
                          hip,
                          examine_fftw(arena),
                          examine_png(arena),
                          mpi};
    if (arguments->json)
        print_json(arena, findings, COUNT_OF(findings));
    else
        print_table(findings, COUNT_OF(findings));
    if (cpu.works || tcc.works || cuda.works || hip.works)
        return STATUS_OK;
    return say_error(STATUS_FAILED, "no back end that compiles works here");
}
