// Makes allocations fail under each command, and with each kind of file.
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"
#include "command_support.h"
#include "starved_command.h"

#define RUN "run " RAMP " --backend tcc "

static const CommandUse USES[] = {
    {"first", .line =
                  RUN "--set rate=2 --steps 4 --every 2 --log out/log.csv --checkpoint "
                      "out/state{step} --save u=out/u{step}.npy --save doubled=out/d{step}.vti"},
    {"resumed", .line = RUN "--resume first/state2 --steps 6 --log out/log.csv",
     .old_log = "step,t,total\n2,0.5,240\n"},
    {"npy", "run " RAMP " --backend reference -I . --load u=first/u2.npy --save u=out/u.npy --json",
     .prints_times = true},
    {"saved", .line = RUN "--save u=out/u.csv --save u=out/u.png --range 0,50 --save w=out/w.csv"},
    {"points", .line = RUN "--load u=saved/u.csv --save u=out/u.npy"},
    {"matrix", .line = RUN "--load u=matrix.txt --save u=out/u.npy"},
    {"mask", .line = RUN "--set n=3 --set ny=2 --load u=mask.png --save u=out/u.npy"},
    {"kinds", .line = "run kinds.stencil --backend tcc --slice iz=1 --save cube=out/cube.png "
                      "--save pair=out/pair.png --save wave=out/wave.png --save wave=out/wave.vti "
                      "--save pair=out/pair.csv --checkpoint out/state"},
    {"verified", .line = "verify " RAMP " --backend tcc --steps 2"},
    {"checked", .line = "check " RAMP " --ranks 2"},
    {"emitted", .line = "emit " RAMP},
    {"swept",
     "tune " RAMP " --backend tcc --sweep n=4,5 --sweep fuse=0,1 --budget 0.02 --heat-map "
     "/dev/null --log /dev/null",
     .prints_times = true},
    {"imported", .line = "cache import records.txt"},
    {"exported", .line = "cache export out/records.txt"},
    {"listed", .line = "cache list"},
};

static const CommandUse SLOW_USES[] = {
    {"doctor", "doctor", .prints_times = true},
    {"bench", "bench " RAMP " --backend tcc --steps 2", .prints_times = true},
};

static const char KINDS[] = "axis x = 4 cells periodic\n"
                            "axis y = 3 cells periodic\n"
                            "axis z = 2 cells periodic\n"
                            "field cube\n"
                            "field pair[2] over x\n"
                            "field wave over x, y : complex\n"
                            "step { cube += ix;  pair[1] += ix;  wave += iy }\n"
                            "run 2 steps\n";

static char records[PATH_MAX], mask[PATH_MAX];

START_TEST(every_use_survives) {
    ck_assert_int_eq(symlink(records, "records.txt"), 0);
    ck_assert_int_eq(symlink(mask, "mask.png"), 0);
    write_scratch("matrix.txt", "a title\n1 2 3\n4 5 6\n7 8 9\n1 2 3\n");
    write_scratch("kinds.stencil", KINDS);
    use_cold_cache();
    for (int i = 0; i < COUNT_OF(USES); i++)
        sweep_command(&USES[i], STARVE_ALONE, (FaultSweep){.spaced = 4});
    for (int i = 0; i < COUNT_OF(SLOW_USES) && sweep_is_thorough(); i++)
        sweep_command(&SLOW_USES[i], STARVE_ALONE, (FaultSweep){.spaced = 0});
}
END_TEST

Suite *command_allocations_suite(void) {
    Suite *suite = suite_create("command_allocations");
    TCase *tests = command_case_create("uses");
    if (!realpath("tests/recorded/records-1.txt", records) ||
        !realpath("tests/fuzz/seeds/mask/good-grey.png", mask))
        records[0] = '\0'; // which fails the test
    tcase_add_test(tests, every_use_survives);
    suite_add_tcase(suite, tests);
    return suite;
}
