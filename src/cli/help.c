#include "cli/help.h"

#include <string.h>

#include "api/internal.h"

enum { SUMMARY_COLUMN = 27 };

static void print_entry(FILE *stream, const char *name, const char *value, const char *summary) {
    int used = fprintf(stream, "  %s %s", name, value ? value : "");
    fprintf(stream, "%*s%s\n", SUMMARY_COLUMN - used, "", summary);
}

void help_print_overview(FILE *stream) {
    fputs("Usage: stenjit COMMAND [ARGUMENT] [FLAGS]\n\n"
          "Compiles a .stencil spec for the exact grid and this machine, and runs it.\n\n"
          "Commands:\n",
          stream);
    for (const CommandSyntax *command = COMMAND_SYNTAX; command->name; command++)
        print_entry(stream, command->name, command->operand, command->summary);
    fputs("\n`stenjit COMMAND --help` lists a command's flags.\n"
          "`stenjit --version` prints the version.\n\n"
          "Exit status: 0 for success; 1 for a bad spec, file or run; 2 for a bad command\n"
          "line; 3 for a run that blew up, or ended with a non-finite output or saved value.\n",
          stream);
}

static void print_schedule_keys(void) {
    const char *keys = program_schedule_help();
    size_t length = strlen(keys);
    printf("\nSchedule keys:\n%s%s", keys, length && keys[length - 1] == '\n' ? "" : "\n");
}

void help_print_command(const CommandSyntax *command) {
    printf("Usage: stenjit %s", command->name);
    if (command->operand)
        printf(" %s", command->operand);
    printf("%s\n\n%s.\n\nFlags:\n", command->groups ? " [FLAGS]" : "", command->summary);
    for (const FlagSyntax *flag = FLAG_SYNTAX; flag->name; flag++)
        if (flag->group & command->groups)
            print_entry(stdout, flag->name, flag->value, flag->summary);
    print_entry(stdout, "--help", NULL, "print this text");
    if (command->details)
        printf("\n%s", command->details);
    if (command->groups & GROUP_SPEC)
        print_schedule_keys();
}
