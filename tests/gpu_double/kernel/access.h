// The checks on a kernel's loads and stores.
#ifndef GPU_DOUBLE_ACCESS_H
#define GPU_DOUBLE_ACCESS_H

#include "kernel.h"

// `run` is borrowed until the launch ends.
void access_prepare(const Run *run);

#endif
