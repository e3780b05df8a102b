// A picture in memory, with a byte for each pixel that chooses from a palette.
#ifndef SJ_FORMATS_CANVAS_H
#define SJ_FORMATS_CANVAS_H

#include "base/arena.h"
#include "formats/colours.h"

// Ink number i has the TINTS entries of the palette from i * TINTS on, which run from white to its
// full colour and smooth the edges of strokes. Entries that no ink uses are the caller's.
enum { PALETTE_SIZE = 256, TINTS = 16, INK_COUNT = PALETTE_SIZE / TINTS, INK_BLACK = 0 };
enum { PIXEL_WHITE = 0, PIXEL_FAINT = 2, PIXEL_BLACK = TINTS - 1 };

typedef struct {
    int left, top, width, height;
} Rectangle;

// The centres of pixels are at whole numbers, and y runs down.
typedef struct {
    double x, y;
} CanvasPoint;

typedef struct {
    int ink;
    double width;
} Pen;

typedef struct {
    int width, height;
    uint8_t *pixels; // row by row from the top
    Colour palette[PALETTE_SIZE];
    Rectangle clip; // nothing is drawn outside it
} Canvas;

// A white canvas with black ink. Its sizes are rounded up to even ones, as video encoders need.
Canvas *canvas_create(Arena *arena, int width, int height);

void canvas_set_ink(Canvas *canvas, int ink, Colour colour);
void canvas_fill(Canvas *canvas, Rectangle area, int entry);

// A black line on the pixels just outside the area.
void canvas_surround(Canvas *canvas, Rectangle area);

// A straight stroke with round ends, over white or other inks.
void canvas_stroke(Canvas *canvas, Pen pen, CanvasPoint from, CanvasPoint to);

#endif
