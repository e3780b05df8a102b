// Medians and quartiles, interpolated between the nearest measurements.
#include "quartiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "options.h"

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, int count, double fraction) {
    double position = fraction * (count - 1);
    int below = (int)position;
    int above = smaller(below + 1, count - 1);
    return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}

Quartiles quartiles_of(const double *values, int count) {
    double sorted[MOST_ROUNDS];
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_values);
    return (Quartiles){quantile(sorted, count, 0.25), quantile(sorted, count, 0.5),
                       quantile(sorted, count, 0.75)};
}

void quartiles_print(Quartiles quartiles) {
    char text[96];
    snprintf(text, sizeof text, "%.2f (%.2f .. %.2f)", quartiles.median, quartiles.lower,
             quartiles.upper);
    printf(" %*s", QUARTILES_WIDTH, text);
}
