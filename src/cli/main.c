// The `stenjit` command: finds what was asked for, runs it, and sees that its results got out.
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/help.h"
#include "cli/signals.h"
#include "cli/world.h"

typedef struct {
    Arena arena;
    char *const *words;
    ExitStatus status;
} Invocation;

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(char *const *words) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (is_help(*words))
            return true;
    return false;
}

static ExitStatus refuse_unknown_command(const char *name) {
    Suggestion near = {.typed = name};
    for (const CommandSyntax *command = COMMAND_SYNTAX; command->name; command++)
        suggestion_consider(&near, command->name);
    suggestion_consider(&near, "--help");
    suggestion_consider(&near, "--version");
    if (near.best)
        return say_error(STATUS_USAGE, "unknown command '%s'%s", name, suggestion_text(&near));
    if (strstr(name, ".stencil"))
        return say_error(STATUS_USAGE, "a command comes first, as in `stenjit run %s`", name);
    if (name[0] == '-')
        return say_error(STATUS_USAGE, "a command comes before '%s'; see `stenjit --help`", name);
    return say_error(STATUS_USAGE, "unknown command '%s'; see `stenjit --help`", name);
}

typedef struct {
    const CommandSyntax *command; // NULL if there is nothing left to do
    Arguments arguments;
} Request;

static ExitStatus read_flags(Request *request, Arena *arena, const CommandSyntax *command,
                             char *const *words) {
    if (asks_for_help(words)) {
        help_print_command(command);
        return STATUS_OK;
    }
    request->command = command;
    return arguments_parse(&request->arguments, arena, command, words);
}

static ExitStatus read_request(Request *request, Arena *arena, char *const *words) {
    if (!words[0]) {
        if (world_is_first())
            help_print_overview(stderr);
        return STATUS_USAGE;
    }
    if (is_help(words[0])) {
        help_print_overview(stdout);
        return STATUS_OK;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("stenjit %s\n", sj_version());
        return STATUS_OK;
    }
    for (const CommandSyntax *command = COMMAND_SYNTAX; command->name; command++)
        if (strcmp(command->name, words[0]) == 0)
            return read_flags(request, arena, command, words + 1);
    return refuse_unknown_command(words[0]);
}

// Ranks that went different ways would wait for each other for ever.
static ExitStatus check_ranks_are_alike(const Request *request) {
    uint64_t outline = request->command ? arguments_outline(&request->arguments) +
                                              (uint64_t)(request->command - COMMAND_SYNTAX)
                                        : 0;
    if (ranks_are_alike(world_ranks(), outline))
        return STATUS_OK;
    world_note_common_failure();
    return say_error(STATUS_USAGE, "the ranks were given different commands or flags; set "
                                   "STENJIT_MPI=0 if each task should run a copy of its own");
}

// A command with no spec has nothing to share, so the first rank runs it alone.
static ExitStatus dispatch(Arena *arena, char *const *words) {
    Request request = {0};
    ExitStatus status = world_agree(read_request(&request, arena, words));
    if (!status)
        status = check_ranks_are_alike(&request);
    if (status || !request.command)
        return status;
    bool takes_part = world_is_first() || (request.command->groups & GROUP_SPEC);
    return takes_part ? request.command->execute(&request.arguments) : STATUS_OK;
}

// Only a lack of memory unwinds this. The process then ends, which releases what it held.
static void invoke(void *context) {
    Invocation *invocation = context;
    invocation->status = dispatch(&invocation->arena, invocation->words);
}

int main(int argc, char **argv) {
    // The first file that was opened would take its place, and receive the results.
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
        return say_error(STATUS_FAILED, "cannot write to standard output: it is closed");

    // A closed pipe or a limit on file size is then a failed write, with a message and a clean-up.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    if (world_start())
        return STATUS_FAILED;
    Invocation invocation = {.words = argv + (argc > 0)};
    Error error = {""};
    if (!arena_try(&invocation.arena, &error, invoke, &invocation))
        invocation.status = say_error(STATUS_FAILED, "%s", error.message);
    arena_destroy(&invocation.arena);
    bool is_alone = !world_ranks();
    ExitStatus status = world_end(flush_results() ? STATUS_FAILED : invocation.status);
    if (status > STATUS_SIGNAL && is_alone)
        signals_die_of((int)status - STATUS_SIGNAL);
    return (int)status;
}
