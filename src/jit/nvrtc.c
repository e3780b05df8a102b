// Builds CUBINs with NVRTC. Of the versions that are installed, it takes the newest that knows the
// card and whose code the driver can load.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "jit/rtc.h"

enum { MOST_ARCHS = 256, OLDEST = 12, FIRST_WITH_MINIMAL = 1204, FIRST_WITH_CACHE = 1209 };

typedef RtcFunctions Functions;

typedef struct {
    CUDA_COMPILER_FUNCTIONS(GPU_VENDOR_MEMBER)
} OwnFunctions;

static const LibrarySymbol SYMBOLS[] = {GPU_COMPILER_FUNCTIONS(GPU_CUDA_SYMBOL)};
static const LibrarySymbol OWN_SYMBOLS[] = {CUDA_COMPILER_FUNCTIONS(GPU_VENDOR_SYMBOL)};

static bool knows_arch(const Rtc *rtc, const OwnFunctions *own, const Target *target,
                       Error *cause) {
    int count = 0;
    int archs[MOST_ARCHS];
    if (own->arch_count(&count) != 0 || count < 1 || count > MOST_ARCHS || own->archs(archs) != 0)
        return error_set(cause, "NVRTC (%s) does not say which cards it knows", rtc->path);
    int wanted = target_capability(target);
    for (int i = 0; i < count; i++)
        if (archs[i] == wanted)
            return true;
    const char *cure = wanted < archs[0]
                           ? "install an older one (12.x goes back to sm_50; conda-forge has it as "
                             "cuda-nvrtc)"
                           : "check the name, or install a newer one";
    return error_set(
        cause,
        "NVRTC %d.%d (%s) cannot build for %s, only for cards from sm_%d to sm_%d; %s, "
        "and put it on LD_LIBRARY_PATH or name it in STENJIT_NVRTC",
        rtc->major, rtc->minor, rtc->path, target->arch, archs[0], archs[count - 1], cure);
}

static bool try_library(Rtc *rtc, const char *name, const Target *target, Error *cause) {
    void *library = library_open((const char *const[]){name, NULL}, cause);
    OwnFunctions own;
    if (!library)
        return false;
    if (!rtc_bind(rtc, library, SYMBOLS, COUNT_OF(SYMBOLS)) ||
        library_bind(library, OWN_SYMBOLS, COUNT_OF(OWN_SYMBOLS), &own))
        return error_set(cause, "%s is not NVRTC 12.0 or later", name);
    if (target->driver_major && target->driver_major < OLDEST)
        return error_set(cause,
                         "the driver supports only CUDA %d; update it to one for CUDA %d or later",
                         target->driver_major, OLDEST);
    if (target->driver_major && rtc->major > target->driver_major)
        return error_set(
            cause,
            "the driver supports CUDA %d, so it cannot load code from NVRTC %d.%d (%s); "
            "update the driver, or install NVRTC %d",
            target->driver_major, rtc->major, rtc->minor, rtc->path, target->driver_major);
    return !target->arch[0] || knows_arch(rtc, &own, target, cause);
}

static bool find(Rtc *rtc, const Target *target, Error *error) {
    const char *named = getenv("STENJIT_NVRTC");
    const char *home = getenv("CUDA_HOME");
    char installed[PATH_MAX];
    snprintf(installed, sizeof installed, "%s/lib64/libnvrtc.so", home ? home : "/usr/local/cuda");
    const char *usual[] = {"libnvrtc.so.13", "libnvrtc.so.12", installed, NULL};
    const char *only[] = {named, NULL};
    Error cause = {""};
    *rtc = (Rtc){"NVRTC", .is_reentrant = true};
    for (const char **name = named && *named ? only : usual; *name; name++)
        if (try_library(rtc, *name, target, &cause))
            return true;
    if (error_is_set(&cause))
        return error_set(error, "%s", cause.message);
    if (named && *named)
        return error_set(error, "STENJIT_NVRTC names %s, which cannot be loaded", named);
    return error_set(error, "NVRTC (libnvrtc.so.13 or .12) was not found; install the CUDA toolkit "
                            "or its package cuda-nvrtc, and put its folder on LD_LIBRARY_PATH");
}

static bool probe(const Target *target, char *description, size_t capacity, Error *error) {
    Rtc rtc;
    if (!find(&rtc, target, error))
        return false;
    snprintf(description, capacity, "NVRTC %d.%d (%s)", rtc.major, rtc.minor, rtc.path);
    return true;
}

// NVRTC's own cache would load the driver, and keep the report of ptxas out of the log.
static bool build(BuildJob *job, Error *error) {
    Rtc rtc;
    if (!find(&rtc, job->target, error))
        return false;
    snprintf(rtc.arch_option, sizeof rtc.arch_option, "-arch=%s", job->target->arch);
    rtc.options[rtc.option_count++] = rtc.arch_option;
    rtc.options[rtc.option_count++] = "--fmad=false";
    rtc.options[rtc.option_count++] = "--ptxas-options=-v";
    int version = 100 * rtc.major + rtc.minor;
    if (version >= FIRST_WITH_CACHE)
        rtc.options[rtc.option_count++] = "--no-cache";
    if (version >= FIRST_WITH_MINIMAL)
        rtc.options[rtc.option_count++] = "--minimal";
    if (job->flushes_denormals)
        rtc.options[rtc.option_count++] = "--ftz=true";
    return rtc_build(&rtc, job, error);
}

// The number in front of `words`, if they come before `end`, or else 0.
static int number_before(const char *text, const char *end, const char *words) {
    const char *found = strstr(text, words);
    if (!found || found > end)
        return 0;
    while (found > text && strchr("0123456789", found[-1]))
        found--;
    return (int)strtol(found, NULL, 10);
}

// The log has, for each kernel: "Function properties for NAME", a line with its stack and spills,
// and a line that starts "Used N registers".
static GpuResources resources(void *module, const char *name) {
    char heading[128];
    snprintf(heading, sizeof heading, "Function properties for %s\n", name);
    const char *text = strstr(((const GpuBinary *)module)->log, heading);
    const char *used = text ? strstr(text, "Used ") : NULL;
    if (!used)
        return (GpuResources){0};
    const char *end = strchrnul(used, '\n');
    return (GpuResources){true, number_before(text, end, " registers"),
                          number_before(text, end, " bytes spill stores"),
                          number_before(text, end, " bytes stack frame"),
                          number_before(text, end, " bytes smem")};
}

const Compiler CUDA_COMPILER = {
    .probe = probe,
    .build = build,
    .unload = rtc_unload,
    .uses_cache = true,
    .resources = resources,
};
