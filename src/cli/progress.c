#include "cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

// In seconds. In a log, the pause between lines grows with the time that has passed.
#define TERMINAL_DELAY 1.0
#define TERMINAL_PAUSE 0.2
#define LOG_DELAY 5.0
#define LONGEST_LOG_PAUSE 300.0

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

Progress progress_create(RunGoal goal, Milestone start) {
    bool is_on_terminal = isatty(STDERR_FILENO);
    return (Progress){goal, start, is_on_terminal,
                      start.clock + (is_on_terminal ? TERMINAL_DELAY : LOG_DELAY)};
}

static PRINTF_LIKE(2, 3) void add(char *line, const char *format, ...) {
    size_t used = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, PROGRESS_CAPACITY - used, format, arguments);
    va_end(arguments);
}

static void add_time_left(char *line, double seconds) {
    double whole = ceil(seconds);
    if (whole < MINUTE)
        add(line, ", %.0f s left", whole);
    else if (whole < HOUR)
        add(line, ", %.0f min %.0f s left", floor(whole / MINUTE), fmod(whole, MINUTE));
    else if (whole < 2 * DAY)
        add(line, ", %.0f h %.0f min left", floor(whole / HOUR), floor(fmod(whole, HOUR) / MINUTE));
    else
        add(line, ", %.3g days left", whole / DAY);
}

// At the mean rate so far, to whichever end comes first. Infinite if neither is in sight.
static double steps_left(const Progress *progress, Milestone now) {
    const RunGoal *goal = &progress->goal;
    double by_count =
        goal->step_limit == INT64_MAX ? INFINITY : (double)(goal->step_limit - now.step);
    double time_step = (now.t - progress->start.t) / (double)(now.step - progress->start.step);
    return time_step > 0 ? fmin(by_count, fmax(0, goal->end_time - now.t) / time_step) : by_count;
}

void progress_format(const Progress *progress, Milestone now, char line[PROGRESS_CAPACITY]) {
    double rate = (double)(now.step - progress->start.step) / (now.clock - progress->start.clock);
    double cells = rate * progress->goal.cells_per_step;
    double left = steps_left(progress, now);
    snprintf(line, PROGRESS_CAPACITY, "step %" PRId64, now.step);
    if (isfinite(left))
        add(line, " (%.0f%%)", floor(100 * (double)now.step / ((double)now.step + left)));
    if (progress->goal.advances_time)
        add(line, ", t = %.4g", now.t);
    add(line, rate < 100 ? ", %.3g steps/s" : ", %.0f steps/s", rate);
    if (cells >= 1e6)
        add(line, cells < 1e9 ? ", %.0f Mcell/s" : ", %.2f Gcell/s",
            cells / (cells < 1e9 ? 1e6 : 1e9));
    if (isfinite(left))
        add_time_left(line, left / rate);
}

void progress_show(Progress *progress, Milestone now) {
    if (now.clock < progress->next_line || now.step == progress->start.step)
        return;
    char line[PROGRESS_CAPACITY];
    progress_format(progress, now, line);
    if (progress->is_on_terminal)
        say_transient("%s", line);
    else
        say_progress("%s", line);
    double log_pause = fmin(now.clock - progress->start.clock, LONGEST_LOG_PAUSE);
    progress->next_line = now.clock + (progress->is_on_terminal ? TERMINAL_PAUSE : log_pause);
}
