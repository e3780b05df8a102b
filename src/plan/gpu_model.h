// What the two halves of the GPU model share: gpu_form.c decides what a thread does, and
// gpu_blocks.c how threads are grouped.
#ifndef SJ_PLAN_GPU_MODEL_H
#define SJ_PLAN_GPU_MODEL_H

#include "plan/cost.h"
#include "plan/taps.h"

enum {
    GPU_BLOCK = 256,
    GPU_SECTOR_BYTES = 32,
    GPU_RUN_BYTES = 256, // neighbouring threads should cover this much memory in one piece
    GPU_FULL = 1 << 17   // threads that keep a large card's memory busy
};

typedef struct {
    const Kernel *kernel;
    ScheduleView schedule;
    GpuForm *form;
    KernelCost cost;
    TapList taps;
    int64_t spans[MAX_AXES]; // from taps_span
    int64_t queued;          // from taps_queued, along the outer axis
    int element_bytes;       // of the widest array along the row
    int loaded_bytes;        // at a point, each array counted once
} GpuModel;

// The form has its kind and its points. This gives it cells, a map and a block.
void choose_gpu_blocks(const GpuModel *model);

// The form has its threads and blocks. This gives it launch bounds, and a grid within every card's
// limits.
void choose_gpu_grid(const Kernel *kernel);

#endif
