// How a plot reads its values, and the scales on which it shows them.
#include "formats/plot.h"

// In a spectrum, whatever is smaller than the largest mode by more is rounding error.
enum { MOST_DECADES = 16, LEVEL_OF_ZERO = -1000 };

void plot_read(const Plot *plot, int component, const ElementBox *box, double *values) {
    const Subject *subject = plot->subject;
    int first_axis = subject->geometry->has_components;
    ElementBox whole = {.first = {component}, .count = {1}};
    for (int i = 0; i < subject->geometry->axis_count; i++) {
        whole.first[first_axis + i] = box->first[i];
        whole.count[first_axis + i] = box->count[i];
    }
    Error error = {""};
    if (!subject->source.read(subject->source.context, &whole, values, &error))
        arena_fail(plot->arena, "%s", error.message);
}

Scale plot_axis_scale(const GeometryAxis *axis) {
    Wide first = geometry_coordinate(axis, axis->negative_from % axis->points);
    Wide spacing = axis->spacing;
    Scale scale = scale_between(first - spacing / 2, first + (axis->points - 0.5L) * spacing);
    scale.counts = spacing == 1 && first == floorl(first);
    return scale;
}

Wide plot_level(const Plot *plot, Wide value) {
    if (!plot->subject->geometry->is_spectrum)
        return value;
    return value > 0 ? log10l(value) : LEVEL_OF_ZERO;
}

Scale plot_value_scale(const Plot *plot, Extremes values) {
    bool is_spectrum = plot->subject->geometry->is_spectrum;
    if (plot->options->has_range)
        return scale_between(plot->options->low, plot->options->high);
    if (values.low > values.high || (is_spectrum && values.high == 0))
        return scale_between(is_spectrum ? -MOST_DECADES : 0, is_spectrum ? 0 : 1);
    Wide low = plot_level(plot, values.low);
    Wide high = plot_level(plot, values.high);
    return scale_between(is_spectrum ? fmaxl(low, high - MOST_DECADES) : low, high);
}

const char *plot_quantity(const Plot *plot, bool is_magnitude) {
    const char *name = plot->subject->array->name;
    if (plot->subject->geometry->is_spectrum)
        return arena_format(plot->arena, "log10 |%s|", name);
    return is_magnitude ? arena_format(plot->arena, "|%s|", name) : name;
}
