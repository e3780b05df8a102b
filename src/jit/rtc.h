// What NVRTC and hiprtc have in common: one interface, and binaries kept with the compiler's log.
#ifndef SJ_JIT_RTC_H
#define SJ_JIT_RTC_H

#include "base/library.h"
#include "jit/compiler.h"
#include "jit/files.h"
#include "jit/gpu_api.h"

enum { RTC_MOST_OPTIONS = 8 };

typedef struct {
    GPU_COMPILER_FUNCTIONS(GPU_COMMON_MEMBER)
} RtcFunctions;

// A loaded compiler, set up for one target. It points into itself, so it must not be copied.
typedef struct {
    const char *name;
    const char *path; // of its library
    int major, minor;
    RtcFunctions functions;
    bool is_reentrant;
    char arch_option[64];
    const char *options[RTC_MOST_OPTIONS];
    int option_count;
} Rtc;

typedef struct {
    Bytes image; // what the driver loads
    const char *log;
} GpuBinary;

// Fills in the functions, path and version. False if the library lacks one of the symbols.
bool rtc_bind(Rtc *rtc, void *library, const LibrarySymbol *symbols, int count);

// As Compiler's `build` and `unload`.
bool rtc_build(const Rtc *rtc, BuildJob *job, Error *error);
void rtc_unload(void *module);

#endif
