// `stenjit verify`: steps a back end and the reference interpreter side by side.
#include <inttypes.h>
#include <stdio.h>

#include "api/internal.h"
#include "base/numbers.h"
#include "cli/commands.h"
#include "cli/comparison.h"
#include "cli/json.h"
#include "cli/setup.h"
#include "cli/snapshot.h"
#include "cli/world.h"
#include "formats/number_text.h"

enum { DEFAULT_STEPS = 10 };

typedef struct {
    const Arguments *arguments;
    Comparison comparison;
    const char *backend;
    const char *closeness; // in words
    int64_t step;          // the last that was compared
    bool is_in_one_call;
} Verification;

static ExitStatus find_step_limit(sj_program *program, const Arguments *arguments, int64_t *limit) {
    ProgramFacts facts;
    if (program_facts(program, &facts) != SJ_OK)
        return say_failure(program);
    if (arguments->steps != STEPS_NOT_GIVEN || !facts.has_step)
        return setup_start(program, arguments, limit);
    *limit = INT64_MAX;
    if (sj_run(program, 0) != SJ_OK ||
        (facts.has_run_line && program_step_limit(program, limit) != SJ_OK))
        return say_failure(program);
    *limit = smaller(*limit, DEFAULT_STEPS);
    if (!arguments->quiet)
        say_progress("verifying at most %d steps; --steps asks for more", DEFAULT_STEPS);
    return STATUS_OK;
}

// If `to` or `until` ends only one of the runs, the other makes a step more, and `istep` differs.
static bool step_both(Verification *verification, bool has_ended[2]) {
    Comparison *comparison = &verification->comparison;
    sj_program *programs[] = {comparison->program, comparison->reference};
    int64_t steps[2];
    for (int i = 0; i < 2; i++) {
        if (!has_ended[i] && sj_run(programs[i], 1) == SJ_OK)
            has_ended[i] = sj_stop_reason(programs[i]) != SJ_STOP_STEPS;
        if (!world_all(finished_steps(programs[i], &steps[i])))
            return false;
    }
    verification->step = larger(steps[0], steps[1]);
    if (steps[0] == steps[1])
        return true;
    comparison->mismatch = (Mismatch){.kind = "scalar",
                                      .name = "istep",
                                      .value = (double)steps[0],
                                      .reference = (double)steps[1]};
    return false;
}

static bool agree_throughout(Verification *verification, int64_t limit) {
    Comparison *comparison = &verification->comparison;
    if (!world_all(sj_run(comparison->reference, 0) == SJ_OK) ||
        !comparison_check_state(comparison, 0))
        return false;
    bool has_ended[2] = {false, false};
    while (verification->step < limit && !(has_ended[0] && has_ended[1]))
        if (!step_both(verification, has_ended) ||
            !comparison_check_state(comparison, verification->step))
            return false;
    return comparison_check_outputs(comparison, verification->step);
}

static void say_mismatch(const Verification *verification) {
    const Mismatch *mismatch = &verification->comparison.mismatch;
    Text text = {.arena = verification->arguments->arena};
    if (verification->step == 0)
        text_append(&text, "after init");
    else
        text_format(&text, "after step %" PRId64, verification->step);
    text_append(&text, verification->is_in_one_call ? " of steps made in one call" : "");
    text_format(&text, ", the %s '%s' differs", mismatch->kind, mismatch->name);
    for (int i = 0; i < mismatch->rank; i++)
        text_format(&text, "%s%" PRId64 "%s", i ? ", " : " at [", mismatch->point[i],
                    i == mismatch->rank - 1 ? "]" : "");
    if (mismatch->part)
        text_format(&text, " in its %s part", mismatch->part);
    text_format(&text, ": %s gives %s, and the reference %s", verification->backend,
                number_short(mismatch->value).text, number_short(mismatch->reference).text);
    if (mismatch->tolerance > 0)
        text_format(&text, " (the tolerance is %.2g)", mismatch->tolerance);
    say_error(STATUS_FAILED, "%s", text_string(&text));
}

static void put_mismatch(Json *json, const Verification *verification) {
    const Mismatch *mismatch = &verification->comparison.mismatch;
    json_open(json, "difference", '{');
    json_put_integer(json, "step", verification->step);
    if (verification->is_in_one_call)
        json_put_bool(json, "in_one_call", true);
    json_put_string(json, "kind", mismatch->kind);
    json_put_string(json, "name", mismatch->name);
    json_open(json, "point", '[');
    for (int i = 0; i < mismatch->rank; i++)
        json_put_integer(json, NULL, mismatch->point[i]);
    json_close(json, ']');
    if (mismatch->part)
        json_put_string(json, "part", mismatch->part);
    json_put_number(json, "value", mismatch->value);
    json_put_number(json, "reference", mismatch->reference);
    json_put_number(json, "tolerance", mismatch->tolerance);
    json_close(json, '}');
}

static void print_json(const Verification *verification, bool agrees) {
    Json json = json_start(verification->arguments->arena);
    json_put_string(&json, "backend", verification->backend);
    json_put_integer(&json, "steps", verification->step);
    json_put_bool(&json, "bit_for_bit", verification->comparison.needs_bits);
    json_put_bool(&json, "agrees", agrees);
    if (!agrees)
        put_mismatch(&json, verification);
    json_print(&json);
}

static ExitStatus say_errors(const Verification *verification) {
    const Comparison *comparison = &verification->comparison;
    if (sj_error(comparison->program))
        return say_failure(comparison->program);
    if (sj_error(comparison->reference)) {
        say_failure(comparison->reference);
        return say_error(STATUS_FAILED, "the reference failed where %s did not",
                         verification->backend);
    }
    return STATUS_OK;
}

static ExitStatus conclude(const Verification *verification, bool agrees) {
    if (world_agree(say_errors(verification)))
        return STATUS_FAILED;
    if (!agrees)
        say_mismatch(verification);
    if (verification->arguments->json)
        print_json(verification, agrees);
    else if (agrees)
        printf("%s agrees with the reference %s, after init and %" PRId64 " step%s\n",
               verification->backend, verification->closeness, verification->step,
               verification->step == 1 ? "" : "s");
    return world_agree(agrees ? STATUS_OK : STATUS_FAILED);
}

// Steps share a pass over the grid only if one call makes them, so a new program does that.
static ExitStatus verify_in_one_call(Verification *verification) {
    Comparison *comparison = &verification->comparison;
    verification->is_in_one_call = true;
    ExitStatus status = setup_open_again(verification->arguments, &comparison->program);
    if (!status)
        status = setup_prepare(comparison->program, verification->arguments, PREPARE_AGAIN);
    if (!status)
        status = conclude(verification, sj_run(comparison->program, verification->step) == SJ_OK &&
                                            comparison_check_state(comparison, verification->step));
    sj_close(comparison->program);
    return status;
}

static const char *describe_closeness(const ProgramFacts *facts) {
    if (facts->promises_bits)
        return "bit for bit";
    return facts->iterates ? "to its tolerances" : "to rounding";
}

static ExitStatus verify_pair(sj_program *program, sj_program *reference,
                              const Arguments *arguments) {
    int64_t limit = 0;
    if (find_step_limit(program, arguments, &limit))
        return STATUS_FAILED;
    ProgramFacts facts;
    if (program_facts(program, &facts) != SJ_OK)
        return say_failure(program);
    Verification verification = {
        .arguments = arguments,
        .comparison = comparison_create(arguments->arena, program, reference, facts.promises_bits,
                                        facts.precision),
        .backend = arena_format(arguments->arena, "%s", facts.backend),
        .closeness = describe_closeness(&facts),
    };
    bool agrees = agree_throughout(&verification, limit);
    bool joins_steps = !world_all(!facts.joins_steps);
    return agrees && verification.step > 1 && joins_steps ? verify_in_one_call(&verification)
                                                          : conclude(&verification, agrees);
}

static ExitStatus verify_spec(sj_program *program, const Arguments *arguments) {
    sj_program *reference = NULL;
    ExitStatus status = setup_prepare(program, arguments, PREPARE_FULLY);
    ProgramFacts facts;
    if (!status && program_facts(program, &facts) != SJ_OK)
        status = say_failure(program);
    if (!status)
        status = setup_open_reference(arguments, facts.arch, &reference);
    if (!status)
        status = setup_prepare(reference, arguments, PREPARE_AGAIN);
    if (!status)
        status = verify_pair(program, reference, arguments);
    sj_close(reference);
    return status;
}

ExitStatus command_verify(const Arguments *arguments) {
    return setup_with_program(arguments, verify_spec);
}
