// Builds AMD code objects with hiprtc.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "jit/rtc.h"

typedef RtcFunctions Functions;

typedef struct {
    HIP_COMPILER_FUNCTIONS(GPU_VENDOR_MEMBER)
} OwnFunctions;

static const LibrarySymbol SYMBOLS[] = {GPU_COMPILER_FUNCTIONS(GPU_HIP_SYMBOL)};
static const LibrarySymbol OWN_SYMBOLS[] = {HIP_COMPILER_FUNCTIONS(GPU_VENDOR_SYMBOL)};

// Early versions of ROCm 5 have hiprtc inside the runtime.
static const char *const LIBRARIES[] = {"libhiprtc.so.7",   "libhiprtc.so.6",
                                        "libhiprtc.so.5",   "/opt/rocm/lib/libhiprtc.so",
                                        "libamdhip64.so.5", NULL};

// hiprtc may abort the process on a card that it does not know, so its compiler is asked first.
// An empty program makes hiprtc load that compiler, and then this finds the same one.
static bool knows_arch(const Rtc *rtc, const char *arch) {
    static const char *const MANAGERS[] = {"libamd_comgr.so.3", "libamd_comgr.so.2", NULL};
    void *program;
    if (rtc->functions.create(&program, "\n", "empty.cu", 0, NULL, NULL) == 0)
        rtc->functions.destroy(&program);
    void *manager = library_already_open(MANAGERS);
    OwnFunctions own;
    size_t count = 0;
    if (!manager || library_bind(manager, OWN_SYMBOLS, COUNT_OF(OWN_SYMBOLS), &own) ||
        own.arch_count(&count) != 0)
        return true;
    for (size_t i = 0; i < count; i++) {
        const char *name = "";
        const char *last_part = own.arch_name(i, &name) == 0 ? strstr(name, "--") : NULL;
        if (last_part && strcmp(last_part + 2, arch) == 0)
            return true;
    }
    return false;
}

static bool find(Rtc *rtc, const Target *target, Error *error) {
    const char *named = getenv("STENJIT_HIPRTC");
    bool is_named = named && *named;
    Error cause = {""};
    void *library = library_open(is_named ? (const char *const[]){named, NULL} : LIBRARIES, &cause);
    *rtc = (Rtc){.name = "hiprtc"};
    if (!library && error_is_set(&cause))
        return error_set(error, "hiprtc cannot be loaded: %s", cause.message);
    if (!library && is_named)
        return error_set(error, "STENJIT_HIPRTC names %s, which cannot be loaded", named);
    if (!library || !rtc_bind(rtc, library, SYMBOLS, COUNT_OF(SYMBOLS)))
        return error_set(error, "hiprtc (libhiprtc.so) was not found; install ROCm (on Debian, "
                                "libamdhip64-dev), and put its folder on LD_LIBRARY_PATH");
    return !target->arch[0] || knows_arch(rtc, target->arch) ||
           error_set(error,
                     "hiprtc (%s) cannot build for %s; check the name, or install a newer ROCm and "
                     "put it on LD_LIBRARY_PATH or name its hiprtc in STENJIT_HIPRTC",
                     rtc->path, target->arch);
}

static bool probe(const Target *target, char *description, size_t capacity, Error *error) {
    Rtc rtc;
    if (!find(&rtc, target, error))
        return false;
    snprintf(description, capacity, "hiprtc (%s)", rtc.path);
    return true;
}

static bool build(BuildJob *job, Error *error) {
    Rtc rtc;
    if (!find(&rtc, job->target, error))
        return false;
    snprintf(rtc.arch_option, sizeof rtc.arch_option, "--offload-arch=%s", job->target->arch);
    rtc.options[rtc.option_count++] = rtc.arch_option;
    rtc.options[rtc.option_count++] = "-ffp-contract=off";
    rtc.options[rtc.option_count++] = "-O3";
    if (job->flushes_denormals)
        rtc.options[rtc.option_count++] = "-fgpu-flush-denormals-to-zero";
    return rtc_build(&rtc, job, error);
}

// The MessagePack number after the first `key` from `start` on, or with `is_before` after the last
// one up to there. It is 0 if there is no such key.
static int number_of_key(Bytes image, const char *start, bool is_before, const char *key) {
    enum { LARGEST_IN_ONE_BYTE = 0x7f, FIRST_UNSIGNED = 0xcc, LONGEST = 5 };
    size_t length = strlen(key);
    const char *last = image.data + image.size - length - LONGEST;
    for (const char *at = start; at >= image.data && at <= last; at += is_before ? -1 : 1) {
        if (memcmp(at, key, length) != 0)
            continue;
        const unsigned char *bytes = (const unsigned char *)at + length;
        if (bytes[0] <= LARGEST_IN_ONE_BYTE)
            return bytes[0];
        int number = 0;
        for (int i = 1; i <= 1 << clamp(bytes[0] - FIRST_UNSIGNED, 0, 2); i++)
            number = number << 8 | bytes[i];
        return number;
    }
    return 0;
}

// The code object's metadata has a MessagePack map for each kernel, with its keys in order.
static GpuResources resources(void *module, const char *name) {
    enum { SHORT_STRING = 0xa0, REGISTER_BYTES = 4 };
    Bytes image = ((const GpuBinary *)module)->image;
    char entry[64];
    snprintf(entry, sizeof entry, ".symbol%c%s.kd", SHORT_STRING + (int)strlen(name) + 3, name);
    const char *symbol = memmem(image.data, image.size, entry, strlen(entry));
    if (!symbol)
        return (GpuResources){0};
    return (GpuResources){true, number_of_key(image, symbol, false, ".vgpr_count"),
                          REGISTER_BYTES * number_of_key(image, symbol, false, ".vgpr_spill_count"),
                          number_of_key(image, symbol, true, ".private_segment_fixed_size"),
                          number_of_key(image, symbol, true, ".group_segment_fixed_size")};
}

const Compiler HIP_COMPILER = {
    .probe = probe,
    .build = build,
    .unload = rtc_unload,
    .uses_cache = true,
    .is_serial = true,
    .resources = resources,
};
