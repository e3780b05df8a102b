#include "cli/picture_flags.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/format.h"

enum { SLICED_AXES = 3 };

static bool read_number(const char *text, char ending, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == ending && isfinite(*value);
}

static bool read_range(const char *text, PictureOptions *options) {
    return read_number(text, ',', &options->low) &&
           read_number(strchr(text, ',') + 1, '\0', &options->high) && options->low < options->high;
}

// An empty name stands for any.
static bool has_picture(const Arguments *arguments, const char *name) {
    for (int i = 0; i < arguments->saves.count; i++) {
        NamedValue save = arguments->saves.items[i];
        if (format_of_name(save.value) == FORMAT_PNG && (!*name || strcmp(save.name, name) == 0))
            return true;
    }
    return false;
}

ExitStatus picture_flags_check(const Arguments *arguments) {
    for (int i = 0; i < arguments->ranges.count; i++) {
        NamedValue range = arguments->ranges.items[i];
        if (!read_range(range.value, &(PictureOptions){0}))
            return say_error(STATUS_USAGE,
                             "--range takes a number and a larger one, such as 0,1 or T=-2.5,2.5, "
                             "not '%s'",
                             range.value);
        if (!has_picture(arguments, range.name))
            return say_error(STATUS_USAGE, "--range is for a picture; add --save %s=FILE.png",
                             *range.name ? range.name : "NAME");
    }
    if (!arguments->slice.name)
        return STATUS_OK;
    if (!read_number(arguments->slice.value, '\0', &(double){0}))
        return say_error(
            STATUS_USAGE,
            "--slice takes a position or an index, such as z=0.5 or iz=16, not '%s=%s'",
            arguments->slice.name, arguments->slice.value);
    if (!has_picture(arguments, ""))
        return say_error(STATUS_USAGE, "--slice is for a picture; add --save NAME=FILE.png");
    return STATUS_OK;
}

// One for the array comes before one for all pictures, and otherwise the last counts.
static void apply_ranges(const NamedValues *ranges, const char *name, PictureOptions *options) {
    for (int i = 0; i < ranges->count; i++)
        if (!*ranges->items[i].name)
            options->has_range = read_range(ranges->items[i].value, options);
    for (int i = 0; i < ranges->count; i++)
        if (strcmp(ranges->items[i].name, name) == 0)
            options->has_range = read_range(ranges->items[i].value, options);
}

static ExitStatus slice_at_index(const GeometryAxis *axis, double index, PictureOptions *options) {
    if (index < 0 || index >= (double)axis->points || index != floor(index))
        return say_error(STATUS_USAGE, "--slice i%s takes a whole number from 0 to %" PRId64,
                         axis->name, axis->points - 1);
    options->slice_index = (int64_t)index;
    return STATUS_OK;
}

// The end of an axis may lie up to a spacing beyond its last point.
static ExitStatus slice_at_position(const GeometryAxis *axis, double position,
                                    PictureOptions *options) {
    double nearest = INFINITY;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int64_t i = 0; i < axis->points; i++) {
        double coordinate = geometry_coordinate(axis, i);
        lowest = fmin(lowest, coordinate);
        highest = fmax(highest, coordinate);
        if (fabs(coordinate - position) < nearest) {
            nearest = fabs(coordinate - position);
            options->slice_index = i;
        }
    }
    if (nearest <= 1.000001 * axis->spacing)
        return STATUS_OK;
    return say_error(STATUS_USAGE,
                     "--slice %s=%g is outside the points, which lie from %g to %g; for an index, "
                     "write i%s=%g",
                     axis->name, position, lowest, highest, axis->name, position);
}

static ExitStatus apply_slice(NamedValue slice, const char *name, const Geometry *geometry,
                              PictureOptions *options) {
    double value = strtod(slice.value, NULL);
    const GeometryAxis *axes = geometry->axes;
    for (options->slice_axis = 0; options->slice_axis < SLICED_AXES; options->slice_axis++)
        if (strcmp(slice.name, axes[options->slice_axis].name) == 0)
            return slice_at_position(&axes[options->slice_axis], value, options);
    for (options->slice_axis = 0; options->slice_axis < SLICED_AXES; options->slice_axis++)
        if (slice.name[0] == 'i' && strcmp(slice.name + 1, axes[options->slice_axis].name) == 0)
            return slice_at_index(&axes[options->slice_axis], value, options);
    return say_error(STATUS_USAGE, "--slice names '%s', but the axes of '%s' are %s, %s and %s",
                     slice.name, name, axes[0].name, axes[1].name, axes[2].name);
}

ExitStatus picture_flags_apply(const Arguments *arguments, const char *name,
                               const Geometry *geometry, PictureOptions *options) {
    apply_ranges(&arguments->ranges, name, options);
    if (geometry->axis_count != SLICED_AXES)
        return STATUS_OK;
    if (arguments->slice.name)
        return apply_slice(arguments->slice, name, geometry, options);
    options->slice_axis = SLICED_AXES - 1;
    options->slice_index = geometry->is_spectrum ? 0 : geometry->axes[SLICED_AXES - 1].points / 2;
    return STATUS_OK;
}
