// Fibers: stacks that one host thread switches between.
#ifndef GPU_DOUBLE_FIBER_H
#define GPU_DOUBLE_FIBER_H

#include <stdbool.h>

enum { FIBER_STACK_BYTES = 512 << 10 };

typedef struct {
    void *registers[5];
    char *stack;
    // Clear it to make the fiber start afresh.
    bool is_started;
} Fiber;

// Suspends `from`, which is running, and resumes `to`, or starts it in `body`, which never returns.
// A Fiber begins as all zeros. One that is only ever `from` at first is the host's own stack.
void fiber_switch(Fiber *from, Fiber *to, void (*body)(void));

#endif
