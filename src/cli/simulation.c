#include "cli/simulation.h"

#include <inttypes.h>

#include "api/internal.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "cli/checkpoint_file.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "cli/world.h"

static ExitStatus agree_on_program(const Simulation *simulation) {
    return world_agree(sj_error(simulation->program) ? say_failure(simulation->program)
                                                     : STATUS_OK);
}

static Milestone milestone(const Simulation *simulation) {
    Milestone now = {simulation->step, .clock = clock_seconds()};
    sj_get(simulation->program, "t", &now.t);
    return now;
}

static void start_watching(Simulation *simulation) {
    sj_program *program = simulation->program;
    ProgramFacts facts = {.steps_per_pass = 1};
    program_facts(program, &facts);
    simulation->pace = pace_create(facts.steps_per_pass, simulation->arguments->checkpoint);
    if (!world_ranks())
        program_pause_on(program, signals_news_flag());
    if (!simulation->arguments->allows_nonfinite && !simulation->has_ended) {
        double start = clock_seconds();
        simulation->watch = watch_create(simulation->arguments->arena, program, simulation->step);
        pace_after_check(&simulation->pace, clock_seconds() - start);
    }
    RunGoal goal = {simulation->limit, .advances_time = program_advances_time(program),
                    .cells_per_step = facts.cells_per_step};
    program_end_time(program, &goal.end_time);
    simulation->progress = progress_create(goal, milestone(simulation));
}

// Until there are steps to lose, SIGINT and SIGTERM end the process, and spare an older checkpoint.
static ExitStatus begin(Simulation *simulation) {
    sj_program *program = simulation->program;
    const Arguments *arguments = simulation->arguments;
    if (arguments->resume && sj_resume(program, arguments->resume) != SJ_OK)
        return agree_on_program(simulation);
    if (world_agree(setup_start(program, arguments, &simulation->limit)))
        return STATUS_FAILED;
    finished_steps(program, &simulation->step);
    program_has_ended(program, &simulation->has_ended);
    simulation->has_ended |= simulation->step >= simulation->limit;
    if (simulation->step > simulation->limit)
        say_warning("the checkpoint is at step %" PRId64 ", past the %" PRId64 " asked for; the "
                    "count is the total, so raise --steps to go on",
                    simulation->step, simulation->limit);
    else if (arguments->resume && !arguments->quiet)
        say_progress("resuming from '%s' at step %" PRId64, arguments->resume, simulation->step);
    start_watching(simulation);
    if (agree_on_program(simulation))
        return STATUS_FAILED;
    if (arguments->checkpoint)
        signals_catch_stops();
    return reports_open(&simulation->reports,
                        arguments->resume ? simulation->step : JOURNAL_NOT_RESUMED);
}

static bool has_blown_up(Simulation *simulation) {
    Watch *watch = &simulation->watch;
    if (watch->program && watch->step != simulation->step) {
        double start = clock_seconds();
        watch_check(watch, simulation->step);
        pace_after_check(&simulation->pace, clock_seconds() - start);
    }
    return watch->culprit != NULL;
}

// A resumed run does not write the rows before its checkpoint again, so they must be on the disk
// first.
static ExitStatus write_checkpoint(Simulation *simulation, bool says_so) {
    if (reports_sync(&simulation->reports))
        return STATUS_FAILED;
    return checkpoint_file_write(simulation->program, simulation->arguments->checkpoint,
                                 simulation->step, says_so && !simulation->arguments->quiet);
}

// A solve or a test often meets the NaN before the watch does.
static ExitStatus say_failed_step(Simulation *simulation) {
    sj_program *program = simulation->program;
    ExitStatus status = agree_on_program(simulation);
    sj_clear_error(program);
    if (finished_steps(program, &simulation->step) &&
        watch_check(&simulation->watch, simulation->step))
        say_progress("by then '%s' was not finite, as it had been after step %" PRId64,
                     simulation->watch.culprit, simulation->watch.step_before);
    return status;
}

static ExitStatus make_piece(Simulation *simulation, Pulse *pulse) {
    sj_program *program = simulation->program;
    int64_t every = simulation->arguments->every;
    int64_t steps = smaller(simulation->pace.steps, simulation->limit - simulation->step);
    if (every)
        steps = smaller(steps, every - simulation->step % every);
    double start = clock_seconds();
    if (sj_run(program, steps) != SJ_OK)
        return say_failed_step(simulation);
    steps = sj_steps_made(program);
    simulation->step += steps;
    simulation->has_ended =
        simulation->step >= simulation->limit || sj_stop_reason(program) != SJ_STOP_STEPS;
    *pulse = pace_after_piece(&simulation->pace, steps, clock_seconds() - start);
    return STATUS_OK;
}

static ExitStatus report(Simulation *simulation) {
    const Reports *reports = &simulation->reports;
    bool is_repeat = reports->has_reported && reports->snapshot.step == simulation->step;
    return is_repeat ? STATUS_OK : reports_make(&simulation->reports);
}

static ExitStatus stop_for_signal(const Simulation *simulation, int signal_number) {
    world_note_common_failure();
    return say_error((ExitStatus)(STATUS_SIGNAL + signal_number),
                     "stopped by %s after step %" PRId64 "; --resume goes on from the checkpoint",
                     signals_name(signal_number), simulation->step);
}

// The report comes before the checkpoint, so a resumed run never owes one. The last is made again
// by a resumed run, so its failure need not cost the checkpoint.
static ExitStatus pause_between_pieces(Simulation *simulation, Pulse pulse) {
    const Arguments *arguments = simulation->arguments;
    bool is_asked = pulse.stop_signal || pulse.wants_checkpoint;
    bool is_due =
        simulation->has_ended || (arguments->every && simulation->step % arguments->every == 0);
    bool keeps_state = arguments->checkpoint && (is_due || is_asked);
    ExitStatus status = is_due ? report(simulation) : STATUS_OK;
    if (status && !(simulation->has_ended && world_all(!sj_error(simulation->program))))
        return status;
    bool must_check = simulation->has_ended || keeps_state || simulation->reports.saw_not_finite;
    if ((must_check || pulse.can_afford_check) && has_blown_up(simulation)) {
        simulation->has_ended = true;
        return status ? status : report(simulation);
    }
    if (keeps_state && write_checkpoint(simulation, is_asked))
        return STATUS_FAILED;
    if (!status && pulse.stop_signal && !simulation->has_ended)
        return stop_for_signal(simulation, pulse.stop_signal);
    return status;
}

static ExitStatus advance(Simulation *simulation) {
    ExitStatus status = STATUS_OK;
    do {
        Pulse pulse = {0};
        if (!simulation->has_ended)
            status = make_piece(simulation, &pulse);
        if (!status)
            status = pause_between_pieces(simulation, pulse);
        if (!status && !simulation->has_ended && !simulation->arguments->quiet)
            progress_show(&simulation->progress, milestone(simulation));
    } while (!status && !simulation->has_ended);
    say_transient_end();
    return status ? status : agree_on_program(simulation);
}

ExitStatus simulation_run(Simulation *simulation) {
    ExitStatus status = begin(simulation);
    if (!status)
        status = advance(simulation);
    return reports_close(&simulation->reports) ? STATUS_FAILED : status;
}
