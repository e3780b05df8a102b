// The summary of repeated measurements.
#ifndef BENCH_QUARTILES_H
#define BENCH_QUARTILES_H

typedef struct {
    double lower, median, upper;
} Quartiles;

// `count` is from 1 to MOST_ROUNDS.
Quartiles quartiles_of(const double *values, int count);

// Prints a column, as "median (lower .. upper)".
enum { QUARTILES_WIDTH = 25 };
void quartiles_print(Quartiles quartiles);

#endif
