// What an array's dimensions stand for, and where its points lie.
#ifndef SJ_IO_GEOMETRY_H
#define SJ_IO_GEOMETRY_H

#include "io/array.h"

// Point i is at origin + i * spacing. In a spectrum, see geometry_coordinate.
typedef struct {
    const char *name;
    int number; // among the spec's axes
    int64_t points;
    double origin, spacing;
    int64_t negative_from; // a spectrum's first index that stands for a mode below 0; else `points`
    int extra_points;      // of a staggered field, beyond the axis's size: -1, 0 or 1
} GeometryAxis;

// The array's dimensions are its components, if it has any, and then these axes. A const table has
// the axes i, j, k and l, which count from 0.
typedef struct {
    bool has_components;
    const char *const *component_names; // such as "u[0]" or "NO2"; else just the array's name
    bool is_spectrum;                   // the axes are named kx and so on, and hold wavenumbers
    int axis_count;
    GeometryAxis axes[SJ_MAX_RANK];
} Geometry;

static inline double geometry_coordinate(const GeometryAxis *axis, int64_t index) {
    int64_t count = index < axis->negative_from ? index : index - axis->points;
    return axis->origin + (double)count * axis->spacing;
}

static inline int geometry_components(const Geometry *geometry, const ArrayInfo *array) {
    return geometry->has_components ? (int)array->shape[0] : 1;
}

#endif
