// Scalars whose values a GPU is still working out. Arithmetic on them is noted and done later, so
// the host waits only when a test, a kernel's parameter or the caller needs a number.
#ifndef SJ_RUN_DEFERRED_H
#define SJ_RUN_DEFERRED_H

#include "device/device.h"
#include "ir/uniform.h"

typedef struct Deferred Deferred;

// From then on, evaluating a pending scalar in `uniforms` settles them all first.
Deferred *deferred_create(const Device *device, DeviceContext *context, Uniforms *uniforms,
                          double *scalars);

// Makes the kernel's results pending, and returns where its launch must put them.
double *deferred_expect(Deferred *deferred, const Kernel *kernel);

// Does a STEP_SET, now or once its inputs are known.
void deferred_set(Deferred *deferred, const Step *set);
void deferred_assign(Deferred *deferred, int scalar, double value);

// Waits for the device, and gives every pending scalar its value, or NaN if the device has failed.
void deferred_settle(Deferred *deferred);

#endif
