// Makes allocations fail under the C API. Each failure must be absorbed, or give an error that
// blames memory. Nothing may leak, and a call that is repeated must give the right numbers.
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "base/hash.h"
#include "fault_sweep.h"
#include "jit/files.h"
#include "resources.h"
#include "scenarios.h"

// Check shows the last place that a test passed, but only this tells which fault crashed it.
static char attempt_name[256];

static void begin_attempt(const char *work, Fault fault) {
    snprintf(attempt_name, sizeof attempt_name, "%s, allocation %" PRId64 "%s at site %#" PRIxPTR,
             work, fault.number, fault.persists ? " and later" : "", fault.site);
    _mark_point(attempt_name, 0);
    allocator_watch(fault);
}

static const Allocations *end_attempt(const char *error, int descriptors) {
    const Allocations *seen = allocator_stop();
    ck_assert_msg(!seen->leaked_site, "%s: a block from site %#" PRIxPTR " leaked", attempt_name,
                  seen->leaked_site);
    ck_assert_msg(descriptors_held() == descriptors, "%s: a descriptor leaked", attempt_name);
    ck_assert_msg(!*error || (seen->failed_site && strcasestr(error, "memory")), "%s: %s",
                  attempt_name, error);
    return seen;
}

typedef struct {
    const Scenario *scenario;
    Play expected;
    const char *cold_cache; // emptied before each attempt
} Repetition;

static const Allocations *play_with(const Repetition *repetition, Play *play, Fault fault) {
    if (repetition->cold_cache)
        remove_tree(repetition->cold_cache);
    int descriptors = descriptors_held();
    begin_attempt(repetition->scenario->name, fault);
    scenario_play(repetition->scenario, play);
    return end_attempt(play->error.message, descriptors);
}

static void attempt_scenario(void *context, Fault fault) {
    const Repetition *repetition = context;
    Play play = repetition->expected;
    play.retries = true;
    play_with(repetition, &play, fault);
    ck_assert_msg(!play.is_complete || plays_agree(&play, &repetition->expected),
                  "%s: the digest is %.17g, not %.17g, after \"%s\"", attempt_name, play.digest,
                  repetition->expected.digest, play.error.message);
}

// The first play loads libraries and fills the cache.
static void sweep_scenario(Repetition repetition, const char *backend, FaultSweep sweep) {
    Play *expected = &repetition.expected;
    *expected = (Play){backend, .folder = scratch_path(".")};
    scenario_play(repetition.scenario, expected);
    sweep.attempt = attempt_scenario;
    sweep.context = &repetition;
    sweep_faults(&sweep, play_with(&repetition, expected, (Fault){0}));
}

START_TEST(every_scenario_survives) {
    for (const Scenario *scenario = SCENARIOS; scenario->name; scenario++)
        if (scenario_runs_on(scenario, BACKEND))
            sweep_scenario((Repetition){.scenario = scenario}, BACKEND, (FaultSweep){.spaced = 8});
}
END_TEST

START_TEST(compiling_into_a_cold_cache_survives) {
    use_cold_cache();
    Repetition repetition = {scenario_named("least"), .cold_cache = getenv("STENJIT_CACHE")};
    sweep_scenario(repetition, BACKEND, (FaultSweep){.skips_arenas = true});
}
END_TEST

// With `auto`, the program starts on libtcc's code while the compiler runs. The first sweep takes
// the sites that need no compiler.
START_TEST(a_quick_start_survives) {
    use_cold_cache();
    Repetition repetition = {scenario_named("least"), .cold_cache = getenv("STENJIT_CACHE")};
    sweep_scenario(repetition, "tcc", (FaultSweep){.spaced = 0});
    sweep_scenario(repetition, "auto", (FaultSweep){.spaced = 0});
}
END_TEST

static const struct {
    const char *arch, *schedule;
    int ranks;
} MACHINES[] = {
    {NULL, "default", 1},    {NULL, "fuse=0,nontemporal=1", 1},     {NULL, "depth=3", 6},
    {"sm_90", "depth=2", 1}, {"gfx90a", "form=stream,shared=1", 4},
};

typedef struct {
    const char *path;
    int machine;
    uint64_t expected;
} Translation;

// For a GPU, a description would run its compiler.
static uint64_t hash_plan_and_source(sj_program *program, bool is_gpu) {
    const char *text = is_gpu ? "" : program_describe(program);
    uint64_t hash = text ? hash_bytes(0, text, strlen(text)) : 0;
    text = sj_source(program);
    return text ? hash_bytes(hash, text, strlen(text)) : 0;
}

// Gives a hash of the result, even if that is an error, or 0 if memory ran out for good.
static uint64_t translate(const Translation *translation, Error *shortage) {
    const char *arch = MACHINES[translation->machine].arch;
    sj_program *program = sj_open_file(translation->path);
    if (arch)
        sj_set_option(program, "arch", arch);
    sj_set_option(program, "schedule", MACHINES[translation->machine].schedule);
    if (MACHINES[translation->machine].ranks > 1)
        program_assume_ranks(program, MACHINES[translation->machine].ranks);
    bool is_set_up = !sj_error(program);
    uint64_t hash = hash_plan_and_source(program, arch);
    if (is_set_up && !hash && strstr(sj_error(program), "memory")) {
        sj_clear_error(program);
        hash = hash_plan_and_source(program, arch);
    }
    const char *error = sj_error(program);
    if (error && strstr(error, "memory"))
        error_set(shortage, "%s", error);
    else if (error)
        hash = hash_bytes(0, error, strlen(error));
    sj_close(program);
    return hash;
}

static void attempt_translation(void *context, Fault fault) {
    const Translation *translation = context;
    Error shortage = {""};
    int descriptors = descriptors_held();
    begin_attempt(translation->path, fault);
    uint64_t hash = translate(translation, &shortage);
    end_attempt(shortage.message, descriptors);
    ck_assert_msg(!hash || hash == translation->expected, "%s: the result on machine %d changed",
                  attempt_name, translation->machine);
}

static void sweep_translation(Translation translation) {
    allocator_watch((Fault){0});
    translation.expected = translate(&translation, &(Error){""});
    sweep_faults(&(FaultSweep){attempt_translation, &translation, .spaced = 0}, allocator_stop());
}

START_TEST(translating_and_planning_survive) {
    glob_t specs;
    ck_assert_int_eq(glob("{tests/language,stencils}/*.stencil", GLOB_BRACE, NULL, &specs), 0);
    for (size_t i = 0; i < specs.gl_pathc; i++)
        for (int machine = 0; machine < COUNT_OF(MACHINES); machine++)
            sweep_translation((Translation){specs.gl_pathv[i], .machine = machine});
    globfree(&specs);
}
END_TEST

Suite *allocations_suite(void) {
    Suite *suite = suite_create("allocations");
    add_on_each_backend(add_case(suite, "scenarios"), every_scenario_survives);
    add_on_compiled_backends(add_case(suite, "cold"), compiling_into_a_cold_cache_survives);
    add_on_backend(add_case(suite, "quick"), a_quick_start_survives, "cpu");
    add_on_backend(add_case(suite, "specs"), translating_and_planning_survive, "cpu");
    return suite;
}
