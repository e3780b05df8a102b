// The command line, parsed.
#ifndef SJ_CLI_ARGUMENTS_H
#define SJ_CLI_ARGUMENTS_H

#include <stdint.h>

#include "base/arena.h"
#include "cli/message.h"

enum { STEPS_NOT_GIVEN = -1 };

typedef struct {
    const char *name, *value;
} NamedValue;

typedef LIST(NamedValue) NamedValues;

typedef struct {
    Arena *arena;        // lasts as long as the command
    const char *operand; // the spec's path, or the action of `cache`
    const char *file;    // that follows the action
    NamedValues options; // for sj_set_option
    NamedValues sets, loads, saves, sweeps;
    NamedValues ranges; // the name is empty in one for all pictures
    NamedValue slice;   // NULLs if not given
    const char *log, *heat_map, *checkpoint, *resume;
    double budget; // 0 if not given
    int64_t steps;
    int64_t every; // 0 if not given
    int64_t ranks; // that `check` is to assume; 0 if not given
    bool json, quiet, records, allows_nonfinite;
} Arguments;

typedef struct CommandSyntax CommandSyntax;

// Parses the words after the command's name, which end with NULL and are borrowed.
ExitStatus arguments_parse(Arguments *arguments, Arena *arena, const CommandSyntax *command,
                           char *const *words);

// A hash of what decides which calls a command makes. It leaves out the paths and options that
// ranks may each have their own of, such as --device.
uint64_t arguments_outline(const Arguments *arguments);

#endif
