// The process that runs one check. The parent never loads a GPU's driver, so it is safe to fork.
#ifndef GPU_CHECK_CHILD_H
#define GPU_CHECK_CHILD_H

#include <sys/types.h>

#include "checklist.h"

typedef struct {
    Check *check; // NULL once it has been concluded
    pid_t process;
    int output;
    ExtraRows *extra;
    double start;
} Child;

// Zeroed memory in which a child's writes reach the parent.
void *map_shared(Arena *arena, size_t bytes);

// If no process can be started, the check fails at once.
Child child_start(const Checklist *checklist, Check *check);

// Concludes the check if its process has ended, and says whether it has.
bool child_poll(const Checklist *checklist, Child *child);

// Kills the process and those that it started.
void child_stop(const Checklist *checklist, Child *child, Outcome outcome, const char *reason);

#endif
