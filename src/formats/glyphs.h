// A stroke font for the Latin, Greek and Cyrillic alphabets.
#ifndef SJ_FORMATS_GLYPHS_H
#define SJ_FORMATS_GLYPHS_H

#include <stddef.h>

enum { GLYPH_BASELINE = 3, GLYPH_SMALL_HEIGHT = 7, GLYPH_CAPITAL_HEIGHT = 10 };
enum { GLYPH_ACCENT_MIDDLE = 2 };

// A path is made of points, each two hexadecimal digits: x, and then y, which runs up. Small
// letters reach from 3 to a, and capitals from 3 to d. The pen goes straight from point to point,
// and "/" lifts it. A point after "~" only pulls the stroke towards itself, as a parabola's control
// point. Between two of those, the stroke passes through their middle.
typedef struct {
    const char *path;
    const char *accent; // a path that fits a small letter centred on GLYPH_ACCENT_MIDDLE, or NULL
} Glyph;

// For the UTF-8 character of that many bytes. It is a box if the font lacks the character.
Glyph glyph_find(const char *character, size_t bytes);

#endif
