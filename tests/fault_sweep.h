// Repeats a piece of work, and chooses which allocation fails each time. It takes the first at each
// site that no earlier sweep of this test has met, the last too outside arenas, and some that are
// evenly spaced. $STENJIT_TEST_ALLOCATIONS gives the count of those.
#ifndef SJ_TESTS_FAULT_SWEEP_H
#define SJ_TESTS_FAULT_SWEEP_H

#include "allocator.h"

typedef struct {
    // Does the work with that fault, and fails the test if it ends badly.
    void (*attempt)(void *context, Fault fault);
    void *context;
    int spaced;        // the count if the variable is not set
    bool skips_arenas; // leaves their sites to other sweeps
} FaultSweep;

// Whether the variable is set, which also asks for the slow tests.
bool sweep_is_thorough(void);

// `survey` is of the same work with no fault.
void sweep_faults(const FaultSweep *sweep, const Allocations *survey);

#endif
