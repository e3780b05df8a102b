#include "formats/traces.h"

#include "base/numbers.h"

static int lines_per_component(const Subject *subject) {
    return subject->geometry->is_spectrum ? 1 : element_parts(subject->array->type);
}

static const char *name_of_line(const Plot *plot, int line) {
    int parts = lines_per_component(plot->subject);
    const char *name = plot->subject->geometry->component_names[line / parts];
    if (parts == 1)
        return name;
    return arena_format(plot->arena, "%s %s", line % parts == PART_REAL ? "re" : "im", name);
}

static void add_point(const Plot *plot, Traces *traces, TraceColumn *column, Wide value) {
    double level = isfinite(value) ? (double)plot_level(plot, value) : NAN;
    if (!column->is_started)
        *column = (TraceColumn){.first = level, .low = NAN, .high = NAN, .is_started = true};
    column->last = level;
    column->low = fmin(column->low, level);
    column->high = fmax(column->high, level);
    if (isfinite(value))
        extremes_add(&traces->extremes, value);
    else
        column->has_gap = true;
}

static void add_box(const Plot *plot, Traces *traces, Trace *lines, const ElementBox *box,
                    const double *elements) {
    const Geometry *geometry = plot->subject->geometry;
    const GeometryAxis *axis = &geometry->axes[0];
    int parts = element_parts(plot->subject->array->type);
    for (int64_t i = 0; i < box->count[0]; i++) {
        int64_t column = plot_position(axis, box->first[0] + i) * traces->columns / axis->points;
        const double *element = elements + i * parts;
        if (geometry->is_spectrum)
            add_point(plot, traces, &lines->columns[column],
                      hypotl(element[PART_REAL], element[PART_IMAGINARY]));
        else
            for (int part = 0; part < parts; part++)
                add_point(plot, traces, &lines[part].columns[column], element[part]);
    }
}

static void add_span(const Plot *plot, Traces *traces, int component, int64_t first, int64_t end,
                     double *elements) {
    Trace *lines = traces->lines + component * lines_per_component(plot->subject);
    for (; first < end; first += ARRAY_PART_ELEMENTS) {
        ElementBox box = {{first}, {smaller(ARRAY_PART_ELEMENTS, end - first)}};
        plot_read(plot, component, &box, elements);
        add_box(plot, traces, lines, &box, elements);
    }
}

Traces traces_read(const Plot *plot) {
    const Subject *subject = plot->subject;
    const GeometryAxis *axis = &subject->geometry->axes[0];
    int components = geometry_components(subject->geometry, subject->array);
    Traces traces = {.count = components * lines_per_component(subject),
                     .columns = (int)smaller(axis->points, plot->panel.width),
                     .extremes = NO_EXTREMES};
    traces.lines = ARENA_ARRAY(plot->arena, Trace, traces.count);
    for (int i = 0; i < traces.count; i++)
        traces.lines[i] =
            (Trace){name_of_line(plot, i), ARENA_ARRAY(plot->arena, TraceColumn, traces.columns)};
    double *elements =
        arena_allocate(plot->arena, sizeof(double[PART_COUNT]) * ARRAY_PART_ELEMENTS);
    for (int i = 0; i < components; i++) {
        // A column must meet its points from left to right, so negative modes come first.
        add_span(plot, &traces, i, axis->negative_from, axis->points, elements);
        add_span(plot, &traces, i, 0, axis->negative_from, elements);
    }
    return traces;
}
