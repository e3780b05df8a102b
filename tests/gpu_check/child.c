// Starts a check's process, and turns its status and output into a row.
#include "child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "jit/files.h"
#include "verdict.h"

enum { MOST_SHOWN_BYTES = 2000, MILLISECONDS_TO_DIE = 3000 };

void *map_shared(Arena *arena, size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        arena_fail(arena, "out of memory");
    return memory;
}

static _Noreturn void run_check(const Checklist *checklist, const Child *child) {
    Check *check = child->check;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(child->output, STDOUT_FILENO);
    dup2(child->output, STDERR_FILENO);
    collect_rows_in(child->extra);
    if (check->function) {
        check->function(checklist, check->subject);
        fail_check("the check gave no verdict");
    }
    LIST_APPEND(checklist->arena, check->command, NULL);
    execv(check->command.items[0], (char *const *)check->command.items);
    fail_check("cannot run %s: %s", check->command.items[0], strerror(errno));
}

static const char *read_output(const Checklist *checklist, const Child *child) {
    Bytes output = {0};
    const char *text =
        read_file(child->output, &output) ? arena_format(checklist->arena, "%s", output.data) : "";
    free(output.data);
    return text;
}

static void show_failure(const Check *check, const char *output) {
    printf("%s failed: %s\n", check->row.name, check->row.detail);
    for (int i = 0; i < check->command.count; i++)
        printf("%s%c", check->command.items[i], i + 1 < check->command.count ? ' ' : '\n');
    printf("%.*s\n", MOST_SHOWN_BYTES, output);
}

static void release(const Checklist *checklist, Child *child) {
    Check *check = child->check;
    if (check->row.outcome == FAILED)
        show_failure(check, read_output(checklist, child));
    else if (check->shows_output)
        fputs(read_output(checklist, child), stdout);
    check->extra = arena_copy(checklist->arena, child->extra, sizeof *child->extra);
    munmap(child->extra, sizeof *child->extra);
    close(child->output);
    child->check = NULL;
}

Child child_start(const Checklist *checklist, Check *check) {
    Child child = {.check = check,
                   .output = memory_file_create("", 0, FIRST_PRIVATE_DESCRIPTOR),
                   .extra = map_shared(checklist->arena, sizeof(ExtraRows)),
                   .start = clock_seconds()};
    fflush(stdout);
    child.process = child.output < 0 ? -1 : fork();
    if (child.process == 0)
        run_check(checklist, &child);
    if (child.process > 0) {
        // The child does the same, but may be stopped before it gets there.
        setpgid(child.process, child.process);
        return child;
    }
    conclude(check, FAILED, "cannot start a process: %s", strerror(errno));
    release(checklist, &child);
    return child;
}

// The first line that speaks of an error if one is wanted, or else the last.
static const char *telling_line(const Checklist *checklist, const char *output, bool wants_error) {
    const char *chosen = "";
    char *rest = arena_format(checklist->arena, "%s", output);
    for (const char *line; (line = strtok_r(rest, "\n", &rest));) {
        chosen = line;
        if (wants_error && strcasestr(line, "error"))
            break;
    }
    return chosen;
}

static void conclude_from_status(const Checklist *checklist, const Child *child, int status) {
    Check *check = child->check;
    if (WIFSIGNALED(status)) {
        conclude(check, FAILED, "it crashed: %s", strsignal(WTERMSIG(status)));
        return;
    }
    Outcome outcome = WEXITSTATUS(status) == 0 ? PASSED : FAILED;
    if (check->function && WEXITSTATUS(status) == STATUS_SKIPPED)
        outcome = SKIPPED;
    const char *line = telling_line(checklist, read_output(checklist, child), outcome == FAILED);
    if (*line)
        conclude(check, outcome, "%s", check->shows_output ? "its report is above" : line);
    else
        conclude(check, outcome, "status %d, with no output", WEXITSTATUS(status));
}

bool child_poll(const Checklist *checklist, Child *child) {
    int status;
    if (waitpid(child->process, &status, WNOHANG) != child->process)
        return false;
    conclude_from_status(checklist, child, status);
    release(checklist, child);
    return true;
}

// A process that is stuck in the driver may never die, so the wait is limited.
void child_stop(const Checklist *checklist, Child *child, Outcome outcome, const char *reason) {
    kill(-child->process, SIGKILL);
    for (int i = 0; i < MILLISECONDS_TO_DIE && waitpid(child->process, NULL, WNOHANG) == 0; i++)
        usleep(1000);
    conclude(child->check, outcome, "%s", reason);
    release(checklist, child);
}
