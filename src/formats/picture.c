// Chooses the kind of plot for an array, draws it and writes it.
#include "formats/picture.h"

#include "formats/plot.h"
#include "formats/png_file.h"

bool picture_check(const ArrayInfo *array, const Geometry *geometry, Error *error) {
    return geometry->axis_count <= 3 ||
           error_set(error, "a picture shows 1 to 3 axes, and '%s' has %d; save it as .npy",
                     array->name, geometry->axis_count);
}

static void draw(void *context) {
    Plot *plot = context;
    if (plot->subject->geometry->axis_count == 1)
        plot_lines(plot);
    else
        plot_map(plot);
}

bool picture_write(const Subject *subject, const PictureOptions *options, FILE *file,
                   Error *error) {
    Arena arena = {0};
    Plot plot = {.arena = &arena, .subject = subject, .options = options};
    bool is_written =
        arena_try(&arena, error, draw, &plot) && png_file_write(plot.canvas, file, error);
    arena_destroy(&arena);
    return is_written;
}
