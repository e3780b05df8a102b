// The title of a plot, and its scales with their ticks and names.
#include "base/numbers.h"
#include "formats/lettering.h"
#include "formats/plot.h"

enum { MARGIN = 12, TITLE_MIDDLE = 20, TITLE_GAP = 16, LEAST_NAME = 60, SWATCH = 11 };
enum { TICK_LENGTH = 5, LABEL_GAP = 9, LABEL_BELOW = 15, NAME_BELOW = 36, NAME_BESIDE = 68 };

// The fewest pixels from one tick to the next.
enum { TICK_ROOM_ACROSS = 70, TICK_ROOM_UP = 40 };

const Colour PLOT_NOT_FINITE = {230, 30, 50};

void plot_draw_title(const Plot *plot, const char *quantity, const char *rest) {
    const char *time =
        plot->options->shows_time ? arena_format(plot->arena, ", t = %.6g", plot->subject->t) : "";
    const char *when =
        arena_format(plot->arena, "step %lld%s%s", (long long)plot->subject->step, time, rest);
    int room = plot->canvas->width - plot->panel.left - TITLE_GAP - MARGIN;
    int for_name = (int)larger(room - lettering_width(when), LEAST_NAME);
    const char *name = lettering_fitted(plot->arena, quantity, for_name);
    Anchor anchor = {.x = plot->panel.left, .y = TITLE_MIDDLE, .is_bold = true};
    lettering_draw(plot->canvas, anchor, name);
    anchor.x += lettering_width(name) + TITLE_GAP;
    anchor.is_bold = false;
    lettering_draw(plot->canvas, anchor,
                   lettering_fitted(plot->arena, when, room - lettering_width(name)));
}

static int pixel_at(double share, int pixels) {
    return (int)clamp((int64_t)floor(share * pixels), 0, pixels - 1);
}

static void draw_tick_below(Canvas *canvas, Rectangle area, Tick tick, bool with_grid) {
    int x = area.left + pixel_at(tick.share, area.width);
    int bottom = area.top + area.height;
    if (with_grid)
        canvas_fill(canvas, (Rectangle){x, area.top, 1, area.height}, PIXEL_FAINT);
    canvas_fill(canvas, (Rectangle){x, bottom, 1, TICK_LENGTH}, PIXEL_BLACK);
    lettering_draw(canvas, (Anchor){x, bottom + LABEL_BELOW, .alignment = ALIGN_MIDDLE},
                   tick.label);
}

static void draw_tick_beside(Canvas *canvas, Rectangle area, Edge edge, Tick tick, bool with_grid) {
    int y = area.top + area.height - 1 - pixel_at(tick.share, area.height);
    int right = area.left + area.width;
    if (with_grid)
        canvas_fill(canvas, (Rectangle){area.left, y, area.width, 1}, PIXEL_FAINT);
    int start = edge == EDGE_LEFT ? area.left - TICK_LENGTH : right;
    canvas_fill(canvas, (Rectangle){start, y, TICK_LENGTH, 1}, PIXEL_BLACK);
    Anchor to_left = {area.left - LABEL_GAP - 1, y, .alignment = ALIGN_END};
    Anchor to_right = {right + LABEL_GAP, y, .alignment = ALIGN_START};
    lettering_draw(canvas, edge == EDGE_LEFT ? to_left : to_right, tick.label);
}

static Anchor place_of_name(Rectangle area, Edge edge) {
    if (edge == EDGE_BOTTOM)
        return (Anchor){area.left + area.width / 2, area.top + area.height + NAME_BELOW,
                        .alignment = ALIGN_MIDDLE};
    int x = edge == EDGE_LEFT ? area.left - NAME_BESIDE : area.left + area.width + NAME_BESIDE;
    return (Anchor){x, area.top + area.height / 2, ALIGN_MIDDLE, .runs_up = true};
}

// A name that is too long gives way, since the labels mean nothing without their offset and unit.
static void draw_name(const Plot *plot, Anchor anchor, const Ticks *ticks, const char *name) {
    int room = 2 * (anchor.runs_up ? anchor.y : anchor.x) - MARGIN;
    room -= lettering_width(ticks->before) + lettering_width(ticks->after);
    const char *fitted = lettering_fitted(plot->arena, name, (int)larger(room, LEAST_NAME / 2));
    lettering_draw(plot->canvas, anchor,
                   arena_format(plot->arena, "%s%s%s", ticks->before, fitted, ticks->after));
}

void plot_draw_scale(const Plot *plot, Rectangle area, Edge edge, Scale scale, const char *name,
                     bool with_grid) {
    int intervals =
        edge == EDGE_BOTTOM ? area.width / TICK_ROOM_ACROSS : area.height / TICK_ROOM_UP;
    Ticks ticks = scale_ticks(plot->arena, scale, intervals);
    for (int i = 0; i < ticks.marks.count; i++) {
        if (edge == EDGE_BOTTOM)
            draw_tick_below(plot->canvas, area, ticks.marks.items[i], with_grid);
        else
            draw_tick_beside(plot->canvas, area, edge, ticks.marks.items[i], with_grid);
    }
    draw_name(plot, place_of_name(area, edge), &ticks, name);
}

void plot_draw_not_finite_key(const Plot *plot, int entry) {
    static const char KEY[] = "not finite";
    Canvas *canvas = plot->canvas;
    Anchor anchor = {.x = canvas->width - MARGIN - lettering_width(KEY),
                     .y = canvas->height - PLOT_BOTTOM + NAME_BELOW};
    Rectangle swatch = {anchor.x - LABEL_GAP - SWATCH, anchor.y - SWATCH / 2, SWATCH, SWATCH};
    canvas_fill(canvas, swatch, entry);
    lettering_draw(canvas, anchor, KEY);
}
