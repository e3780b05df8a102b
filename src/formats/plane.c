#include "formats/plane.h"

#include "base/numbers.h"

typedef struct {
    const Plot *plot;
    Plane *plane;
    ElementBox box;
    double *elements; // of one component in the box
    Wide *values;     // what each point of the box shows
    int *cells_up;    // for each of the box's points along the upright axis
} Reader;

Plane plane_choose(const Plot *plot) {
    const Subject *subject = plot->subject;
    int held = subject->geometry->axis_count == 3 ? plot->options->slice_axis : 2;
    return (Plane){.axes = {held == 0 ? 1 : 0, held == 2 ? 1 : 2},
                   .is_magnitude = geometry_components(subject->geometry, subject->array) > 1 ||
                                   element_is_complex(subject->array->type),
                   .extremes = NO_EXTREMES};
}

static const GeometryAxis *axis_of(const Reader *reader, int side) {
    return &reader->plot->subject->geometry->axes[reader->plane->axes[side]];
}

static int cell_of(const Reader *reader, int side, int64_t index_in_box) {
    const GeometryAxis *axis = axis_of(reader, side);
    int64_t index = reader->box.first[reader->plane->axes[side]] + index_in_box;
    return (int)(plot_position(axis, index) * reader->plane->cells[side] / axis->points);
}

static int64_t points_in_cell(const Reader *reader, int side, int cell) {
    int64_t points = axis_of(reader, side)->points;
    int cells = reader->plane->cells[side];
    return divide_up((cell + 1) * points, cells) - divide_up(cell * points, cells);
}

static void read_magnitudes(Reader *reader, int64_t count) {
    const Subject *subject = reader->plot->subject;
    int parts = element_parts(subject->array->type);
    for (int64_t i = 0; i < count; i++)
        reader->values[i] = 0;
    for (int which = 0; which < geometry_components(subject->geometry, subject->array); which++) {
        plot_read(reader->plot, which, &reader->box, reader->elements);
        for (int64_t i = 0; i < count * parts; i++)
            reader->values[i / parts] += (Wide)reader->elements[i] * reader->elements[i];
    }
    for (int64_t i = 0; i < count; i++)
        reader->values[i] = sqrtl(reader->values[i]);
}

static void read_box(Reader *reader) {
    int64_t count = element_box_count(&reader->box, reader->plot->subject->geometry->axis_count);
    if (reader->plane->is_magnitude) {
        read_magnitudes(reader, count);
        return;
    }
    plot_read(reader->plot, 0, &reader->box, reader->elements);
    for (int64_t i = 0; i < count; i++)
        reader->values[i] = reader->elements[i];
}

static void add_box(Reader *reader) {
    Plane *plane = reader->plane;
    int64_t height = reader->box.count[plane->axes[PLANE_UP]];
    for (int64_t j = 0; j < height; j++)
        reader->cells_up[j] = cell_of(reader, PLANE_UP, j);
    for (int64_t i = 0; i < reader->box.count[plane->axes[PLANE_ACROSS]]; i++) {
        Wide *sums = plane->means + cell_of(reader, PLANE_ACROSS, i) * plane->cells[PLANE_UP];
        for (int64_t j = 0; j < height; j++) {
            Wide value = reader->values[i * height + j];
            sums[reader->cells_up[j]] += value;
            if (isfinite(value))
                extremes_add(&plane->extremes, value);
        }
    }
}

static void set_span(Reader *reader, int side, int64_t first, int64_t most) {
    int axis = reader->plane->axes[side];
    reader->box.first[axis] = first;
    reader->box.count[axis] = smaller(most, axis_of(reader, side)->points - first);
}

static void add_all_boxes(Reader *reader) {
    int64_t height = smaller(axis_of(reader, PLANE_UP)->points, ARRAY_PART_ELEMENTS);
    int64_t width = ARRAY_PART_ELEMENTS / height;
    for (int64_t i = 0; i < axis_of(reader, PLANE_ACROSS)->points; i += width) {
        for (int64_t j = 0; j < axis_of(reader, PLANE_UP)->points; j += height) {
            set_span(reader, PLANE_ACROSS, i, width);
            set_span(reader, PLANE_UP, j, height);
            read_box(reader);
            add_box(reader);
        }
    }
}

static void divide_sums(const Reader *reader) {
    Plane *plane = reader->plane;
    for (int i = 0; i < plane->cells[PLANE_ACROSS]; i++)
        for (int j = 0; j < plane->cells[PLANE_UP]; j++)
            plane->means[i * plane->cells[PLANE_UP] + j] /=
                points_in_cell(reader, PLANE_ACROSS, i) * points_in_cell(reader, PLANE_UP, j);
}

void plane_read(Plane *plane, const Plot *plot) {
    Reader reader = {plot, plane,
                     .elements = ARENA_ARRAY(plot->arena, double, ARRAY_PART_ELEMENTS *PART_COUNT),
                     .values = ARENA_ARRAY(plot->arena, Wide, ARRAY_PART_ELEMENTS),
                     .cells_up = ARENA_ARRAY(plot->arena, int, ARRAY_PART_ELEMENTS)};
    if (plot->subject->geometry->axis_count == 3) {
        reader.box.first[plot->options->slice_axis] = plot->options->slice_index;
        reader.box.count[plot->options->slice_axis] = 1;
    }
    int width = (int)smaller(axis_of(&reader, PLANE_ACROSS)->points, plot->panel.width);
    int height = (int)smaller(axis_of(&reader, PLANE_UP)->points, plot->panel.height);
    plane->cells[PLANE_ACROSS] = width;
    plane->cells[PLANE_UP] = height;
    plane->means = ARENA_ARRAY(plot->arena, Wide, (size_t)width * (size_t)height);
    add_all_boxes(&reader);
    divide_sums(&reader);
}
