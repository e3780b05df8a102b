// An array of one axis as lines, each thinned to a bounded number of columns without losing a peak.
#ifndef SJ_FORMATS_TRACES_H
#define SJ_FORMATS_TRACES_H

#include "formats/plot.h"

// The levels of the points that fall in one column. `first` and `last` are NaN if that point is not
// finite, and all four are if none is.
typedef struct {
    double first, last, low, high;
    bool is_started, has_gap;
} TraceColumn;

typedef struct {
    const char *name;
    TraceColumn *columns;
} Trace;

// A line for each component, or one for each of its parts if it is complex and not spectral.
typedef struct {
    int count, columns;
    Trace *lines;
    Extremes extremes;
} Traces;

// Has a column for each point, or for each pixel across the panel if there are more points.
Traces traces_read(const Plot *plot);

#endif
