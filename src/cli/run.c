// `stenjit run`: prepares a spec, simulates it, and says how that ended.
#include "cli/commands.h"
#include "cli/run_json.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "cli/simulation.h"
#include "cli/stiff_steps.h"

static ExitStatus print_json(const Simulation *simulation, const Json *settings) {
    ProgramFacts facts;
    if (program_facts(simulation->program, &facts) != SJ_OK)
        return say_failure(simulation->program);
    const Snapshot *snapshot = &simulation->reports.snapshot;
    Json json = json_start(simulation->arguments->arena);
    run_json_results(&json, snapshot, &facts, snapshot->step, facts.step_seconds);
    stiff_steps_put(&json, simulation->program);
    json_put_built(&json, "settings", settings);
    json_print(&json);
    return STATUS_OK;
}

static ExitStatus check_finite(const Simulation *simulation) {
    ExitStatus status = reports_check_finite(&simulation->reports);
    return simulation->watch.culprit ? watch_say(&simulation->watch) : status;
}

// A signal to the whole job would also reach a compiler in the background, and fail the run before
// its checkpoint.
static ExitStatus run_spec(sj_program *program, const Arguments *arguments) {
    Simulation simulation = {.program = program, .arguments = arguments};
    Json settings;
    ExitStatus status = setup_check_loads(program, arguments);
    if (!status)
        status = reports_create(&simulation.reports, program, arguments);
    if (!status)
        status = setup_prepare(program, arguments,
                               arguments->checkpoint ? PREPARE_FULLY : PREPARE_QUICKLY);
    if (!status && arguments->json)
        status = run_json_settings(&settings, arguments->arena, program);
    if (!status)
        status = simulation_run(&simulation);
    if (!status && program_finish_compiling(program) != SJ_OK)
        status = say_failure(program);
    if (!status && !arguments->json)
        stiff_steps_say(arguments->arena, program);
    if (!status && arguments->json)
        status = print_json(&simulation, &settings);
    return status ? status : check_finite(&simulation);
}

ExitStatus command_run(const Arguments *arguments) {
    if (arguments->checkpoint)
        signals_catch_saves();
    return setup_with_program(arguments, run_spec);
}
