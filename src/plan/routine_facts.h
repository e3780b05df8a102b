// What holds of a routine under any plan: its least traffic, and whether its bits are promised.
#ifndef SJ_PLAN_ROUTINE_FACTS_H
#define SJ_PLAN_ROUTINE_FACTS_H

#include "ir/program.h"

typedef struct {
    double cells; // of the largest field that is written
    double bytes; // each field counted once if it is read and once if it is written
} StepTraffic;

// The routine may be NULL, here and below.
StepTraffic routine_traffic(Program *program, const Routine *routine);

// Whether the language promises the same bits for the fields and scalars on every back end.
bool program_promises_bits(Program *program);
bool routine_promises_bits(Program *program, const Routine *routine);

#endif
