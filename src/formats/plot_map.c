// A plane of values as colours, with a bar that explains them.
#include "base/numbers.h"
#include "formats/plane.h"

// The palette after the black ink.
enum { ENTRY_NOT_FINITE = TINTS, FIRST_SHADE, SHADE_COUNT = PALETTE_SIZE - FIRST_SHADE };

enum { SQUARE_SIDE = 512, LONG_SIDE = 1024, LONGEST_SIDE = 1200, MOST_ASPECT = 8 };
enum { BAR_GAP = 30, BAR_WIDTH = 16, SHORTEST_BAR = 160, NARROWEST_CANVAS = 520 };

static const GeometryAxis *axis_of(const Plot *plot, const Plane *plane, int side) {
    return &plot->subject->geometry->axes[plane->axes[side]];
}

static Wide length_of(const GeometryAxis *axis) {
    Scale scale = plot_axis_scale(axis);
    return fabsl(scale.to - scale.from);
}

// The shorter side of a cell takes a whole number of pixels, unless the grid is too large for that.
static Rectangle choose_panel(const GeometryAxis *across, const GeometryAxis *up) {
    Wide true_aspect = length_of(across) / length_of(up);
    double aspect = (double)fminl(fmaxl(true_aspect, 1.0L / MOST_ASPECT), MOST_ASPECT);
    double longer = fmin(SQUARE_SIDE * sqrt(fmax(aspect, 1 / aspect)), LONG_SIDE);
    double width = longer * fmin(aspect, 1);
    double height = width / aspect;
    double cell = fmin(width / (double)across->points, height / (double)up->points);
    double zoom = fmax(1, round(cell)) / cell;
    if (zoom * longer > LONGEST_SIDE)
        zoom = cell >= 1 ? floor(cell) / cell : LONG_SIDE / longer;
    return (Rectangle){PLOT_LEFT, PLOT_TOP, (int)lround(zoom * width), (int)lround(zoom * height)};
}

static Rectangle bar_beside(Rectangle panel) {
    return (Rectangle){panel.left + panel.width + BAR_GAP, panel.top, BAR_WIDTH,
                       (int)larger(panel.height, SHORTEST_BAR)};
}

static Canvas *create_canvas(Arena *arena, Rectangle bar) {
    int width = (int)larger(bar.left + bar.width + PLOT_SCALE_WIDTH, NARROWEST_CANVAS);
    Canvas *canvas = canvas_create(arena, width, bar.top + bar.height + PLOT_BOTTOM);
    canvas->palette[ENTRY_NOT_FINITE] = PLOT_NOT_FINITE;
    for (int i = 0; i < SHADE_COUNT; i++)
        canvas->palette[FIRST_SHADE + i] = colour_of_share((double)i / (SHADE_COUNT - 1));
    return canvas;
}

static int shade_of(double share) {
    return FIRST_SHADE + (int)lround(fmin(fmax(share, 0), 1) * (SHADE_COUNT - 1));
}

static Rectangle area_of_cell(Rectangle panel, const Plane *plane, int i, int j) {
    int left = i * panel.width / plane->cells[PLANE_ACROSS];
    int right = (i + 1) * panel.width / plane->cells[PLANE_ACROSS];
    int low = j * panel.height / plane->cells[PLANE_UP];
    int high = (j + 1) * panel.height / plane->cells[PLANE_UP];
    return (Rectangle){panel.left + left, panel.top + panel.height - high, right - left,
                       high - low};
}

static void draw_cells(const Plot *plot, const Plane *plane, Scale scale) {
    bool all_are_finite = true;
    for (int i = 0; i < plane->cells[PLANE_ACROSS]; i++) {
        for (int j = 0; j < plane->cells[PLANE_UP]; j++) {
            Wide mean = plane->means[i * plane->cells[PLANE_UP] + j];
            int entry = isfinite(mean) ? shade_of(scale_share(scale, plot_level(plot, mean)))
                                       : ENTRY_NOT_FINITE;
            canvas_fill(plot->canvas, area_of_cell(plot->panel, plane, i, j), entry);
            all_are_finite &= entry != ENTRY_NOT_FINITE;
        }
    }
    canvas_surround(plot->canvas, plot->panel);
    if (!all_are_finite)
        plot_draw_not_finite_key(plot, ENTRY_NOT_FINITE);
}

static void draw_bar(const Plot *plot, Rectangle bar, Scale scale, const char *quantity) {
    for (int i = 0; i < bar.height; i++) {
        Rectangle row = {bar.left, bar.top + bar.height - 1 - i, bar.width, 1};
        canvas_fill(plot->canvas, row, shade_of((double)i / (bar.height - 1)));
    }
    canvas_surround(plot->canvas, bar);
    plot_draw_scale(plot, bar, EDGE_RIGHT, scale, quantity, false);
}

static const char *describe_slice(const Plot *plot) {
    if (plot->subject->geometry->axis_count < 3)
        return "";
    const GeometryAxis *axis = &plot->subject->geometry->axes[plot->options->slice_axis];
    return arena_format(plot->arena, ", %s = %.6g", axis->name,
                        geometry_coordinate(axis, plot->options->slice_index));
}

// No bar could tell a constant from values close to it.
static const char *describe_constant(const Plot *plot, const Plane *plane) {
    if (plane->extremes.low != plane->extremes.high)
        return "";
    return arena_format(plot->arena, ", constant at %.6Lg", plane->extremes.low);
}

void plot_map(Plot *plot) {
    Plane plane = plane_choose(plot);
    const GeometryAxis *across = axis_of(plot, &plane, PLANE_ACROSS);
    const GeometryAxis *up = axis_of(plot, &plane, PLANE_UP);
    plot->panel = choose_panel(across, up);
    Rectangle bar = bar_beside(plot->panel);
    plot->canvas = create_canvas(plot->arena, bar);
    plane_read(&plane, plot);

    Scale scale = plot_value_scale(plot, plane.extremes);
    const char *quantity = plot_quantity(plot, plane.is_magnitude);
    draw_cells(plot, &plane, scale);
    draw_bar(plot, bar, scale, quantity);
    plot_draw_scale(plot, plot->panel, EDGE_BOTTOM, plot_axis_scale(across), across->name, false);
    plot_draw_scale(plot, plot->panel, EDGE_LEFT, plot_axis_scale(up), up->name, false);
    plot_draw_title(
        plot, quantity,
        arena_format(plot->arena, "%s%s", describe_slice(plot), describe_constant(plot, &plane)));
}
