// Makes allocations fail under the command. It must either do all its work, or blame memory and
// leave only files that are whole.
#ifndef SJ_TESTS_STARVED_COMMAND_H
#define SJ_TESTS_STARVED_COMMAND_H

#include "fault_sweep.h"

typedef struct {
    const char *name;
    const char *line; // writes only into out/, which with no fault becomes the folder `name`
    bool prints_times;
    const char *old_log; // what out/log.csv holds before, if it is there
} CommandUse;

typedef enum { STARVE_ALONE, STARVE_FIRST_RANK, STARVE_SECOND_RANK } Starved;

// `sweep` gives only the choice of faults. A job has two ranks.
void sweep_command(const CommandUse *use, Starved starved, FaultSweep sweep);

#endif
