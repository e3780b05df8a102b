#include "jit/background.h"

#include <unistd.h>

static void hold_warning(void *context, const char *message) {
    Background *background = context;
    if (background->warning_count < MOST_HELD_WARNINGS)
        error_set(&background->warnings[background->warning_count++], "%s", message);
}

static void *build(void *context) {
    Background *background = context;
    background->succeeded = background->compiler->build(&background->job, &background->error);
    atomic_store(&background->is_done, true);
    return NULL;
}

bool background_start(Background *background) {
    background->reporter = background->job.reporter;
    background->holder = (Reporter){hold_warning, background};
    background->job.reporter = &background->holder;
    background->process = getpid();
    return pthread_create(&background->thread, NULL, build, background) == 0;
}

// The child of a fork has no such thread.
bool background_finish(Background *background, Error *error) {
    if (getpid() != background->process)
        return error_set(error, "the process was forked while its kernels were being compiled; "
                                "call sj_prepare before forking");
    pthread_join(background->thread, NULL);
    for (int i = 0; i < background->warning_count; i++)
        report_warning(background->reporter, "%s", background->warnings[i].message);
    return background->succeeded || error_set(error, "%s", background->error.message);
}
