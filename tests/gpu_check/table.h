// The table that gpu-check ends with.
#ifndef GPU_CHECK_TABLE_H
#define GPU_CHECK_TABLE_H

#include "checklist.h"

int count_failures(const Checklist *checklist);
void print_table(const Checklist *checklist, double seconds);

#endif
