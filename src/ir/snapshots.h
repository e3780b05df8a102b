// Removes the snapshots that turn out not to be needed.
#ifndef SJ_IR_SNAPSHOTS_H
#define SJ_IR_SNAPSHOTS_H

#include "ir/program.h"

// The front end copies whatever a let reads. Where the original is not assigned before the copy's
// last use, this reads the original instead, and drops the copy.
void drop_needless_snapshots(Program *program);

#endif
