#include "formats/canvas.h"

#include <math.h>

#include "base/numbers.h"

Canvas *canvas_create(Arena *arena, int width, int height) {
    Canvas *canvas = ARENA_NEW(arena, Canvas);
    canvas->width = (int)round_up(width, 2);
    canvas->height = (int)round_up(height, 2);
    canvas->pixels = ARENA_ARRAY(arena, uint8_t, canvas->width * canvas->height);
    canvas->clip = (Rectangle){0, 0, canvas->width, canvas->height};
    canvas_set_ink(canvas, INK_BLACK, (Colour){0, 0, 0});
    return canvas;
}

static uint8_t thinned(uint8_t full, int tint) {
    return (uint8_t)(255 - (255 - full) * tint / (TINTS - 1));
}

void canvas_set_ink(Canvas *canvas, int ink, Colour colour) {
    for (int tint = 0; tint < TINTS; tint++)
        canvas->palette[ink * TINTS + tint] = (Colour){
            thinned(colour.red, tint), thinned(colour.green, tint), thinned(colour.blue, tint)};
}

static Rectangle clipped(const Canvas *canvas, Rectangle area) {
    Rectangle clip = canvas->clip;
    int left = (int)larger(area.left, clip.left);
    int top = (int)larger(area.top, clip.top);
    int right = (int)smaller(area.left + area.width, clip.left + clip.width);
    int bottom = (int)smaller(area.top + area.height, clip.top + clip.height);
    return (Rectangle){left, top, right - left, bottom - top};
}

void canvas_fill(Canvas *canvas, Rectangle area, int entry) {
    area = clipped(canvas, area);
    for (int y = area.top; y < area.top + area.height; y++)
        for (int x = area.left; x < area.left + area.width; x++)
            canvas->pixels[y * canvas->width + x] = (uint8_t)entry;
}

void canvas_surround(Canvas *canvas, Rectangle area) {
    Rectangle sides[] = {{area.left - 1, area.top - 1, area.width + 2, 1},
                         {area.left - 1, area.top + area.height, area.width + 2, 1},
                         {area.left - 1, area.top, 1, area.height},
                         {area.left + area.width, area.top, 1, area.height}};
    for (int i = 0; i < COUNT_OF(sides); i++)
        canvas_fill(canvas, sides[i], PIXEL_BLACK);
}

static double distance_to_segment(CanvasPoint point, CanvasPoint from, CanvasPoint to) {
    CanvasPoint along = {to.x - from.x, to.y - from.y};
    CanvasPoint offset = {point.x - from.x, point.y - from.y};
    double square = along.x * along.x + along.y * along.y;
    double share = square > 0 ? (offset.x * along.x + offset.y * along.y) / square : 0;
    share = fmin(fmax(share, 0), 1);
    return hypot(offset.x - share * along.x, offset.y - share * along.y);
}

// The stronger tint wins, so strokes that meet end to end leave no seam.
static void tint_pixel(uint8_t *pixel, int ink, double coverage) {
    int tint = (int)lround(fmin(coverage, 1) * (TINTS - 1));
    if (tint > 0 && tint >= *pixel % TINTS)
        *pixel = (uint8_t)(ink * TINTS + tint);
}

void canvas_stroke(Canvas *canvas, Pen pen, CanvasPoint from, CanvasPoint to) {
    double reach = pen.width / 2 + 0.5;
    Rectangle area = {
        (int)floor(fmin(from.x, to.x) - reach), (int)floor(fmin(from.y, to.y) - reach),
        (int)(fabs(to.x - from.x) + 2 * reach) + 2, (int)(fabs(to.y - from.y) + 2 * reach) + 2};
    area = clipped(canvas, area);
    for (int y = area.top; y < area.top + area.height; y++) {
        for (int x = area.left; x < area.left + area.width; x++) {
            double distance = distance_to_segment((CanvasPoint){x, y}, from, to);
            tint_pixel(&canvas->pixels[y * canvas->width + x], pen.ink, reach - distance);
        }
    }
}
