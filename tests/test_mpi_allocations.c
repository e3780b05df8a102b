// Makes allocations fail on one rank of two. The job must not hang.
#include <stdlib.h>

#include "base/numbers.h"
#include "command_support.h"
#include "mpi_support.h"
#include "starved_command.h"

#define RUN "run " RAMP " --backend tcc "

static const CommandUse USES[] = {
    {"first", .line = RUN "--steps 2 --log out/log.csv --checkpoint out/state --save u=out/u.npy "
                          "--save doubled=out/d.vti --save u=out/u.csv --save u=out/u.png"},
    {"resumed", .line = RUN "--resume first/state --steps 4"},
    {"loaded", .line = RUN "--load u=first/u.csv"},
    {"shared", .line = "run sharing.stencil --backend cpu --save v=out/v.npy"},
};

// It has halos, a gather and a partial reduction.
static const char SHARING[] = "axis x = 200 cells periodic\n"
                              "axis y = 3 cells periodic\n"
                              "field u, v\n"
                              "init { u = ix + iy }\n"
                              "step { u += laplace(u) / 8;  v = u[nx - 1 - ix, iy] }\n"
                              "output profile = sum(v over x)\n"
                              "run 2 steps\n";

static void sweep_uses(Starved starved, FaultSweep sweep) {
    setenv("LD_LIBRARY_PATH", build_path(""), 1);
    write_scratch("sharing.stencil", SHARING);
    for (int i = 0; i < COUNT_OF(USES); i++)
        sweep_command(&USES[i], starved, sweep);
}

// A job is slow to start, so this leaves out the sites that a lone process meets.
START_TEST(a_job_survives_at_its_own_sites) {
    if (!has_mpi())
        return;
    FaultSweep sweep = {.skips_arenas = !sweep_is_thorough()};
    sweep_uses(STARVE_ALONE, sweep);
    sweep_uses(STARVE_FIRST_RANK, sweep);
}
END_TEST

START_TEST(either_rank_survives_outside_arenas) {
    if (has_mpi())
        sweep_uses((Starved)_i, (FaultSweep){.skips_arenas = true});
}
END_TEST

Suite *mpi_allocations_suite(void) {
    Suite *suite = suite_create("mpi_allocations");
    TCase *tests = command_case_create("ranks");
    tcase_add_test(tests, a_job_survives_at_its_own_sites);
    if (sweep_is_thorough())
        tcase_add_loop_test(tests, either_rank_survives_outside_arenas, STARVE_FIRST_RANK,
                            STARVE_SECOND_RANK + 1);
    suite_add_tcase(suite, tests);
    return suite;
}
