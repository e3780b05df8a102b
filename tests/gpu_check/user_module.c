// Builds with options of its own, since the library's forbid NVRTC to fuse multiplies and adds.
#include "user_module.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "jit/rtc.h"
#include "verdict.h"

typedef RtcFunctions Functions;

static const LibrarySymbol SYMBOLS[] = {GPU_COMPILER_FUNCTIONS(GPU_CUDA_SYMBOL)};

// Of those that are installed, the one that the library chooses: it is named as "NVRTC 13.0
// (PATH)".
static void *open_nvrtc(const Target *target) {
    char description[ERROR_CAPACITY];
    Error error = {""};
    if (!CUDA_COMPILER.probe(target, description, sizeof description, &error))
        fail_check("%s", error.message);
    char *start = strchr(description, '(');
    char *end = strrchr(description, ')');
    if (!start || !end)
        return NULL;
    *end = '\0';
    return library_open(WORDS(start + 1), &error);
}

static void find_nvrtc(Rtc *rtc, const Checklist *checklist, const Target *target) {
    *rtc = (Rtc){.name = "NVRTC"};
    void *library = open_nvrtc(target);
    if (!library || !rtc_bind(rtc, library, SYMBOLS, COUNT_OF(SYMBOLS)))
        fail_check("cannot load the NVRTC that the library uses");
    snprintf(rtc->arch_option, sizeof rtc->arch_option, "-arch=%s", target->arch);
    rtc->options[rtc->option_count++] = rtc->arch_option;
    if (checklist->gpu->is_double)
        rtc->options[rtc->option_count++] = "--fmad=false";
}

static const char *read_source(const char *path) {
    Bytes source;
    int file = open(path, O_RDONLY);
    if (file < 0 || !read_file(file, &source))
        fail_check("cannot read %s", path);
    close(file);
    return source.data;
}

void *load_user_module(const Checklist *checklist, const OpenCard *card, const char *path) {
    Rtc rtc;
    find_nvrtc(&rtc, checklist, &card->target);
    const char *source = read_source(path);
    void *built;
    BuildJob job = {.sources = &source,
                    .source_count = 1,
                    .target = &card->target,
                    .reporter = &(Reporter){0},
                    .modules = &built};
    Error error = {""};
    if (!rtc_build(&rtc, &job, &error))
        fail_check("%s", error.message);
    const GpuBinary *binary = built;
    void *module;
    require_driver(card, card->call->module_load(&module, binary->image.data), "load a module");
    return module;
}
