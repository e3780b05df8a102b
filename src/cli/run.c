// `stenjit run`: steps a spec, and prints, logs and saves on the way and at the end.
#include <inttypes.h>
#include <math.h>

#include "base/numbers.h"
#include "cli/commands.h"
#include "cli/log_file.h"
#include "cli/run_json.h"
#include "cli/setup.h"
#include "cli/stiff_steps.h"
#include "cli/transfer.h"
#include "cli/world.h"
#include "formats/number_text.h"
#include "io/series.h"

enum { NEVER = -1 };

typedef struct {
    sj_program *program;
    const Arguments *arguments;
    Snapshot snapshot;
    LogFile log;
    int64_t reported_step;
    int64_t *saved_not_finite; // for each --save, how many such values it last wrote
    const char *first_culprit; // the first output or save to be reported with such a value
    int64_t first_culprit_step;
} Simulation;

static void note_culprit(Simulation *simulation, const char *name) {
    if (simulation->first_culprit)
        return;
    simulation->first_culprit = name;
    simulation->first_culprit_step = simulation->snapshot.step;
}

static ExitStatus save_one(Simulation *simulation, int index) {
    NamedValue save = simulation->arguments->saves.items[index];
    char path[PATH_MAX];
    Error error = {""};
    if (!series_path(save.value, simulation->snapshot.step, path, &error))
        return say_error(STATUS_FAILED, "%s", error.message);
    int64_t *not_finite = &simulation->saved_not_finite[index];
    ExitStatus status = transfer_save(simulation->program, save.name, path, not_finite);
    if (*not_finite)
        note_culprit(simulation, save.name);
    return status;
}

static ExitStatus print_outputs(const Simulation *simulation) {
    const Snapshot *snapshot = &simulation->snapshot;
    if (simulation->arguments->json)
        return STATUS_OK;
    if (simulation->arguments->every)
        printf("istep = %" PRId64 "\nt = %s\n", snapshot->step, number_short(snapshot->t).text);
    snapshot_print(snapshot);
    return flush_results();
}

// One result that cannot be written ends the run, but does not cost the others.
static ExitStatus report(Simulation *simulation) {
    Snapshot *snapshot = &simulation->snapshot;
    if (snapshot_take(snapshot, simulation->program))
        return STATUS_FAILED;
    simulation->reported_step = snapshot->step;
    for (int i = 0; i < snapshot->outputs.count; i++)
        if (!isfinite(snapshot->outputs.items[i].value))
            note_culprit(simulation, snapshot->outputs.items[i].name);
    bool has_failed = print_outputs(simulation);
    has_failed |= log_file_add(&simulation->log, snapshot);
    int saves = simulation->arguments->saves.count;
    for (int i = 0; i < saves && world_all(!sj_error(simulation->program)); i++)
        has_failed |= save_one(simulation, i);
    return world_agree(has_failed ? STATUS_FAILED : STATUS_OK);
}

// `to` is tested before a step, so the last piece may make none, and then has nothing to report.
static ExitStatus advance(Simulation *simulation, int64_t limit) {
    sj_program *program = simulation->program;
    int64_t every = simulation->arguments->every ? simulation->arguments->every : INT64_MAX;
    int64_t step = 0;
    bool has_ended = false;
    while (!has_ended) {
        if (sj_run(program, smaller(every, limit - step)) != SJ_OK ||
            !finished_steps(program, &step))
            return say_failure(program);
        has_ended = step >= limit || sj_stop_reason(program) != SJ_STOP_STEPS;
        if (step != simulation->reported_step && report(simulation))
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

static ExitStatus simulate(Simulation *simulation) {
    const Arguments *arguments = simulation->arguments;
    int64_t limit = 0;
    ExitStatus status = setup_start(simulation->program, arguments, &limit);
    if (!status)
        status = snapshot_create(&simulation->snapshot, arguments->arena, simulation->program);
    if (!status && arguments->log && world_is_first())
        status = log_file_open(&simulation->log, arguments->log, &simulation->snapshot);
    status = world_agree(status);
    if (!status)
        status = advance(simulation, limit);
    return world_agree(log_file_close(&simulation->log) ? STATUS_FAILED : status);
}

static ExitStatus check_finite(const Simulation *simulation) {
    const NamedValues *saves = &simulation->arguments->saves;
    ExitStatus status = snapshot_check_finite(&simulation->snapshot);
    for (int i = 0; i < saves->count; i++)
        if (simulation->saved_not_finite[i])
            status = say_error(STATUS_NOT_FINITE,
                               "'%s' was saved, but is not finite at %" PRId64 " of its points",
                               saves->items[i].name, simulation->saved_not_finite[i]);
    if (simulation->first_culprit && simulation->first_culprit_step < simulation->snapshot.step)
        say_warning("'%s' was not finite after step %" PRId64 ", before the end of the run",
                    simulation->first_culprit, simulation->first_culprit_step);
    return status;
}

static ExitStatus print_json(const Simulation *simulation, const Json *settings) {
    ProgramFacts facts;
    if (program_facts(simulation->program, &facts) != SJ_OK)
        return say_failure(simulation->program);
    const Snapshot *snapshot = &simulation->snapshot;
    Json json = json_start(simulation->arguments->arena);
    run_json_results(&json, snapshot, &facts, snapshot->step, facts.step_seconds);
    stiff_steps_put(&json, simulation->program);
    json_put_built(&json, "settings", settings);
    json_print(&json);
    return STATUS_OK;
}

static ExitStatus run_spec(sj_program *program, const Arguments *arguments) {
    Simulation simulation = {
        .program = program,
        .arguments = arguments,
        .reported_step = NEVER,
        .saved_not_finite = ARENA_ARRAY(arguments->arena, int64_t, arguments->saves.count),
    };
    Json settings;
    ExitStatus status = setup_prepare(program, arguments, PREPARE_QUICKLY);
    if (!status && arguments->json)
        status = run_json_settings(&settings, arguments->arena, program);
    if (!status)
        status = simulate(&simulation);
    if (!status && program_finish_compiling(program) != SJ_OK)
        status = say_failure(program);
    if (!status && !arguments->json)
        stiff_steps_say(arguments->arena, program);
    if (!status && arguments->json)
        status = print_json(&simulation, &settings);
    return status ? status : check_finite(&simulation);
}

ExitStatus command_run(const Arguments *arguments) {
    return setup_with_program(arguments, run_spec);
}
