// The script that draws the gallery, the pictures that are kept, and the page that shows them
// agree.
#include "numpy.h"
#include "support.h"

START_TEST(each_picture_is_drawn_kept_and_shown) {
    const char *folder = scratch_path(".");
    expect_success(RUN_PROGRAM("sh", "docs/pictures/draw.sh", build_path("stenjit"), folder,
                               "--backend", "tcc", "--steps", "1"));
    run_numpy_with("import pathlib, re\n"
                   "from PIL import Image\n"
                   "def sizes(folder):\n"
                   "    paths = pathlib.Path(folder).glob('*.png')\n"
                   "    return {(path.name, Image.open(path).size) for path in paths}\n"
                   "drawn, kept = sizes(sys.argv[1]), sizes('docs/pictures')\n"
                   "assert drawn == kept, ('run make gallery-pictures', drawn ^ kept)\n"
                   "shown = re.findall(r'pictures/(\\w+\\.png)', open('docs/gallery.md').read())\n"
                   "assert set(shown) == set(dict(kept)), set(shown) ^ set(dict(kept))",
                   folder);
}
END_TEST

Suite *gallery_pictures_suite(void) {
    TCase *tests = tcase_create("gallery_pictures");
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, each_picture_is_drawn_kept_and_shown);
    Suite *suite = suite_create("gallery_pictures");
    suite_add_tcase(suite, tests);
    return suite;
}
