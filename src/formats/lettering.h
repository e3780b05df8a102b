// Black text on a canvas, from UTF-8.
#ifndef SJ_FORMATS_LETTERING_H
#define SJ_FORMATS_LETTERING_H

#include "formats/canvas.h"

typedef enum { ALIGN_START, ALIGN_MIDDLE, ALIGN_END } Alignment;

// (x, y) lies halfway up the capitals, at that part of the text which the alignment names.
typedef struct {
    int x, y;
    Alignment alignment;
    bool runs_up, is_bold;
} Anchor;

void lettering_draw(Canvas *canvas, Anchor anchor, const char *text);

int lettering_width(const char *text);

// The text, or as much of it as fits the width with "..." after it.
const char *lettering_fitted(Arena *arena, const char *text, int width);

#endif
