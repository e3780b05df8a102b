// What line plots and colour maps share: the order and range of the values, the title and the axes.
// Everything here runs inside arena_try.
#ifndef SJ_FORMATS_PLOT_H
#define SJ_FORMATS_PLOT_H

#include <math.h>

#include "formats/canvas.h"
#include "formats/picture.h"
#include "formats/scale.h"

// The room round the panel, and that which an upright scale takes. None depends on the values, so
// that all frames of a film have one layout.
enum { PLOT_LEFT = 84, PLOT_TOP = 44, PLOT_BOTTOM = 54, PLOT_SCALE_WIDTH = PLOT_LEFT };

typedef struct {
    Arena *arena;
    const Subject *subject;
    const PictureOptions *options;
    Canvas *canvas;
    Rectangle panel; // where the values are drawn
} Plot;

// Each makes the plot's canvas and draws all of it.
void plot_lines(Plot *plot);
void plot_map(Plot *plot);

// The colour of NaNs and infinities.
extern const Colour PLOT_NOT_FINITE;

// Reads one component of a box whose dimensions are just the axes.
void plot_read(const Plot *plot, int component, const ElementBox *box, double *values);

// Where a point comes along its axis once a spectrum's modes are in rising order.
static inline int64_t plot_position(const GeometryAxis *axis, int64_t index) {
    return index - axis->negative_from + (index < axis->negative_from ? axis->points : 0);
}

// From the outer edge of the first cell to that of the last.
Scale plot_axis_scale(const GeometryAxis *axis);

// The finite values met so far. Start from NO_EXTREMES.
typedef struct {
    Wide low, high;
} Extremes;

#define NO_EXTREMES ((Extremes){INFINITY, -INFINITY})

static inline void extremes_add(Extremes *extremes, Wide value) {
    if (value < extremes->low)
        extremes->low = value;
    if (value > extremes->high)
        extremes->high = value;
}

// What is drawn for a finite value: its logarithm in a spectrum, which is far below others for 0.
Wide plot_level(const Plot *plot, Wide value);

// The fixed range, or else that of the levels of these values.
Scale plot_value_scale(const Plot *plot, Extremes values);

// Such as "T", "|u|" or "log10 |W|".
const char *plot_quantity(const Plot *plot, bool is_magnitude);

// The quantity, the step, the time if there is one, and then `rest`.
void plot_draw_title(const Plot *plot, const char *quantity, const char *rest);

typedef enum { EDGE_BOTTOM, EDGE_LEFT, EDGE_RIGHT } Edge;

// Ticks, their labels and a name, outside one edge of the area. A grid goes across the area.
void plot_draw_scale(const Plot *plot, Rectangle area, Edge edge, Scale scale, const char *name,
                     bool with_grid);

// Says what `entry`, the palette's PLOT_NOT_FINITE, stands for.
void plot_draw_not_finite_key(const Plot *plot, int entry);

#endif
