// The text of --help.
#ifndef SJ_CLI_HELP_H
#define SJ_CLI_HELP_H

#include <stdio.h>

#include "cli/syntax.h"

void help_print_overview(FILE *stream);
void help_print_command(const CommandSyntax *command);

#endif
