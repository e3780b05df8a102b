// Checks on the files that the flags name, made before any time is spent. Among ranks they are
// collective.
#ifndef SJ_CLI_PATHS_H
#define SJ_CLI_PATHS_H

#include "cli/arguments.h"

ExitStatus paths_check(const Arguments *arguments);

#endif
