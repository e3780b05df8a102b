// The floating-point mode that results are defined in, whatever the host has set.
#ifndef SJ_DEVICE_FLOAT_MODE_H
#define SJ_DEVICE_FLOAT_MODE_H

#include <fenv.h>
#include <stdbool.h>

// Rounds to nearest and traps nothing, on this thread. Returns the mode to restore with fesetenv.
fenv_t float_mode_enter(bool flushes_denormals);

#endif
