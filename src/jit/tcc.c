// Builds with libtcc, in this process and with no files. It is too quick to need the cache.
#include "jit/compiler.h"

#ifdef SJ_HAS_LIBTCC

#include <libtcc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"

// libtcc keeps its working state in globals.
static pthread_mutex_t libtcc_lock = PTHREAD_MUTEX_INITIALIZER;

static float unsigned_to_float(uint64_t value) {
    return (float)value;
}

static double unsigned_to_double(uint64_t value) {
    return (double)value;
}

static uint64_t float_to_unsigned(float value) {
    return (uint64_t)value;
}

static uint64_t double_to_unsigned(double value) {
    return (uint64_t)value;
}

// What tcc's code calls of its own accord, and would otherwise take from libc and libtcc1.a.
static const MathSymbol RUNTIME_SYMBOLS[] = {
    {"memcpy", (AnyFunction *)memcpy},
    {"memmove", (AnyFunction *)memmove},
    {"memset", (AnyFunction *)memset},
    {"__floatundisf", (AnyFunction *)unsigned_to_float},
    {"__floatundidf", (AnyFunction *)unsigned_to_double},
    {"__fixunssfdi", (AnyFunction *)float_to_unsigned},
    {"__fixunsdfdi", (AnyFunction *)double_to_unsigned},
};

static bool probe(const Target *target, char *description, size_t capacity, Error *error) {
    (void)target;
    (void)error;
    snprintf(description, capacity, "libtcc, linked in");
    return true;
}

static void keep_message(void *error, const char *message) {
    error_set(error, "libtcc failed: %s", message);
}

static void add_symbols(TCCState *state, const MathSymbol *symbols, int count) {
    for (int i = 0; i < count; i++)
        tcc_add_symbol(state, symbols[i].name, (const void *)symbols[i].address);
}

static int relocate(TCCState *state) {
#ifdef TCC_RELOCATE_AUTO // gone in 0.9.28
    return tcc_relocate(state, TCC_RELOCATE_AUTO);
#else
    return tcc_relocate(state);
#endif
}

static bool compile_into(TCCState *state, const BuildJob *job, const char *source) {
    tcc_set_options(state, "-nostdlib -nostdinc -w");
    if (tcc_set_output_type(state, TCC_OUTPUT_MEMORY) < 0 || tcc_compile_string(state, source) < 0)
        return false;
    add_symbols(state, RUNTIME_SYMBOLS, COUNT_OF(RUNTIME_SYMBOLS));
    add_symbols(state, job->symbols, job->symbol_count);
    return relocate(state) >= 0;
}

static TCCState *compile_locked(const BuildJob *job, const char *source, Error *error) {
    TCCState *state = tcc_new();
    if (!state) {
        error_set(error, "out of memory while starting libtcc");
        return NULL;
    }
    Error message = {0};
    tcc_set_error_func(state, &message, keep_message);
    if (compile_into(state, job, source)) {
        tcc_set_error_func(state, NULL, NULL);
        return state;
    }
    error_set(error, "%s", error_is_set(&message) ? message.message : "libtcc failed");
    tcc_delete(state);
    return NULL;
}

static void unload(void *module) {
    if (!module)
        return;
    pthread_mutex_lock(&libtcc_lock);
    tcc_delete(module);
    pthread_mutex_unlock(&libtcc_lock);
}

static void unload_all(BuildJob *job) {
    for (int i = 0; job->modules && i < job->built; i++) {
        unload(job->modules[i]);
        job->modules[i] = NULL;
    }
}

static bool build_job(BuildJob *job, Error *error) {
    for (int i = 0; job->modules && i < job->source_count; i++)
        job->modules[i] = NULL;
    for (job->built = 0; job->built < job->source_count; job->built++) {
        pthread_mutex_lock(&libtcc_lock);
        TCCState *state = compile_locked(job, job->sources[job->built], error);
        pthread_mutex_unlock(&libtcc_lock);
        if (!state) {
            unload_all(job);
            return false;
        }
        if (job->modules)
            job->modules[job->built] = state;
        else
            unload(state);
    }
    return true;
}

static AnyFunction *find(void *module, const char *name) {
    pthread_mutex_lock(&libtcc_lock);
    void *address = tcc_get_symbol(module, name);
    pthread_mutex_unlock(&libtcc_lock);
    return (AnyFunction *)address;
}

const Compiler TCC_COMPILER = {.probe = probe, .build = build_job, .find = find, .unload = unload};

#else

static bool refuse(Error *error) {
#ifdef SJ_LIBTCC_IS_STATIC
    return error_set(error, "the tcc back end is not in libstenjit.so, since this system's libtcc "
                            "cannot go into a shared library; link libstenjit.a instead, or use "
                            "the cpu back end");
#else
    return error_set(error, "the tcc back end is not in this build, since libtcc was not found; "
                            "install the packages libtcc-dev and tcc, and run make again");
#endif
}

static bool probe(const Target *target, char *description, size_t capacity, Error *error) {
    (void)target;
    (void)description, (void)capacity;
    return refuse(error);
}

static bool build_job(BuildJob *job, Error *error) {
    job->built = 0;
    return refuse(error);
}

// No module is ever made, so there is none to search or unload.
const Compiler TCC_COMPILER = {.probe = probe, .build = build_job};

#endif
