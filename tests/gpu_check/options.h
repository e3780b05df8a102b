// The command line of gpu-check.
#ifndef GPU_CHECK_OPTIONS_H
#define GPU_CHECK_OPTIONS_H

#include <stdbool.h>

enum { MOST_JOBS = 64, STATUS_USAGE = 2 };

typedef struct {
    const char *backend;
    bool is_cuda, is_trial;
    const char *only; // a section, or NULL for all
    int jobs, seeds;
    int budget_seconds, limit_seconds; // for all the checks, and for each
} Options;

// Ends the process after --help or a mistake.
Options options_parse(int count, char **words);

#endif
