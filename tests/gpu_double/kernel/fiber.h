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

// Runs the fiber until it yields. A fiber starts as all zeros, and its `body` never returns.
void fiber_resume(Fiber *fiber, void (*body)(void));
void fiber_yield(Fiber *fiber);

#endif
