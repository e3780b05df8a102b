// A sweep over two keys as a picture: effective bandwidth by column and row, in SVG.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/whole_file.h"
#include "cli/tune_report.h"
#include "formats/colours.h"
#include "formats/xml.h"

enum { CELL_HEIGHT = 34, NARROWEST_CELL = 64, LETTER = 8, TOP = 64, BOTTOM = 104, MARGIN = 20 };
enum { KEY_BAR_WIDTH = 240, KEY_STOPS = 11, NARROWEST_PICTURE = 560, ACROSS = 0, UP = 1 };

typedef struct {
    const char *name;
    LIST(const char *) labels;
} MapAxis;

typedef struct {
    const TuneReport *report;
    FILE *file;
    MapAxis axes[2];
    double lowest, highest;
    int left, cell_width;
} HeatMap;

static bool has_sizes(const char *value) {
    size_t first = strspn(value, "0123456789");
    return value[first] == '\0' || !strchr(value + first + 1, 'x');
}

bool heat_map_fits(const SweepPlan *plan) {
    if (plan->all.count != 1 || plan->choices.count != 1)
        return plan->all.count == 2;
    const SweptKey *swept = &plan->all.items[0];
    bool has_two = false;
    for (int i = 0; i < swept->values.count; i++) {
        if (!has_sizes(swept->values.items[i]))
            return false;
        has_two |= strchr(swept->values.items[i], 'x') != NULL;
    }
    return has_two;
}

// With one key, the sizes of a value such as 32x8 are the two coordinates. A block's missing second
// size is 1, and a time tile's is the model's.
static const char *label_of(const HeatMap *map, int64_t cell, int axis) {
    const SweptKeys *keys = &map->report->plan.all;
    if (keys->count == 2)
        return keys->items[axis].values.items[sweep_place(keys, cell, axis)];
    const char *value = keys->items[0].values.items[cell];
    size_t first = strcspn(value, "x");
    if (axis == ACROSS)
        return arena_string(map->report->arena, value, first);
    return value[first] ? value + first + 1 : strstr(keys->items[0].key, "block") ? "1" : "model";
}

static int place_of(const MapAxis *axis, const char *label) {
    int place = 0;
    while (place < axis->labels.count && strcmp(axis->labels.items[place], label) != 0)
        place++;
    return place;
}

static int compare_sizes(const void *left, const void *right) {
    long a = strtol(*(const char *const *)left, NULL, 10);
    long b = strtol(*(const char *const *)right, NULL, 10);
    return (a > b) - (a < b);
}

static void label_axis(HeatMap *map, int which) {
    const SweptKeys *keys = &map->report->plan.all;
    MapAxis *axis = &map->axes[which];
    for (int64_t cell = 0; cell < sweep_size(keys); cell++) {
        const char *label = label_of(map, cell, which);
        if (place_of(axis, label) == axis->labels.count)
            LIST_APPEND(map->report->arena, axis->labels, label);
    }
    axis->name = keys->count == 2
                     ? keys->items[which].key
                     : arena_format(map->report->arena, "%s, %s size", keys->items[0].key,
                                    which == ACROSS ? "first" : "second");
    if (keys->count == 1 && axis->labels.count)
        qsort(axis->labels.items, (size_t)axis->labels.count, sizeof(char *), compare_sizes);
}

static int widest_label(const MapAxis *axis) {
    int64_t widest = 0;
    for (int i = 0; i < axis->labels.count; i++)
        widest = larger(widest, (int64_t)strlen(axis->labels.items[i]));
    return LETTER * (int)widest;
}

static void put_text(const HeatMap *map, int x, int y, const char *attributes, const char *text) {
    fprintf(map->file, "<text x=\"%d\" y=\"%d\" %s>", x, y, attributes);
    xml_put_text(map->file, text);
    fputs("</text>\n", map->file);
}

static const char *shade(const HeatMap *map, double share) {
    Colour colour = colour_of_share(share);
    return arena_format(map->report->arena, "#%02x%02x%02x", colour.red, colour.green, colour.blue);
}

static TuneRow row_of(const HeatMap *map, int64_t cell) {
    const TuneReport *report = map->report;
    int64_t in_case = sweep_size(&report->plan.choices);
    const Tuning *tuning = report->cases.items[cell / in_case].tuning;
    if (!tuning)
        return (TuneRow){.effective_gb = NAN};
    return report_row(report, (int)(cell / in_case), tuning->study.cells.items[cell % in_case]);
}

static int row_top(const HeatMap *map, int place) {
    return TOP + CELL_HEIGHT * (map->axes[UP].labels.count - 1 - place);
}

static void put_cell(const HeatMap *map, int64_t cell) {
    TuneRow row = row_of(map, cell);
    int x = map->left + map->cell_width * place_of(&map->axes[ACROSS], label_of(map, cell, ACROSS));
    int y = row_top(map, place_of(&map->axes[UP], label_of(map, cell, UP)));
    double range = map->highest - map->lowest;
    double share = range > 0 ? (row.effective_gb - map->lowest) / range : 1;
    bool is_timed = isfinite(row.effective_gb);
    const char *status = row.proper ? trial_status_name(row.proper->status) : "failed";
    fprintf(map->file, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"%s><title>",
            x + 1, y + 1, map->cell_width - 2, CELL_HEIGHT - 2,
            is_timed ? shade(map, share) : "#e4e4e4",
            row.effective_gb == map->highest ? " stroke=\"#c00\" stroke-width=\"2\"" : "");
    xml_put_text(map->file, is_timed ? row.trial->text : status);
    fputs("</title></rect>\n", map->file);
    put_text(map, x + map->cell_width / 2, y + CELL_HEIGHT / 2 + 4,
             is_timed && share < 0.6 ? "text-anchor=\"middle\" fill=\"#fff\""
                                     : "text-anchor=\"middle\"",
             is_timed ? arena_format(map->report->arena, "%.4g", row.effective_gb) : "skipped");
}

static void put_axes(const HeatMap *map) {
    const MapAxis *across = &map->axes[ACROSS];
    const MapAxis *up = &map->axes[UP];
    int bottom = row_top(map, -1);
    for (int i = 0; i < across->labels.count; i++)
        put_text(map, map->left + map->cell_width * i + map->cell_width / 2, bottom + 16,
                 "text-anchor=\"middle\"", across->labels.items[i]);
    for (int i = 0; i < up->labels.count; i++)
        put_text(map, map->left - 8, row_top(map, i) + CELL_HEIGHT / 2 + 4, "text-anchor=\"end\"",
                 up->labels.items[i]);
    put_text(map, map->left + map->cell_width * across->labels.count / 2, bottom + 36,
             "text-anchor=\"middle\" font-weight=\"bold\"", across->name);
    put_text(map, -(TOP + bottom) / 2, MARGIN + 6,
             "text-anchor=\"middle\" font-weight=\"bold\" transform=\"rotate(-90)\"", up->name);
}

static void put_colour_key(const HeatMap *map) {
    Arena *arena = map->report->arena;
    int top = row_top(map, -1) + 56;
    fputs("<linearGradient id=\"shades\">", map->file);
    for (int i = 0; i < KEY_STOPS; i++) {
        double share = (double)i / (KEY_STOPS - 1);
        fprintf(map->file, "<stop offset=\"%g\" stop-color=\"%s\"/>", share, shade(map, share));
    }
    fprintf(map->file,
            "</linearGradient>\n<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" "
            "fill=\"url(#shades)\"/>\n",
            map->left, top, KEY_BAR_WIDTH);
    put_text(map, map->left, top + 28, "", arena_format(arena, "%.4g", map->lowest));
    put_text(map, map->left + KEY_BAR_WIDTH / 2, top + 28, "text-anchor=\"middle\"",
             "effective GB/s");
    put_text(map, map->left + KEY_BAR_WIDTH, top + 28, "text-anchor=\"end\"",
             arena_format(arena, "%.4g", map->highest));
}

static void put_heading(const HeatMap *map) {
    const TuneReport *report = map->report;
    int width =
        map->left +
        (int)larger(map->cell_width * (int64_t)map->axes[ACROSS].labels.count, KEY_BAR_WIDTH) +
        MARGIN;
    fprintf(map->file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            (int)larger(width, NARROWEST_PICTURE), row_top(map, -1) + BOTTOM);
    put_text(map, MARGIN, 26, "font-size=\"16\" font-weight=\"bold\"",
             path_file_name(report->spec));
    put_text(map, MARGIN, 46, "",
             isfinite(report->copy_gb) ? arena_format(report->arena, "%s; copy %.4g GB/s",
                                                      report_machine(report), report->copy_gb)
                                       : report_machine(report));
}

bool report_write_heat_map(void *context, FILE *file, Error *error) {
    HeatMap map = {context, file, .lowest = NAN, .highest = NAN};
    int64_t cells = sweep_size(&map.report->plan.all);
    (void)error;
    label_axis(&map, ACROSS);
    label_axis(&map, UP);
    map.left = 2 * MARGIN + LETTER + widest_label(&map.axes[UP]);
    map.cell_width = (int)larger(NARROWEST_CELL, widest_label(&map.axes[ACROSS]) + LETTER);
    for (int64_t cell = 0; cell < cells; cell++) {
        map.lowest = fmin(map.lowest, row_of(&map, cell).effective_gb);
        map.highest = fmax(map.highest, row_of(&map, cell).effective_gb);
    }
    put_heading(&map);
    for (int64_t cell = 0; cell < cells; cell++)
        put_cell(&map, cell);
    put_axes(&map);
    if (isfinite(map.highest))
        put_colour_key(&map);
    fputs("</svg>\n", file);
    return true;
}
