// Running the threads of one block.
#ifndef GPU_DOUBLE_BLOCK_H
#define GPU_DOUBLE_BLOCK_H

#include <stdint.h>

#include "kernel.h"

// The running thread's lane in its wave, and the lowest address of its stack.
extern int running_lane;
extern uintptr_t running_stack;

// Which of `count` things has this turn. It starts in the middle, so that the first thing neither
// leads nor trails: code that needs either is wrong.
static inline uint64_t scrambled(uint64_t turn, uint64_t count, bool backwards) {
    uint64_t index = (backwards ? count - 1 - turn : turn) + count / 2;
    return index < count ? index : index - count;
}

// `run` is borrowed until the launch ends.
void block_prepare(const Run *run);

// Runs the block that gpu_double_position names.
void block_run(bool backwards);

// Called in a kernel's thread: reports it, faults the device and abandons the block.
_Noreturn void thread_fault(const char *format, ...) PRINTF_LIKE(1);

#endif
