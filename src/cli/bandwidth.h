// How fast this machine copies memory: the yardstick for a stencil that streams its fields.
#ifndef SJ_CLI_BANDWIDTH_H
#define SJ_CLI_BANDWIDTH_H

#include "base/error.h"

// Bytes read plus bytes written, a second, in the best of a few copies that do not fit in cache.
bool bandwidth_measure(int threads, double *bytes_per_second, Error *error);

#endif
