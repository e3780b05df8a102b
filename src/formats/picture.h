// Arrays as PNG pictures. An error gives the cause, but not the file's name.
#ifndef SJ_FORMATS_PICTURE_H
#define SJ_FORMATS_PICTURE_H

#include <stdio.h>

#include "formats/intake.h"
#include "formats/subject.h"

typedef struct {
    bool has_range; // otherwise each picture spans its own values
    double low, high;
    int slice_axis; // of three, the one that is held at `slice_index`; counted as in the geometry
    int64_t slice_index;
    bool shows_time;
} PictureOptions;

// Fails if this build has no libpng, and names the package.
bool picture_check_support(Error *error);

// Fails if the array has too many axes to be drawn.
bool picture_check(const ArrayInfo *array, const Geometry *geometry, Error *error);

// A line plot for one axis, and a colour map for two or for a slice of three. The array has passed
// picture_check.
bool picture_write(const Subject *subject, const PictureOptions *options, FILE *file, Error *error);

// Takes a pixel for each point, with the first axis to the right and the second up. The file is
// regular, and at its start.
bool picture_read(FILE *file, const Intake *intake, Error *error);

#endif
