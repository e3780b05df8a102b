// A stroke font for ASCII and the Greek alphabet.
#ifndef SJ_FORMATS_GLYPHS_H
#define SJ_FORMATS_GLYPHS_H

#include <stddef.h>

enum { GLYPH_BASELINE = 3, GLYPH_CAPITAL_HEIGHT = 10 };

// The path of the UTF-8 character of that many bytes, or of a box if the font lacks it.
//
// A path is made of points, each two hexadecimal digits: x, and then y, which runs up. Small
// letters reach from 3 to a, and capitals from 3 to d. The pen goes straight from point to point,
// and "/" lifts it. A point after "~" only pulls the stroke towards itself, as a parabola's control
// point. Between two of those, the stroke passes through their middle.
const char *glyph_path(const char *character, size_t bytes);

#endif
