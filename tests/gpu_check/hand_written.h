// Runs a workload with the kernels of hand_written.cu, on CUDA. Any error fails the check.
#ifndef GPU_CHECK_HAND_WRITTEN_H
#define GPU_CHECK_HAND_WRITTEN_H

#include "agreement.h"
#include "race.h"
#include "workload.h"

typedef struct HandWritten HandWritten;

// Starts from a copy of the program's fields, which have `size` points along each axis.
HandWritten *hand_written_start(const Checklist *checklist, const Workload *workload, int size,
                                sj_program *program);

// Makes the steps and waits for them.
void hand_written_run(HandWritten *hand, int steps);

// For a workload that finds its change.
double hand_written_change(HandWritten *hand);

Rival hand_written_rival(HandWritten *hand);
Contender hand_written_contender(HandWritten *hand);

#endif
