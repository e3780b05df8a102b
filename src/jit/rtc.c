#include "jit/rtc.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "jit/cached_build.h"

enum { QUOTED_LOG_BYTES = 3000 };

bool rtc_bind(Rtc *rtc, void *library, const LibrarySymbol *symbols, int count) {
    if (library_bind(library, symbols, count, &rtc->functions))
        return false;
    rtc->path = library_path(library, symbols[0].name);
    return rtc->functions.version(&rtc->major, &rtc->minor) == 0;
}

// A binary is the image, the log with its NUL, and then the image's size. Only a lack of memory
// sets the error.
static bool pack(const Rtc *rtc, void *program, bool has_image, Bytes *binary, Error *error) {
    const RtcFunctions *call = &rtc->functions;
    size_t image_bytes = 0;
    size_t log_bytes = 0;
    if ((has_image && call->image_size(program, &image_bytes)) ||
        call->log_size(program, &log_bytes))
        return false;
    binary->size = image_bytes + log_bytes + 1 + sizeof image_bytes;
    binary->data = calloc(1, binary->size);
    if (!binary->data)
        return error_set(error, "out of memory while compiling");
    memcpy(binary->data + binary->size - sizeof image_bytes, &image_bytes, sizeof image_bytes);
    if (log_bytes)
        call->log(program, binary->data + image_bytes);
    return !has_image || (image_bytes > 0 && call->image(program, binary->data) == 0);
}

static bool compile_unlocked(const Rtc *rtc, const char *source, Bytes *binary, Error *error) {
    const RtcFunctions *call = &rtc->functions;
    void *program;
    *binary = (Bytes){0};
    int status = call->create(&program, source, "stenjit.cu", 0, NULL, NULL);
    if (status != 0)
        return error_set(error, "%s (%s) could not start, with status %d", rtc->name, rtc->path,
                         status);
    status = call->compile(program, rtc->option_count, (const char **)rtc->options);
    bool is_packed = pack(rtc, program, status == 0, binary, error);
    call->destroy(&program);
    if (status == 0 && is_packed)
        return true;
    error_set(error, "%s (%s) failed with status %d for %s:\n%.*s", rtc->name, rtc->path, status,
              rtc->arch_option, QUOTED_LOG_BYTES, status != 0 && is_packed ? binary->data : "");
    free(binary->data);
    *binary = (Bytes){0};
    return false;
}

static bool compile(const void *tool, const BuildJob *job, const char *source, Bytes *binary,
                    Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const Rtc *rtc = tool;
    (void)job;
    if (rtc->is_reentrant)
        return compile_unlocked(rtc, source, binary, error);
    pthread_mutex_lock(&lock);
    bool is_compiled = compile_unlocked(rtc, source, binary, error);
    pthread_mutex_unlock(&lock);
    return is_compiled;
}

static void *load(Bytes binary, Error *error) {
    GpuBinary *module = malloc(sizeof *module);
    char *copy = malloc(binary.size);
    if (!module || !copy) {
        free(module);
        free(copy);
        error_set(error, "out of memory while compiling");
        return NULL;
    }
    *module = (GpuBinary){.image = {.data = memcpy(copy, binary.data, binary.size)}};
    memcpy(&module->image.size, copy + binary.size - sizeof(size_t), sizeof(size_t));
    module->log = copy + module->image.size;
    return module;
}

void rtc_unload(void *module) {
    if (module)
        free(((GpuBinary *)module)->image.data);
    free(module);
}

// hiprtc's version never changes, and NVRTC's hides its patch level, so the file counts too. Its
// name and size are the same on a login node and on a compute node, where its path and time may not
// be.
static CacheKey key_of(const Rtc *rtc) {
    CacheKey key = {0};
    char resolved[PATH_MAX];
    struct stat status = {0};
    stat(rtc->path, &status);
    int64_t numbers[] = {rtc->major, rtc->minor, status.st_size};
    cache_key_add(&key, numbers, sizeof numbers);
    cache_key_add_string(&key, basename(realpath(rtc->path, resolved) ? resolved : rtc->path));
    for (int i = 0; i < rtc->option_count; i++)
        cache_key_add_string(&key, rtc->options[i]);
    return key;
}

bool rtc_build(const Rtc *rtc, BuildJob *job, Error *error) {
    Builder builder = {rtc, key_of(rtc), compile, load, rtc_unload};
    return cached_build(&builder, job, error);
}
