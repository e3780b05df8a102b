// Paths whose file name holds `{step}`, and so names one file for each step.
#ifndef SJ_FORMATS_SERIES_H
#define SJ_FORMATS_SERIES_H

#include <limits.h>
#include <stdint.h>

#include "base/error.h"

#define SERIES_MARK "{step}"

// These also take a pattern with no mark, which names one file.
bool series_path(const char *pattern, int64_t step, char path[PATH_MAX], Error *error);
bool series_contains(const char *pattern, const char *path);

// Whether the files can be written, those that exist already included.
bool series_check(const char *pattern, Error *error);

#endif
