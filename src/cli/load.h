// Filling a field from a file.
#ifndef SJ_CLI_LOAD_H
#define SJ_CLI_LOAD_H

#include "cli/arguments.h"

// Among ranks it is collective. With `warns`, it says so if it had to change any values.
ExitStatus load_field(sj_program *program, Arena *arena, NamedValue named, bool warns);

#endif
