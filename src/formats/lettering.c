// A unit of the font is a pixel, so that level and upright strokes are sharp.
#include "formats/lettering.h"

#include <ctype.h>
#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/glyphs.h"

enum { LETTER_GAP = 3, CURVE_PIECES = 6 };

typedef struct {
    CanvasPoint at;
    bool starts_stroke, is_control;
} PathPoint;

typedef struct {
    Canvas *canvas;
    Anchor anchor;
    CanvasPoint origin; // of this path, along the text from the anchor's point and upwards
    CanvasPoint pen;    // in the path
} Scribe;

// A byte that is not UTF-8 counts as a character.
static Glyph take_glyph(const char **text) {
    int bytes = utf8_character_length(*text);
    Glyph glyph = bytes ? glyph_find(*text, (size_t)bytes) : glyph_find("\xff", 1);
    *text += bytes ? bytes : 1;
    return glyph;
}

static int digit_value(char digit) {
    return isdigit((unsigned char)digit) ? digit - '0' : digit - 'a' + 10;
}

static PathPoint take_point(const char **path) {
    PathPoint point = {0};
    const char *next = *path;
    for (; !isxdigit((unsigned char)*next); next++) {
        point.starts_stroke |= *next == '/';
        point.is_control |= *next == '~';
    }
    point.at = (CanvasPoint){digit_value(next[0]), digit_value(next[1])};
    *path = next + 2;
    return point;
}

static CanvasPoint upper_right(const char *path) {
    CanvasPoint corner = {0, 0};
    while (*path) {
        CanvasPoint point = take_point(&path).at;
        corner = (CanvasPoint){fmax(corner.x, point.x), fmax(corner.y, point.y)};
    }
    return corner;
}

static int glyph_advance(Glyph glyph) {
    return (int)upper_right(glyph.path).x + LETTER_GAP;
}

static CanvasPoint on_canvas(const Scribe *scribe, CanvasPoint point) {
    const Anchor *anchor = &scribe->anchor;
    double along = scribe->origin.x + point.x;
    double above = scribe->origin.y + point.y - GLYPH_BASELINE - GLYPH_CAPITAL_HEIGHT / 2.0;
    if (anchor->runs_up)
        return (CanvasPoint){anchor->x - above, anchor->y - along};
    return (CanvasPoint){anchor->x + along, anchor->y - above};
}

static void line_to(Scribe *scribe, CanvasPoint end) {
    Pen pen = {INK_BLACK, scribe->anchor.is_bold ? 1.9 : 1.15};
    canvas_stroke(scribe->canvas, pen, on_canvas(scribe, scribe->pen), on_canvas(scribe, end));
    scribe->pen = end;
}

static CanvasPoint between(CanvasPoint from, CanvasPoint to, double share) {
    return (CanvasPoint){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static void curve_to(Scribe *scribe, CanvasPoint control, PathPoint next) {
    CanvasPoint start = scribe->pen;
    CanvasPoint end = next.is_control ? between(control, next.at, 0.5) : next.at;
    for (int piece = 1; piece <= CURVE_PIECES; piece++) {
        double share = (double)piece / CURVE_PIECES;
        line_to(scribe,
                between(between(start, control, share), between(control, end, share), share));
    }
}

static void draw_path(Scribe *scribe, const char *path) {
    PathPoint last = take_point(&path);
    scribe->pen = last.at;
    while (*path) {
        PathPoint point = take_point(&path);
        if (point.starts_stroke)
            scribe->pen = point.at;
        else if (last.is_control)
            curve_to(scribe, last.at, point);
        else if (!point.is_control)
            line_to(scribe, point.at);
        last = point;
    }
}

// One that goes above the letter is raised over a tall one.
static void draw_accent(Scribe scribe, Glyph glyph) {
    CanvasPoint letter = upper_right(glyph.path);
    scribe.origin.x += floor(letter.x / 2 + 0.5) - GLYPH_ACCENT_MIDDLE;
    if (upper_right(glyph.accent).y > GLYPH_BASELINE)
        scribe.origin.y += letter.y - GLYPH_BASELINE - GLYPH_SMALL_HEIGHT;
    draw_path(&scribe, glyph.accent);
}

void lettering_draw(Canvas *canvas, Anchor anchor, const char *text) {
    int width = lettering_width(text);
    int before = anchor.alignment == ALIGN_END      ? width
                 : anchor.alignment == ALIGN_MIDDLE ? width / 2
                                                    : 0;
    Scribe scribe = {.canvas = canvas, .anchor = anchor, .origin = {-before, 0}};
    while (*text) {
        Glyph glyph = take_glyph(&text);
        draw_path(&scribe, glyph.path);
        if (glyph.accent)
            draw_accent(scribe, glyph);
        scribe.origin.x += glyph_advance(glyph);
    }
}

int lettering_width(const char *text) {
    int width = 0;
    while (*text)
        width += glyph_advance(take_glyph(&text));
    return (int)larger(0, width - LETTER_GAP);
}

const char *lettering_fitted(Arena *arena, const char *text, int width) {
    if (lettering_width(text) <= width)
        return text;
    int room = width - lettering_width("...");
    const char *end = text;
    for (const char *next = text; room >= 0; room -= glyph_advance(take_glyph(&next)))
        end = next;
    return arena_format(arena, "%.*s...", (int)(end - text), text);
}
