// `stenjit tune`: searches for the quickest schedule, or sweeps the ones that it is given.
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "api/tuning.h"
#include "base/clock.h"
#include "base/whole_file.h"
#include "cli/bandwidth.h"
#include "cli/commands.h"
#include "cli/paths.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "cli/tune_report.h"
#include "cli/world.h"

#define USUAL_BUDGET 30.0
#define SECONDS_BETWEEN_LINES 10.0 // of progress, unless they overwrite each other
#define LEAST_SHARE_OF_BUDGET 0.05 // that a case gets, of its fair part, after others have overrun

typedef struct {
    const Arguments *arguments;
    TuneReport report;
    double start, next_line;
    const char *label;
    bool has_copy_rate;
} Tuner;

static void show_progress(void *context, const char *line) {
    Tuner *tuner = context;
    if (tuner->arguments->quiet || clock_seconds() < tuner->next_line)
        return;
    const char *stopping = signals_stop() ? "; stopping" : "";
    const char *separator = *tuner->label ? ": " : "";
    if (isatty(STDERR_FILENO)) {
        say_transient("%s%s%s%s", tuner->label, separator, line, stopping);
        return;
    }
    say_progress("%s%s%s%s", tuner->label, separator, line, stopping);
    tuner->next_line = clock_seconds() + SECONDS_BETWEEN_LINES;
}

static const char *copy_of(Arena *arena, const char *text) {
    return text ? arena_string(arena, text, strlen(text)) : NULL;
}

static void describe_machine(Tuner *tuner, sj_program *program) {
    TuneReport *report = &tuner->report;
    ProgramFacts *facts = &report->facts;
    tuner->has_copy_rate = true;
    report->copy_gb = 1e-9 * bandwidth_of_program(program);
    sj_clear_error(program);
    program_facts(program, facts);
    facts->backend = copy_of(report->arena, facts->backend);
    facts->arch = copy_of(report->arena, facts->arch);
    facts->real = copy_of(report->arena, facts->real);
    facts->gpu = copy_of(report->arena, facts->gpu);
}

static double budget_of_case(const Tuner *tuner) {
    const TuneReport *report = &tuner->report;
    double cases = (double)sweep_size(&report->plan.settings);
    double left = report->budget - (clock_seconds() - tuner->start);
    return fmax(left / (cases - report->cases.count),
                LEAST_SHARE_OF_BUDGET * report->budget / cases);
}

static ExitStatus tune_program(Tuner *tuner, sj_program *program, const Arguments *arguments,
                               TunedCase *tuned) {
    const SweepPlan *plan = &tuner->report.plan;
    ExitStatus status = setup_load(program, arguments);
    if (status)
        return status;
    if (!tuner->has_copy_rate)
        describe_machine(tuner, program);
    TuneRequest request = {budget_of_case(tuner),
                           arguments->steps == STEPS_NOT_GIVEN ? 0 : arguments->steps,
                           plan->all.count > 0,
                           plan->choices,
                           signals_stop_flag(),
                           show_progress,
                           tuner};
    tuned->tuning = program_tune(program, &request, arguments->arena);
    tuned->failure = copy_of(arguments->arena, sj_error(program));
    return STATUS_OK;
}

// One size that is too large for the memory does not end a sweep.
static ExitStatus tune_case(Tuner *tuner, int64_t number) {
    TuneReport *report = &tuner->report;
    Arguments arguments = sweep_plan_case(&report->plan, tuner->arguments, number);
    TunedCase tuned = {tuner->label = sweep_plan_label(&report->plan, report->arena, number), NULL,
                       "the tuning ended before its turn"};
    bool is_over = signals_stop() || clock_seconds() - tuner->start > report->budget;
    sj_program *program = NULL;
    ExitStatus status = STATUS_OK;
    if (number == 0 || world_all(!is_over)) {
        status = setup_open(&arguments, &program);
        status = status ? status : tune_program(tuner, program, &arguments, &tuned);
    }
    sj_close(program);
    report_add_case(report, tuned);
    return status;
}

static ExitStatus write_result(const char *path, FileWriter *writer, TuneReport *report) {
    Error error = {""};
    return !path || whole_file_write(path, writer, report, &error)
               ? STATUS_OK
               : say_error(STATUS_FAILED, "%s", error.message);
}

static ExitStatus publish(Tuner *tuner) {
    TuneReport *report = &tuner->report;
    const Arguments *arguments = tuner->arguments;
    report->seconds = clock_seconds() - tuner->start;
    report->was_interrupted = !world_all(!signals_stop());
    if (!world_is_first())
        return STATUS_OK;
    say_transient_end();
    if (report->rows.count == 0)
        return say_error(STATUS_FAILED, "%s",
                         report->was_interrupted ? "interrupted before anything was timed"
                                                 : report->cases.items[0].failure);
    if (arguments->json)
        report_print_json(report);
    else
        report_print_table(report);
    ExitStatus status = flush_results();
    status = write_result(arguments->log, report_write_log, report) ? STATUS_FAILED : status;
    return write_result(arguments->heat_map, report_write_heat_map, report) ? STATUS_FAILED
                                                                            : status;
}

static ExitStatus plan_sweep(SweepPlan *plan, const Arguments *arguments) {
    sj_program *program;
    ExitStatus status = setup_open_again(arguments, &program);
    if (!status)
        status = sweep_plan_create(plan, program, arguments);
    sj_close(program);
    if (!status && arguments->heat_map && !heat_map_fits(plan))
        return say_error(STATUS_USAGE,
                         "--heat-map needs two --sweep keys, or one whose values have "
                         "two sizes, as in --sweep block=32x4,32x8,64x4,64x8");
    return status;
}

// The log is written at the end, so its folder is tried now.
static ExitStatus check_results_can_be_written(const Arguments *arguments) {
    Error error = {""};
    ExitStatus status = paths_check(arguments);
    if (status)
        return status;
    if (world_is_first() && arguments->log && !whole_file_check(arguments->log, &error))
        status = say_error(STATUS_FAILED, "%s", error.message);
    return world_agree(status);
}

// A record is a contender here, and not the schedule in force.
static Arguments with_default_schedule(const Arguments *given) {
    Arguments arguments = *given;
    arguments.options = (NamedValues){0};
    LIST_APPEND(given->arena, arguments.options, (NamedValue){"schedule", "default"});
    for (int i = 0; i < given->options.count; i++)
        LIST_APPEND(given->arena, arguments.options, given->options.items[i]);
    return arguments;
}

ExitStatus command_tune(const Arguments *arguments) {
    if (arguments->steps == 0)
        return say_error(STATUS_USAGE, "--steps must be at least 1 for 'tune'");
    Arguments untuned = with_default_schedule(arguments);
    double unstated = arguments->sweeps.count ? INFINITY : USUAL_BUDGET;
    Tuner tuner = {&untuned,
                   {arguments->arena, arguments->operand,
                    .budget = arguments->budget > 0 ? arguments->budget : unstated},
                   .start = clock_seconds()};
    ExitStatus status = check_results_can_be_written(&untuned);
    if (!status)
        status = plan_sweep(&tuner.report.plan, &untuned);
    signals_catch_stops();
    for (int64_t i = 0; !status && i < sweep_size(&tuner.report.plan.settings); i++)
        status = tune_case(&tuner, i);
    return status ? status : publish(&tuner);
}
