// A build that runs on a thread of its own.
#ifndef SJ_JIT_BACKGROUND_H
#define SJ_JIT_BACKGROUND_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "jit/compiler.h"

enum { MOST_HELD_WARNINGS = 3 };

// Zero it, and set the first two members. It must stay in place until it has been finished.
typedef struct {
    const Compiler *compiler;
    BuildJob job;

    const Reporter *reporter; // the job's, which only the caller's thread may use
    Reporter holder;
    Error warnings[MOST_HELD_WARNINGS], error;
    int warning_count;
    bool succeeded;
    atomic_bool is_done;
    pthread_t thread;
    pid_t process;
} Background;

// Returns false if no thread can be had.
bool background_start(Background *background);

static inline bool background_is_done(const Background *background) {
    return atomic_load_explicit(&background->is_done, memory_order_relaxed);
}

// Waits for the build and delivers its warnings. The job is then as the compiler leaves it.
bool background_finish(Background *background, Error *error);

#endif
