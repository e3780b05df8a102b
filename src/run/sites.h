// Where on the grid each point of a sparse launch, such as a receiver or a source, has its site.
#ifndef SJ_RUN_SITES_H
#define SJ_RUN_SITES_H

#include "device/device.h"
#include "ir/uniform.h"
#include "plan/time_tiles.h"

typedef struct {
    int64_t places[TILE_RANK];
    int64_t number; // counts through the launch's box along the kernel's site axes
} Site;

typedef struct {
    Site *items; // by their outermost place, and then by number
    int64_t count;
    Access *accesses; // by array, with distances from a point's site
} Sites;

// The sites of a launch of a kernel on part of its box.
int64_t site_count(const Kernel *kernel, const Box *box);

// Fills in sites that have room. It reads the launch's site arrays.
void find_sites(Sites *sites, const Launch *launch, Uniforms *uniforms);

// The first whose outermost place is at least `place`, or the end.
const Site *first_site_from(const Sites *sites, int64_t place);

// Both boxes are as a CPU kernel takes them.
void narrow_to_site(const Kernel *kernel, const int64_t *whole, int64_t number, int64_t *narrowed);

#endif
