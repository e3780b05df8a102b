// Values along one axis as lines, with a legend if there are several.
#include "base/numbers.h"
#include "formats/lettering.h"
#include "formats/traces.h"

// Lines beyond those that have an ink of their own are grey.
enum { INK_NOT_FINITE = INK_BLACK + 1, INK_GREY, FIRST_LINE_INK };
enum { COLOURED_LINES = INK_COUNT - FIRST_LINE_INK };

enum { PANEL_WIDTH = 640, PANEL_HEIGHT = 400, RIGHT_MARGIN = 32, GAP_MARK_HEIGHT = 6 };
enum { LEGEND_GAP = 18, LEGEND_ROW = 22, SAMPLE_LENGTH = 22, SAMPLE_GAP = 8, WIDEST_NAME = 160 };

// Up to this many points are each marked with a dot.
enum { FEW_POINTS = 40 };

static const double LINE_WIDTH = 2, DOT_WIDTH = 5.5;

// Far enough outside the panel, in its heights, that a line towards there looks upright.
static const double FAR_AWAY = 1e4;

static int ink_of(int line) {
    return line < COLOURED_LINES ? FIRST_LINE_INK + line : INK_GREY;
}

static int legend_rows(const Traces *traces) {
    return traces->count == 1 ? 0 : (int)smaller(traces->count, COLOURED_LINES + 1);
}

static const char *legend_text(const Plot *plot, const Traces *traces, int row) {
    if (row == COLOURED_LINES && traces->count > row + 1)
        return arena_format(plot->arena, "%d others", traces->count - row);
    return lettering_fitted(plot->arena, traces->lines[row].name, WIDEST_NAME);
}

static Canvas *create_canvas(const Plot *plot, const Traces *traces) {
    int64_t margin = RIGHT_MARGIN;
    for (int row = 0; row < legend_rows(traces); row++)
        margin = larger(margin, 2 * LEGEND_GAP + SAMPLE_LENGTH + SAMPLE_GAP +
                                    lettering_width(legend_text(plot, traces, row)));
    Canvas *canvas = canvas_create(plot->arena, PLOT_LEFT + PANEL_WIDTH + (int)margin,
                                   PLOT_TOP + PANEL_HEIGHT + PLOT_BOTTOM);
    canvas_set_ink(canvas, INK_NOT_FINITE, PLOT_NOT_FINITE);
    canvas_set_ink(canvas, INK_GREY, (Colour){170, 170, 170});
    for (int line = 0; line < COLOURED_LINES; line++)
        canvas_set_ink(canvas, ink_of(line), colour_of_line(line));
    return canvas;
}

static void draw_legend(const Plot *plot, const Traces *traces) {
    int left = plot->panel.left + plot->panel.width + LEGEND_GAP;
    for (int row = 0; row < legend_rows(traces); row++) {
        int y = plot->panel.top + LEGEND_ROW * row + LEGEND_ROW / 2;
        canvas_stroke(plot->canvas, (Pen){ink_of(row), LINE_WIDTH + 1}, (CanvasPoint){left, y},
                      (CanvasPoint){left + SAMPLE_LENGTH, y});
        lettering_draw(plot->canvas, (Anchor){.x = left + SAMPLE_LENGTH + SAMPLE_GAP, .y = y},
                       legend_text(plot, traces, row));
    }
}

// A line at either extreme would be half hidden by the frame.
static Scale with_margins(Scale scale) {
    Wide margin = (scale.to - scale.from) / 25;
    return scale_between(scale.from - margin, scale.to + margin);
}

static CanvasPoint point_at(Rectangle panel, Scale scale, double across, double level) {
    double up = fmin(fmax(scale_share(scale, level), -FAR_AWAY), FAR_AWAY);
    return (CanvasPoint){panel.left - 0.5 + across * panel.width,
                         panel.top - 0.5 + (1 - up) * panel.height};
}

static void draw_line(const Plot *plot, const Traces *traces, int line, Scale scale) {
    const TraceColumn *columns = traces->lines[line].columns;
    Rectangle panel = plot->panel;
    Pen pen = {ink_of(line), LINE_WIDTH};
    Pen for_points = {pen.ink, traces->columns <= FEW_POINTS ? DOT_WIDTH : LINE_WIDTH};
    for (int i = 0; i < traces->columns; i++) {
        double across = (i + 0.5) / traces->columns;
        if (!isnan(columns[i].low))
            canvas_stroke(plot->canvas, for_points, point_at(panel, scale, across, columns[i].low),
                          point_at(panel, scale, across, columns[i].high));
        if (i > 0 && !isnan(columns[i - 1].last) && !isnan(columns[i].first))
            canvas_stroke(plot->canvas, pen,
                          point_at(panel, scale, (i - 0.5) / traces->columns, columns[i - 1].last),
                          point_at(panel, scale, across, columns[i].first));
    }
}

// The first line is drawn last, to lie on top.
static void draw_lines(const Plot *plot, const Traces *traces, Scale scale) {
    Rectangle whole = plot->canvas->clip;
    plot->canvas->clip = plot->panel;
    for (int line = traces->count - 1; line >= 0; line--)
        draw_line(plot, traces, line, scale);
    plot->canvas->clip = whole;
    canvas_surround(plot->canvas, plot->panel);
}

// A gap may be narrower than the line, so each is also marked along the foot of the panel.
static void mark_gaps(const Plot *plot, const Traces *traces) {
    const int entry = INK_NOT_FINITE * TINTS + TINTS - 1;
    Rectangle panel = plot->panel;
    bool has_gaps = false;
    for (int line = 0; line < traces->count; line++) {
        for (int i = 0; i < traces->columns; i++) {
            if (!traces->lines[line].columns[i].has_gap)
                continue;
            Rectangle mark = {panel.left + i * panel.width / traces->columns,
                              panel.top + panel.height - GAP_MARK_HEIGHT,
                              (int)divide_up(panel.width, traces->columns), GAP_MARK_HEIGHT};
            canvas_fill(plot->canvas, mark, entry);
            has_gaps = true;
        }
    }
    if (has_gaps)
        plot_draw_not_finite_key(plot, entry);
}

void plot_lines(Plot *plot) {
    const GeometryAxis *axis = &plot->subject->geometry->axes[0];
    plot->panel = (Rectangle){PLOT_LEFT, PLOT_TOP, PANEL_WIDTH, PANEL_HEIGHT};
    Traces traces = traces_read(plot);
    plot->canvas = create_canvas(plot, &traces);

    Scale scale = plot_value_scale(plot, traces.extremes);
    if (!plot->options->has_range)
        scale = with_margins(scale);
    const char *quantity = plot_quantity(plot, false);
    plot_draw_scale(plot, plot->panel, EDGE_BOTTOM, plot_axis_scale(axis), axis->name, true);
    plot_draw_scale(plot, plot->panel, EDGE_LEFT, scale, quantity, true);
    draw_lines(plot, &traces, scale);
    mark_gaps(plot, &traces);
    draw_legend(plot, &traces);
    plot_draw_title(plot, quantity, "");
}
