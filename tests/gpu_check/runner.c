// Keeps a number of children busy, and stops those that overstay.
#include "runner.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "child.h"

enum { POLL_MICROSECONDS = 10000 };

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
}

// An ignored SIGCHLD, if inherited, would take away the children's statuses.
void catch_interruptions(void) {
    signal(SIGCHLD, SIG_DFL);
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
}

bool was_interrupted(void) {
    return is_interrupted;
}

static const char *reason_to_give_up(double deadline) {
    if (is_interrupted)
        return "interrupted";
    return clock_seconds() > deadline ? "out of time; --budget allows more" : NULL;
}

static void watch(const Checklist *checklist, Child *child, Allowance allowance) {
    if (child_poll(checklist, child))
        return;
    int limit = checklist->options.limit_seconds;
    const char *reason = reason_to_give_up(allowance.end);
    if (clock_seconds() > child->start + limit)
        child_stop(checklist, child, FAILED,
                   arena_format(checklist->arena, "no end after %d s", limit));
    else if (reason)
        child_stop(checklist, child, SKIPPED, reason);
}

static void start(const Checklist *checklist, Child *child, Check *check, Allowance allowance) {
    if (!check->function && !check->command.count)
        return;
    const char *reason = reason_to_give_up(allowance.last_start);
    if (reason)
        conclude(check, SKIPPED, "%s", reason);
    else
        *child = child_start(checklist, check);
}

void run_checks(const Checklist *checklist, int first, Allowance allowance) {
    Child children[MOST_JOBS] = {0};
    int next = first;
    for (bool is_busy = true; is_busy; usleep(POLL_MICROSECONDS)) {
        is_busy = false;
        for (Child *child = children; child < children + allowance.jobs; child++) {
            if (child->check)
                watch(checklist, child, allowance);
            while (!child->check && next < checklist->checks.count)
                start(checklist, child, checklist->checks.items[next++], allowance);
            is_busy |= child->check != NULL;
        }
    }
}
