// Arrays drawn as PNG files, as Pillow sees them.
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "command_support.h"
#include "formats/glyphs.h"
#include "formats/picture.h"
#include "formats/scale.h"
#include "picture_support.h"

#define RUN(status, spec, ...)                                                                     \
    EXPECT_STATUS(status, "run", write_scratch("spec.stencil", spec), "--backend", "reference",    \
                  "--steps", "0", __VA_ARGS__)

#define PLANE "axis x = 5 cells\naxis y = 3 cells\n"
#define RAMP_VALUES "u = 10 * np.arange(4.)[:, None] + np.arange(3)\n"

START_TEST(a_map_has_x_to_the_right_and_y_up_in_square_cells) {
    EXPECT_STATUS(0, "run", RAMP, "--backend", "reference", "--save", "u=u.png");
    run_with_pictures(
        RAMP_VALUES
        "expect('u.png', spanned(u))\n"
        "panel = Plot('u.png').panel\n"
        "side = len(panel) // 3\n"
        "assert (panel == panel[::side, ::side].repeat(side, 0).repeat(side, 1)).all()\n"
        "assert panel.shape[1] == 4 * side");
}
END_TEST

START_TEST(the_bar_grows_evenly_lighter) {
    EXPECT_STATUS(0, "run", RAMP, "--backend", "reference", "--save", "u=u.png");
    run_with_pictures("c = Plot('u.png').bar / 255\n"
                      "light = np.where(c < 0.04045, c / 12.92, ((c + 0.055) / 1.055)**2.4)\n"
                      "L = 116 * np.cbrt(light @ [0.2126, 0.7152, 0.0722]) - 16\n"
                      "assert np.diff(L).min() > -0.05 and (L[5:] > L[:-5]).all()\n"
                      "assert L[0] < 15 and L[-1] > 90\n"
                      "assert abs(L - np.linspace(L[0], L[-1], len(L))).max() < 4");
}
END_TEST

START_TEST(a_fixed_range_clips_and_frames_differ_only_in_title_and_panel) {
    EXPECT_STATUS(0, "run", RAMP, "--backend", "reference", "--set", "rate=1", "--every", "5",
                  "--range", "12,33", "--save", "u={step}.png");
    run_with_pictures(RAMP_VALUES "for step in 5, 10:\n"
                                  "    expect(f'{step}.png', np.clip((u + step - 12) / 21, 0, 1))\n"
                                  "a, b = Plot('5.png'), Plot('10.png')\n"
                                  "assert a.rgb.shape[0] % 2 == a.rgb.shape[1] % 2 == 0\n"
                                  "a.panel[:] = b.panel[:] = 0\n"
                                  "rows = np.flatnonzero((a.rgb != b.rgb).any((1, 2)))\n"
                                  "assert 0 < len(rows) and rows.max() < 35");
}
END_TEST

START_TEST(a_slice_holds_any_of_the_three_axes) {
    static const char CUBE[] = PLANE "axis z = 7 cells from 0 to 7\nfield u\n"
                                     "init { u = random(1) }\n";
    RUN(0, CUBE, "--save", "u=middle.png", "--save", "u=u.npy");
    RUN(0, CUBE, "--save", "u=x.png", "--slice", "ix=1");
    RUN(0, CUBE, "--save", "u=y.png", "--slice", "iy=2");
    RUN(0, CUBE, "--save", "u=z.png", "--slice", "z=5.4");
    run_with_pictures("u = np.load('u.npy')\n"
                      "planes = dict(middle=u[..., 3], x=u[1], y=u[:, 2], z=u[..., 5])\n"
                      "for name, plane in planes.items():\n"
                      "    expect(name + '.png', spanned(plane))");
}
END_TEST

START_TEST(awkward_values_keep_their_range) {
    RUN(3,
        PLANE "field holed, lost, flat, huge, tiny, narrow\n"
              "init {\n"
              "  holed = ix == 1 ? (iy - 1) / (ix - 1) : ix\n"
              "  lost = sqrt(-1 - ix)\n"
              "  flat = 7\n"
              "  huge = (ix - 2) * 8.9e307\n"
              "  tiny = ix * 1e-300 * 5e-24\n"
              "  narrow = 1 + ix * 2^-52\n"
              "}\n",
        "--save", "holed=holed.png", "--save", "lost=lost.png", "--save", "flat=flat.png", "--save",
        "huge=huge.png", "--save", "tiny=tiny.png", "--save", "narrow=narrow.png");
    run_with_pictures("ramp = np.linspace(0, 1, 5)[:, None] + np.zeros(3)\n"
                      "for name in 'huge', 'tiny', 'narrow':\n"
                      "    expect(name + '.png', ramp)\n"
                      "expect('flat.png', 0 * ramp + 0.5)\n"
                      "expect('lost.png', ramp * np.nan)\n"
                      "ramp[1] = np.nan\n"
                      "expect('holed.png', ramp)");
}
END_TEST

START_TEST(components_and_complex_values_show_their_magnitude) {
    RUN(0,
        PLANE "field u[2]\nfield w: complex\n"
              "init { u[0] = 1e200 * (ix - 3); u[1] = 1e200 * iy; w = ix - 3 + I * iy }\n",
        "--save", "u=u.png", "--save", "w=w.png");
    run_with_pictures(
        "for path in 'u.png', 'w.png':\n"
        "    expect(path, spanned(np.hypot(np.arange(5)[:, None] - 3, np.arange(3))))");
}
END_TEST

START_TEST(a_spectrum_is_in_order_and_logarithmic) {
    RUN(0,
        "axis x = 5 nodes periodic\naxis y = 6 nodes periodic\n"
        "spectrum S\nspectrum C: complex\n"
        "init { S = exp(3 * kx + ky); C = I * exp(3 * kx + ky) }\n",
        "--save", "S=S.png", "--save", "C=C.png");
    run_with_pictures("kx = np.arange(-2, 3)[:, None] / 5\n"
                      "expect('S.png', spanned(3 * kx + np.arange(4) / 6))\n"
                      "expect('C.png', spanned(3 * kx + np.arange(-3, 3) / 6))");
}
END_TEST

START_TEST(a_range_for_one_array_comes_before_one_for_all) {
    RUN(0, PLANE "field a, b\ninit { a, b = ix, ix }\n", "--save", "a=a.png", "--save", "b=b.png",
        "--range", "a=-4,4", "--range", "0,8");
    run_with_pictures("ramp = np.arange(5)[:, None] / 8 + np.zeros(3)\n"
                      "expect('a.png', ramp + 0.5)\n"
                      "expect('b.png', ramp)");
}
END_TEST

START_TEST(lines_follow_their_values_and_break_at_nan) {
    RUN(3,
        "axis x = 100 cells from 0 to 1\nfield u[2]\nfield w: complex\n"
        "init { u[0] = x; u[1] = abs(x - 0.7) < 0.1 ? sqrt(-x) : 0.25; w = x + I / 4 }\n",
        "--save", "u=u.png", "--save", "w=w.png", "--range", "0,1");
    run_with_pictures(
        "for path in 'u.png', 'w.png':\n"
        "    plot = Plot(path)\n"
        "    h, w, _ = plot.panel.shape\n"
        "    first, second = (np.nonzero(plot.line(ink)) for ink in plot.inks()[:2])\n"
        "    assert abs(first[1] / h - first[0] / w).max() < 0.005\n"
        "    assert np.ptp(first[0]) > 0.98 * w\n"
        "    assert abs(second[1] / h - 0.25).max() < 0.005\n"
        "    in_gap = abs(second[0] / w - 0.7) < 0.1\n"
        "    assert in_gap.any() == (path == 'w.png') and second[0].max() > 0.98 * w");
}
END_TEST

// Rises with the first index, under a chequer that only a mean removes. One point is a spike.
static bool read_large_box(void *context, const ElementBox *box, double *values, Error *error) {
    const ArrayInfo *array = context;
    int64_t height = array->rank == 2 ? box->count[1] : 1;
    if (element_box_count(box, array->rank) > ARRAY_PART_ELEMENTS)
        return error_set(error, "the box is too large");
    for (int64_t i = box->first[0]; i < box->first[0] + box->count[0]; i++)
        for (int64_t j = box->first[1]; j < box->first[1] + height; j++)
            *values++ = array->rank == 1 ? (i == 70001) - (i == 150001) + 0.0
                                         : (double)i / (double)array->shape[0] + (j % 2 ? 9 : -9);
    return true;
}

static bool refuse_box(void *context, const ElementBox *box, double *values, Error *error) {
    (void)context, (void)box, (void)values;
    return error_set(error, "the device is lost");
}

static bool draw(const char *path, ArrayInfo array, BoxSource source, PictureOptions options,
                 Error *error) {
    Geometry geometry = {.component_names = &array.name, .axis_count = array.rank};
    for (int i = 0; i < array.rank; i++)
        geometry.axes[i] =
            (GeometryAxis){"x", i, array.shape[i], 0, 1, .negative_from = array.shape[i]};
    source.context = &array;
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    bool is_written =
        picture_write(&(Subject){&array, &geometry, source, 0, 0}, &options, file, error);
    fclose(file);
    return is_written;
}

START_TEST(large_arrays_are_averaged_or_keep_their_peaks) {
    Error error = {""};
    BoxSource source = {.read = read_large_box};
    PictureOptions unit = {.has_range = true, .low = 0, .high = 1};
    draw("wide.png", (ArrayInfo){"u", SJ_F64, 2, {2048, 512}}, source, unit, &error);
    draw("tall.png", (ArrayInfo){"u", SJ_F64, 2, {2, 102400}}, source, unit, &error);
    draw("line.png", (ArrayInfo){"u", SJ_F64, 1, {200000}}, source, (PictureOptions){0}, &error);
    ck_assert_str_eq(error.message, "");
    run_with_pictures("assert Plot('wide.png').panel.shape == (256, 1024, 3)\n"
                      "expect('wide.png', (np.arange(64)[:, None] + 0.5) / 64 + np.zeros(7))\n"
                      "assert Plot('tall.png').panel.shape == (1024, 128, 3)\n"
                      "expect('tall.png', np.array([[0], [0.5]]) + np.zeros(50))\n"
                      "drawn = np.ptp(Plot('line.png').panel, 2) > 0\n"
                      "for row, x in (20, 0.35), (-20, 0.75):\n"
                      "    assert abs(np.flatnonzero(drawn[row]) / 640 - x).max() < 0.005");
}
END_TEST

START_TEST(failures_to_read_and_to_write_give_their_cause) {
    ArrayInfo array = {"u", SJ_F64, 2, {500, 500}};
    Error error = {""};
    ck_assert(!draw("u.png", array, (BoxSource){.read = refuse_box}, (PictureOptions){0}, &error));
    ck_assert_str_eq(error.message, "the device is lost");
    error = (Error){""};
    ck_assert(!draw("/dev/full", array, (BoxSource){.read = read_large_box}, (PictureOptions){0},
                    &error));
    EXPECT_CONTAINS(error.message, "No space");
}
END_TEST

static const struct {
    double from, to;
    const char *labels;
} SCALES[] = {
    {0, 1, "0.0 0.2 0.4 0.6 0.8 1.0 v"},
    {1, -1, "-1.0 -0.5 0.0 0.5 1.0 v"},
    {-0.3, 0.1 + 0.2, "-0.2 0.0 0.2 v"},
    {0, 40000, "0 10000 20000 30000 40000 v"},
    {0, 3e-7, "0 1 2 3 v / 1e-7"},
    {-DBL_MAX, DBL_MAX, "-1 0 1 v / 1e308"},
    {0, 5e-324, "0 1 2 3 4 v / 1e-324"},
    {300, 300.000004, "0 1 2 3 4 (v - 300) / 1e-6"},
    {-1 - DBL_EPSILON, -1, "-2.0 -1.5 -1.0 -0.5 0.0 (v + 1) / 1e-16"},
    {5, 5, "4.6 4.8 5.0 5.2 5.4 v"},
};

static void check_scales(void *arena) {
    for (int i = 0; i < COUNT_OF(SCALES); i++) {
        Ticks ticks = scale_ticks(arena, scale_between(SCALES[i].from, SCALES[i].to), 5);
        const char *text = "";
        for (int j = 0; j < ticks.marks.count; j++)
            text = arena_format(arena, "%s%s ", text, ticks.marks.items[j].label);
        ck_assert_str_eq(arena_format(arena, "%s%sv%s", text, ticks.before, ticks.after),
                         SCALES[i].labels);
    }
}

// The value that a reader would take from a label and the scale's name.
static Wide value_of(const Ticks *ticks, const char *label) {
    const char *unit = strchr(ticks->after, '/');
    Wide value = strtold(label, NULL) * (unit ? strtold(unit + 1, NULL) : 1);
    if (!*ticks->before)
        return value;
    return value + (ticks->after[1] == '-' ? 1 : -1) * strtold(ticks->after + 2, NULL);
}

static void check_one_scale(Arena *arena, double from, double to, int intervals) {
    Scale scale = scale_between(from, to);
    Ticks ticks = scale_ticks(arena, scale, intervals);
    bool is_right = ticks.marks.count >= 2 && ticks.marks.count <= larger(intervals + 1, 6);
    for (int i = 0; i < ticks.marks.count; i++) {
        Tick tick = ticks.marks.items[i];
        is_right &= strlen(tick.label) <= 7 && fabs(tick.share - 0.5) < 0.501 &&
                    fabs(scale_share(scale, value_of(&ticks, tick.label)) - tick.share) < 0.002;
    }
    ck_assert_msg(is_right, "%.17g to %.17g in %d", from, to, intervals);
}

static void check_many_scales(void *arena) {
    srand48(1);
    for (int i = 0; i < 3000; i++) {
        double from = (drand48() - 0.5) * pow(10, (drand48() - 0.5) * (i % 2 ? 600 : 14));
        double to = from * (1 + (drand48() - 0.5) * pow(10, 2 - 18 * drand48()));
        check_one_scale(arena, from, to, 1 + i % 30);
    }
}

START_TEST(ticks_are_round_short_and_true) {
    Arena arena = {0};
    ck_assert(arena_try(&arena, &(Error){""}, check_scales, &arena));
    ck_assert(arena_try(&arena, &(Error){""}, check_many_scales, &arena));
    arena_destroy(&arena);
}
END_TEST

START_TEST(the_font_has_latin_greek_and_cyrillic) {
    const char *box = glyph_find("中", 3).path;
    ck_assert_str_eq(glyph_find("한", 3).path, box);
    for (int code = ' '; code <= '~'; code++)
        ck_assert_str_ne(glyph_find(&(char){(char)code}, 1).path, box);
    static const int LETTERS[][2] = {{0xc0, 0xd6},   {0xd8, 0xf6},   {0xf8, 0x125}, {0x391, 0x3a1},
                                     {0x3a3, 0x3af}, {0x3b1, 0x3ce}, {0x410, 0x44f}};
    for (int i = 0; i < COUNT_OF(LETTERS); i++) {
        for (int code = LETTERS[i][0]; code <= LETTERS[i][1]; code++) {
            char letter[] = {(char)(0xc0 | code >> 6), (char)(0x80 | (code & 0x3f)), '\0'};
            ck_assert_msg(strcmp(glyph_find(letter, 2).path, box) != 0, "no %s", letter);
        }
    }
}
END_TEST

START_TEST(an_accent_lies_clear_above_its_letter) {
    RUN(0, PLANE "field E, É\n", "--save", "E=plain.png", "--save", "É=É.png");
    run_with_pictures(
        "plain, accented = (Plot(p).rgb[:35, :95] < 200 for p in ('plain.png', 'É.png'))\n"
        "accent = np.flatnonzero((plain != accented).any((1, 2)))\n"
        "assert accent.max() < np.flatnonzero(plain.any((1, 2))).min()");
}
END_TEST

START_TEST(the_title_gives_t_only_if_it_advances) {
    RUN(0, PLANE "field u\n", "--save", "u=timeless.png");
    RUN(0, PLANE "field u\nstep { t += 1 }\n", "--save", "u=timed.png");
    run_with_pictures("ink = lambda path: (Plot(path).rgb[:35] < 200).sum()\n"
                      "assert ink('timeless.png') < ink('timed.png')");
}
END_TEST

static const struct {
    const char *save, *flag, *value, *message;
} BAD_FLAGS[] = {
    {"u=u.png", "--range", "1,1", "a number and a larger one"},
    {"u=u.png", "--range", "0,5,1,5", "a number and a larger one"},
    {"u=u.png", "--range", "0,inf", "a number and a larger one"},
    {"u=u.png", "--range", "flat=0,1", "add --save flat=FILE.png"},
    {"u=u.npy", "--range", "0,1", "--range is for a picture"},
    {"u=u.png", "--slice", "z=top", "a position or an index"},
    {"u=u.png", "--slice", "z=3", "from 0.125 to 0.875; for an index, write iz=3"},
    {"u=u.png", "--slice", "iz=4", "a whole number from 0 to 3"},
    {"u=u.png", "--slice", "iz=0.5", "a whole number from 0 to 3"},
    {"u=u.png", "--slice", "r=0", "are x, y and z"},
    {"u=u.npy", "--slice", "z=0", "--slice is for a picture"},
    {"flat=u.png", "--slice", "x=0", "three axes"},
    {"table=u.png", "--steps", "0", "'table' has 4; save it as .npy"},
};

START_TEST(bad_flags_are_refused_before_the_run) {
    write_scratch("spec.stencil", PLANE "axis z = 4 cells from 0 to 1\n"
                                        "field u\nfield flat over x, y\n"
                                        "const table = [[[[1, 2]]]]\n");
    for (int i = 0; i < COUNT_OF(BAD_FLAGS); i++)
        EXPECT_ERROR(2, BAD_FLAGS[i].message, "run", "spec.stencil", "--backend", "reference",
                     "--steps", "0", "--save", BAD_FLAGS[i].save, BAD_FLAGS[i].flag,
                     BAD_FLAGS[i].value);
}
END_TEST

Suite *pictures_suite(void) {
    TCase *tests = command_case_create("pictures");
    tcase_add_test(tests, a_map_has_x_to_the_right_and_y_up_in_square_cells);
    tcase_add_test(tests, the_bar_grows_evenly_lighter);
    tcase_add_test(tests, a_fixed_range_clips_and_frames_differ_only_in_title_and_panel);
    tcase_add_test(tests, a_slice_holds_any_of_the_three_axes);
    tcase_add_test(tests, awkward_values_keep_their_range);
    tcase_add_test(tests, components_and_complex_values_show_their_magnitude);
    tcase_add_test(tests, a_spectrum_is_in_order_and_logarithmic);
    tcase_add_test(tests, a_range_for_one_array_comes_before_one_for_all);
    tcase_add_test(tests, lines_follow_their_values_and_break_at_nan);
    tcase_add_test(tests, large_arrays_are_averaged_or_keep_their_peaks);
    tcase_add_test(tests, failures_to_read_and_to_write_give_their_cause);
    tcase_add_test(tests, ticks_are_round_short_and_true);
    tcase_add_test(tests, the_font_has_latin_greek_and_cyrillic);
    tcase_add_test(tests, an_accent_lies_clear_above_its_letter);
    tcase_add_test(tests, the_title_gives_t_only_if_it_advances);
    tcase_add_test(tests, bad_flags_are_refused_before_the_run);
    Suite *suite = suite_create("pictures");
    suite_add_tcase(suite, tests);
    return suite;
}
