// What the suites of the GPU back ends share. They run on the double of tests/gpu_double, which
// reads its variables when the product first starts it.
#ifndef SJ_TESTS_GPU_SUPPORT_H
#define SJ_TESTS_GPU_SUPPORT_H

#include "api_support.h"
#include "gpu_double/rig/rig.h"

// Makes this process and the commands that it starts find the double, and returns the name of that
// vendor's back end.
const char *use_double(Vendor vendor);

// The same, and then starts the driver with device 0 current, as a host would have.
const char *start_host(Vendor vendor);

// The test has the vendor as its loop index.
void add_on_each_vendor(TCase *tests, const TTest *test);

// These use the default stream, and wait for it.
void *device_copy_of(const void *data, size_t bytes);
void copy_to_device(void *device, const void *data, size_t bytes);
void copy_to_host(void *data, const void *device, size_t bytes);

// The lines of the double's log, since it was last cleared, that start with `words`.
int count_logged(const char *words);
void clear_log(void);

// Runs the spec on both, and compares each field and each output that is a number. The tolerance is
// relative to the largest value of each, and 0 asks for the same bits.
void assert_agrees_with_cpu(const char *backend, const char *schedule, const char *spec, int steps,
                            double tolerance);

#endif
