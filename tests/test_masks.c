// PNG files loaded into fields.
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "command_support.h"
#include "picture_support.h"

static const char SPEC[] = "axis x = 11 cells\naxis y = 9 cells\naxis z = 2 cells\n"
                           "field u, pair[2] over x, y\n"
                           "field solid over x, y: u8\n"
                           "field face over x, y staggered x\n"
                           "field cube\n";

#define RUN_MASKS "run", "masks.stencil", "--backend", "reference", "--steps", "0"

static void write_spec(void) {
    write_scratch("masks.stencil", SPEC);
}

// It runs the command itself, so that Python starts only once.
#define LOAD                                                                                       \
    "import os, subprocess\n"                                                                      \
    "def load(data, width, height):\n"                                                             \
    "    open('m.png', 'wb').write(data)\n"                                                        \
    "    flags = f'--set nx={width} --set ny={height} --load u=m.png --save u=u.npy --steps 0'\n"  \
    "    command = [os.environ['COMMAND'], 'run', 'masks.stencil', '--backend', 'reference']\n"    \
    "    result = subprocess.run(command + flags.split() + ['--quiet'], capture_output=True)\n"    \
    "    assert (result.returncode, result.stderr) == (0, b''), result.stderr\n"                   \
    "    return np.load('u.npy').T[::-1]\n"                                                        \
    "random = np.random.default_rng(1)\n"

static void name_command(void) {
    setenv("COMMAND", build_path("stenjit"), 1);
}

START_TEST(every_kind_of_png_gives_its_brightness) {
    run_with_pictures(
        LOAD
        "kinds = [(GREY, 1, [1, 2, 4, 8, 16]), (GREY_ALPHA, 2, [8, 16]), (RGB, 3, [8, 16]),\n"
        "         (RGB_ALPHA, 4, [8, 16])]\n"
        "gamma = chunk(b'gAMA', struct.pack('>I', 100000)) + chunk(b'iCCP', b'nonsense')\n"
        "for kind, channels, depths in kinds:\n"
        "    for depth in depths:\n"
        "        samples = random.integers(0, 2**depth, (9, 11, channels))\n"
        "        c = samples / (2**depth - 1)\n"
        "        value = c[..., 0] if channels < 3 else c[..., :3] @ [0.2126, 0.7152, 0.0722]\n"
        "        if channels % 2 == 0:\n"
        "            value = value * c[..., -1] + 1 - c[..., -1]\n"
        "        for interlaced in False, True:\n"
        "            u = load(png_bytes(samples, depth, kind, interlaced, gamma), 11, 9)\n"
        "            assert abs(u - value).max() <= (kind != GREY) * 1e-15, (kind, depth)");
}
END_TEST

START_TEST(palettes_and_keyed_transparency_lie_on_white) {
    run_with_pictures(
        LOAD
        "for depth, height, width in (1, 9, 11), (2, 1, 1), (4, 2, 3), (8, 20, 4):\n"
        "    greys = random.integers(0, 256, 2**depth)\n"
        "    extra = chunk(b'PLTE', bytes(greys.repeat(3).tolist())) + chunk(b'tRNS', b'\\0')\n"
        "    samples = random.integers(0, 2**depth, (height, width))\n"
        "    samples[0, 0] = 1\n"
        "    u = load(png_bytes(samples, depth, PALETTE, True, extra), width, height)\n"
        "    assert (u == np.where(samples == 0, 1, greys[samples] / 255)).all(), depth\n"
        "samples = np.arange(256).reshape(16, 16)\n"
        "u = load(png_bytes(samples, 8, GREY, False, chunk(b'tRNS', b'\\0\\7')), 16, 16)\n"
        "assert (u == np.where(samples == 7, 1, samples / 255)).all()");
}
END_TEST

START_TEST(an_integer_field_takes_0_or_1_with_y_up) {
    run_with_pictures("image = Image.new('RGB', (11, 9))\n"
                      "image.putpixel((2, 0), (255, 255, 255))\n"
                      "image.save('sharp.png')\n"
                      "image.putpixel((0, 8), (128, 128, 128))\n"
                      "image.putpixel((1, 8), (127, 127, 127))\n"
                      "image.save('soft.png')");
    ck_assert_str_eq(
        EXPECT_STATUS(0, RUN_MASKS, "--quiet", "--load", "solid=sharp.png", "--save", "solid=a.npy")
            .err,
        "");
    EXPECT_CONTAINS(
        EXPECT_STATUS(0, RUN_MASKS, "--load", "solid=soft.png", "--save", "solid=b.npy").err,
        "2 pixels are neither black nor white");
    run_numpy("mask = np.zeros((11, 9))\n"
              "mask[2, 8] = 1\n"
              "assert (np.load('a.npy') == mask).all()\n"
              "mask[0, 0] = 1\n"
              "assert (np.load('b.npy') == mask).all()");
}
END_TEST

START_TEST(white_paint_on_nothing_gets_a_warning) {
    run_with_pictures("image = Image.new('RGBA', (11, 9))\n"
                      "for paint in 'white', 'black':\n"
                      "    image.paste(paint, (2, 2, 5, 5))\n"
                      "    image.save(paint + '.png')");
    EXPECT_CONTAINS(EXPECT_STATUS(0, RUN_MASKS, "--load", "solid=white.png").err,
                    "'solid' is 1 everywhere");
    ck_assert_str_eq(EXPECT_STATUS(0, RUN_MASKS, "--quiet", "--load", "solid=black.png").err, "");
}
END_TEST

static const struct {
    const char *load, *message;
} REFUSALS[] = {
    {"u=turned.png", "9 pixels wide and 11 high, but 'u' has 11 by 9 points"},
    {"u=vast.png", "--set nx=2000000000 --set ny=2000000000"},
    {"face=good.png", "--set nx=10 --set ny=9"},
    {"u=plot.png", "save and load them as .npy"},
    {"u=jpeg.png", "JPEG"},
    {"u=text.png", "not a PNG file"},
    {"u=empty.png", "not a PNG file"},
    {"u=stub.png", "truncated"},
    {"u=half.png", "truncated"},
    {"u=endless.png", "truncated"},
    {"u=flipped.png", "damaged"},
    {"u=short.png", "damaged"},
    {"u=key.png", "damaged (tRNS"},
    {"u=index.png", "colour is not in the palette"},
    {"u=long.png", "damaged"},
    {"pair=good.png", "'pair' has components"},
    {"cube=good.png", "two axes, and 'cube' has more"},
};

START_TEST(a_bad_file_gives_one_message) {
    EXPECT_STATUS(0, RUN_MASKS, "--save", "u=plot.png");
    run_with_pictures(
        "samples = np.arange(99).reshape(9, 11)\n"
        "good = png_bytes(samples, 8, GREY, False, b'')\n"
        "files = dict(good=good, text=b'1 0\\n0 1\\n', empty=b'', stub=good[:5], half=good[:90],\n"
        "    endless=good[:-12], flipped=good[:90] + b'!' + good[91:],\n"
        "    turned=png_bytes(samples.T, 8, GREY, False, b''),\n"
        "    vast=png_header(2 * 10**9, 2 * 10**9, 8, GREY, False) + good[33:],\n"
        "    short=good[:33] + png_bytes(samples[:5], 8, GREY, False, b'')[33:],\n"
        "    long=good[:33] + png_bytes(samples.repeat(2, 0), 8, GREY, False, b'')[33:],\n"
        "    index=png_bytes(samples, 8, PALETTE, False, chunk(b'PLTE', bytes(3 * 98))),\n"
        "    key=png_bytes(samples, 8, GREY, False, chunk(b'tRNS', b'\\0\\7')[:-1] + b'!'))\n"
        "for name, data in files.items():\n"
        "    open(name + '.png', 'wb').write(data)\n"
        "Image.new('L', (11, 9)).save('jpeg.png', 'JPEG')");
    for (int i = 0; i < COUNT_OF(REFUSALS); i++) {
        const char *message =
            EXPECT_STATUS(1, RUN_MASKS, "--quiet", "--load", REFUSALS[i].load).err;
        EXPECT_CONTAINS(message, REFUSALS[i].message);
        ck_assert_str_eq(strchr(message, '\n'), "\n");
    }
}
END_TEST

Suite *masks_suite(void) {
    TCase *tests = command_case_create("masks");
    tcase_add_checked_fixture(tests, write_spec, NULL);
    tcase_add_checked_fixture(tests, name_command, NULL);
    tcase_add_test(tests, every_kind_of_png_gives_its_brightness);
    tcase_add_test(tests, palettes_and_keyed_transparency_lie_on_white);
    tcase_add_test(tests, an_integer_field_takes_0_or_1_with_y_up);
    tcase_add_test(tests, white_paint_on_nothing_gets_a_warning);
    tcase_add_test(tests, a_bad_file_gives_one_message);
    Suite *suite = suite_create("masks");
    suite_add_tcase(suite, tests);
    return suite;
}
