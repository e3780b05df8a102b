// A host that opens, runs and closes programs for ever must not grow. $STENJIT_TEST_CYCLES gives
// the count of cycles.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "base/sanitizers.h"
#include "resources.h"
#include "scenarios.h"

enum { USUAL_CYCLES = 100 };

// The C library counts up to 233 KiB of freed blocks as in use, in a cache. libtcc makes pages of
// the heap executable, which splits its mapping.
enum { HEAP_SLACK = 256 << 10, MAPPING_SLACK = 16, RESIDENT_SLACK = 4 << 20 };

typedef struct {
    int descriptors, threads, mappings;
    int64_t heap, resident;
} Holdings;

static Holdings holdings(void) {
    return (Holdings){descriptors_held(), threads_held(), mappings_held(), heap_bytes(),
                      resident_bytes()};
}

// Each fails at another stage: parsing, including, translating, claiming memory, and running.
static const char *const BAD_SPECS[] = {
    "field u step {",
    "include \"absent.stencil\"",
    "axis x = 8 cells field u step { u = u[ix + 1] }",
    "axis x = 2^39 cells field u step { u = 1 }",
    "axis x = 8 cells field u step { u += 1 assert sum(u) < 10 }",
};

static void fail_a_program(const char *backend, int number) {
    sj_program *program = sj_open_text(BAD_SPECS[number % COUNT_OF(BAD_SPECS)]);
    sj_set_option(program, "backend", backend);
    if (sj_run(program, 2) == SJ_OK)
        ck_abort_msg("bad spec %d ran", number % COUNT_OF(BAD_SPECS));
    sj_close(program);
}

static const char *const PLAYED[] = {"file", "bound", "checkpoint", "transform", "stiff"};

// Check's own assertions that pass would write to a file that grows.
static void make_cycles(const char *backend, const char *folder, int count) {
    for (int i = 0; i < count; i++) {
        Play play = {backend, folder, .threads = 2};
        scenario_play(scenario_named(PLAYED[i % COUNT_OF(PLAYED)]), &play);
        if (!play.is_complete)
            ck_abort_msg("cycle %d: %s", i, play.error.message);
        fail_a_program(backend, i);
    }
}

static void print_holdings(const char *backend, int cycles, Holdings held) {
    printf("%s after %d cycles: %d descriptors, %d threads, %d mappings, %" PRId64
           " bytes of heap, %" PRId64 " KiB resident\n",
           backend, cycles, held.descriptors, held.threads, held.mappings, held.heap,
           held.resident >> 10);
    fflush(stdout);
}

START_TEST(cycles_leave_nothing_behind) {
    const char *chosen = getenv("STENJIT_TEST_CYCLES");
    int cycles = chosen ? atoi(chosen) : USUAL_CYCLES;
    const char *folder = scratch_path(".");
    int warm_up = 8 * COUNT_OF(PLAYED);
    make_cycles(BACKEND, folder, warm_up);
    print_holdings(BACKEND, 0, holdings());
    Holdings before = holdings();
    make_cycles(BACKEND, folder, cycles);
    Holdings after = holdings();
    print_holdings(BACKEND, cycles, after);

    ck_assert_int_eq(after.descriptors, before.descriptors);
    ck_assert_int_eq(after.threads, before.threads);
#if HAS_ADDRESS_SANITIZER // which counts the heap exactly, but maps more for its quarantine
    ck_assert_int_le(after.heap, before.heap);
#else
    ck_assert_int_le(after.heap, before.heap + HEAP_SLACK);
    ck_assert_int_le(after.mappings, before.mappings + MAPPING_SLACK);
    ck_assert_int_le(after.resident, before.resident + RESIDENT_SLACK);
#endif
}
END_TEST

Suite *cycles_suite(void) {
    Suite *suite = suite_create("cycles");
    add_on_each_backend(add_case(suite, "cycles"), cycles_leave_nothing_behind);
    return suite;
}
