// The table that --log writes. Each row is flushed, so the file can be watched during a run.
#ifndef SJ_CLI_LOG_FILE_H
#define SJ_CLI_LOG_FILE_H

#include <stdio.h>

#include "cli/snapshot.h"

// Zero-initialise it. Until it is opened, adding and closing do nothing.
typedef struct {
    const char *path;
    FILE *file;
} LogFile;

// Writes the names of the columns. Close it even after a failure.
ExitStatus log_file_open(LogFile *log, const char *path, const Snapshot *snapshot);
ExitStatus log_file_add(LogFile *log, const Snapshot *snapshot);
ExitStatus log_file_close(LogFile *log);

#endif
