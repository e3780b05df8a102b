// The check that a comparison is between programs that compute the same.
#ifndef BENCH_AGREEMENT_H
#define BENCH_AGREEMENT_H

#include "options.h"
#include "workload.h"

// Ends the process unless the hand-written variants agree with the spec, to rounding.
void require_agreement(const Workload *workload, const Options *options);

#endif
