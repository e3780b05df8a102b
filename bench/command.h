// Runs the stenjit command without a shell, on a scratch cache. Any error ends the process.
#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

typedef struct {
    double seconds;      // from start to finish
    double step_seconds; // the `seconds.run` that it printed, or NaN
    // Linux gives the largest peak of this process so far, the command and any compiler it ran.
    double peak_bytes;
} Outcome;

// The path of a new, empty folder. Destroying it removes the folder and frees the path.
char *scratch_cache_create(void);
void scratch_cache_destroy(char *cache);

// `words` follow the command's name, and end with NULL. This adds --json and --schedule.
Outcome command_run(const char *cache, const char *schedule, const char *const *words);

#endif
