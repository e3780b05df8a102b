// Pictures and masks among ranks.
#include "command_support.h"
#include "mpi_support.h"
#include "picture_support.h"

static const char SPEC[] = "axis x = 11 cells\naxis y = 9 cells\naxis z = 4 cells\n"
                           "field solid over x, y: u8\n"
                           "field u[2]\n"
                           "field line over x\n"
                           "init { u[0] = random(1) + solid; u[1] = iz; line = ix^2 }\n";

#define FLAGS                                                                                      \
    "run", "spec.stencil", "--backend", "tcc", "--steps", "0", "--load", "solid=mask.png",         \
        "--slice", "iy=7"

START_TEST(three_ranks_read_and_draw_what_one_process_does) {
    write_scratch("spec.stencil", SPEC);
    run_with_pictures("greys = np.random.default_rng(1).integers(1, 255, (9, 11), np.uint8)\n"
                      "Image.fromarray(greys).save('mask.png')");
    EXPECT_STATUS(0, FLAGS, "--save", "solid=solid1.png", "--save", "u=u1.png", "--save",
                  "line=line1.png");
    CommandResult result = succeeded(STENJIT_ON_RANKS(
        3, FLAGS, "--save", "solid=solid3.png", "--save", "u=u3.png", "--save", "line=line3.png"));
    ck_assert_int_eq(count_of(result.err, "99 pixels are neither"), 1);
    run_with_pictures("expect('solid3.png', np.array(Image.open('mask.png'))[::-1].T // 128)\n"
                      "for name in 'solid', 'u', 'line':\n"
                      "    assert open(name + '1.png', 'rb').read() == "
                      "open(name + '3.png', 'rb').read(), name");
}
END_TEST

Suite *mpi_pictures_suite(void) {
    TCase *tests = command_case_create("mpi_pictures");
    tcase_add_test(tests, three_ranks_read_and_draw_what_one_process_does);
    Suite *suite = suite_create("mpi_pictures");
    suite_add_tcase(suite, tests);
    return suite;
}
