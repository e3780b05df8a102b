// An array of two axes, or a slice of one of three, averaged down to a bounded number of cells.
#ifndef SJ_FORMATS_PLANE_H
#define SJ_FORMATS_PLANE_H

#include "formats/plot.h"

enum { PLANE_ACROSS, PLANE_UP, PLANE_SIDES };

typedef struct {
    int axes[PLANE_SIDES]; // in the geometry
    bool is_magnitude;     // over the components and the complex parts
    int cells[PLANE_SIDES];
    Wide *means;       // in C order; not finite wherever one of a cell's points is not
    Extremes extremes; // of the points themselves
} Plane;

// Sets the axes and `is_magnitude`, and reads nothing.
Plane plane_choose(const Plot *plot);

// Has a cell for each point, or for each pixel of the panel along an axis with more points.
void plane_read(Plane *plane, const Plot *plot);

#endif
