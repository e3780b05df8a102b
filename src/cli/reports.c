#include "cli/reports.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/world.h"
#include "formats/number_text.h"

static ExitStatus say_unless(bool succeeded, const Error *error) {
    return succeeded ? STATUS_OK : say_error(STATUS_FAILED, "%s", error->message);
}

ExitStatus reports_create(Reports *reports, sj_program *program, const Arguments *arguments) {
    *reports = (Reports){program, .arguments = arguments};
    return saves_create(&reports->saves, program, arguments);
}

static ExitStatus open_log(Reports *reports, int64_t resumed_step) {
    const Snapshot *snapshot = &reports->snapshot;
    Text header = {.arena = reports->arguments->arena};
    text_append(&header, "step,t");
    for (int i = 0; i < snapshot->outputs.count; i++)
        text_format(&header, ",%s", snapshot->outputs.items[i].name);
    text_append(&header, "\n");
    Error error = {""};
    JournalForm form = {text_string(&header), .before_step = "", .trailer = ""};
    return say_unless(
        journal_open(&reports->log, reports->arguments->log, form, resumed_step, &error), &error);
}

static ExitStatus for_each_journal(Reports *reports, bool (*work)(Journal *journal, Error *error)) {
    Error error = {""};
    bool succeeded = work(&reports->log, &error);
    for (int i = 0; reports->saves && i < reports->arguments->saves.count; i++)
        succeeded &= work(&reports->saves[i].collection, &error);
    return world_agree(say_unless(succeeded, &error));
}

ExitStatus reports_open(Reports *reports, int64_t resumed_step) {
    const Arguments *arguments = reports->arguments;
    ExitStatus status = snapshot_create(&reports->snapshot, arguments->arena, reports->program);
    if (!status && arguments->log && world_is_first())
        status = open_log(reports, resumed_step);
    status = world_agree(status);
    for (int i = 0; !status && i < arguments->saves.count; i++)
        status = save_open(&reports->saves[i], resumed_step);
    return status ? status : for_each_journal(reports, journal_start);
}

static void note_culprit(Reports *reports, const char *name) {
    reports->saw_not_finite = true;
    if (reports->first_culprit)
        return;
    reports->first_culprit = name;
    reports->first_culprit_step = reports->snapshot.step;
}

static ExitStatus print_outputs(const Reports *reports) {
    const Snapshot *snapshot = &reports->snapshot;
    if (reports->arguments->json)
        return STATUS_OK;
    say_transient_end();
    if (reports->arguments->every)
        printf("istep = %" PRId64 "\nt = %s\n", snapshot->step, number_short(snapshot->t).text);
    snapshot_print(snapshot);
    return flush_results();
}

static ExitStatus log_outputs(Reports *reports) {
    const Snapshot *snapshot = &reports->snapshot;
    if (!journal_begin_row(&reports->log, snapshot->step))
        return STATUS_OK;
    fprintf(reports->log.file, ",%s", number_full(snapshot->t).text);
    for (int i = 0; i < snapshot->outputs.count; i++)
        fprintf(reports->log.file, ",%s", number_full(snapshot->outputs.items[i].value).text);
    Error error = {""};
    return say_unless(journal_end_row(&reports->log, &error), &error);
}

// One result that cannot be written ends the run, but does not cost the others.
ExitStatus reports_make(Reports *reports) {
    Snapshot *snapshot = &reports->snapshot;
    if (snapshot_take(snapshot, reports->program))
        return STATUS_FAILED;
    reports->has_reported = true;
    reports->saw_not_finite = false;
    for (int i = 0; i < snapshot->outputs.count; i++)
        if (!isfinite(snapshot->outputs.items[i].value))
            note_culprit(reports, snapshot->outputs.items[i].name);
    bool has_failed = print_outputs(reports);
    has_failed |= log_outputs(reports);
    int count = reports->arguments->saves.count;
    for (int i = 0; i < count && world_all(!sj_error(reports->program)); i++) {
        has_failed |= save_write(&reports->saves[i], snapshot->step, snapshot->t);
        if (reports->saves[i].not_finite)
            note_culprit(reports, reports->saves[i].name);
    }
    return world_agree(has_failed ? STATUS_FAILED : STATUS_OK);
}

ExitStatus reports_sync(Reports *reports) {
    return for_each_journal(reports, journal_sync);
}

ExitStatus reports_close(Reports *reports) {
    return for_each_journal(reports, journal_close);
}

ExitStatus reports_check_finite(const Reports *reports) {
    ExitStatus status = snapshot_check_finite(&reports->snapshot);
    for (int i = 0; i < reports->arguments->saves.count; i++)
        if (reports->saves[i].not_finite)
            status = say_error(STATUS_NOT_FINITE,
                               "'%s' was saved, but is not finite at %" PRId64 " of its points",
                               reports->saves[i].name, reports->saves[i].not_finite);
    if (reports->first_culprit && reports->first_culprit_step < reports->snapshot.step)
        say_warning("'%s' was not finite after step %" PRId64 ", before the end of the run",
                    reports->first_culprit, reports->first_culprit_step);
    return status;
}
