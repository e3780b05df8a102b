// Finds and runs other programs, whatever the host has done with its signals and standard streams.
#ifndef SJ_JIT_PROCESS_H
#define SJ_JIT_PROCESS_H

#include "base/error.h"
#include "jit/files.h"

// Looks for a program as the shell would.
bool process_find(const char *name, char path[PATH_MAX]);

typedef struct {
    int status;   // as from waitpid; 0 if the host's handling of SIGCHLD took it away
    Bytes output; // both streams, for the caller to free
} ProcessResult;

// Runs the program at argv[0] to its end, with `input` as its standard input. False only if it
// could not be run.
bool process_run(const char *const *argv, const char *input, ProcessResult *result, Error *error);

#endif
