// The tables of commands and flags, from which both the parser and the help are made.
#ifndef SJ_CLI_SYNTAX_H
#define SJ_CLI_SYNTAX_H

#include "cli/arguments.h"

// Each entry for a flag is in one group, and a command takes whole groups.
enum {
    GROUP_SPEC = 1 << 0,
    GROUP_STEPPING = 1 << 1,
    GROUP_RECORDING = 1 << 2,
    GROUP_JSON = 1 << 3,
    GROUP_TUNING = 1 << 4,
    GROUP_CACHE = 1 << 5,
    GROUP_CHECKING = 1 << 6,
};

struct CommandSyntax {
    const char *name;
    const char *operand; // as the help shows it; NULL if it takes none
    int groups;
    ExitStatus (*execute)(const Arguments *arguments);
    const char *summary;
    const char *details; // for the end of its help, or NULL
};

typedef enum {
    FLAG_OPTION, // handed to sj_set_option
    FLAG_SET,
    FLAG_LOAD,
    FLAG_SAVE,
    FLAG_LOG,
    FLAG_STEPS,
    FLAG_EVERY,
    FLAG_RANKS,
    FLAG_BUDGET,
    FLAG_SWEEP,
    FLAG_HEAT_MAP,
    FLAG_RECORDS,
    FLAG_JSON,
    FLAG_QUIET,
    FLAG_RANGE,
    FLAG_SLICE,
    FLAG_CHECKPOINT,
    FLAG_RESUME,
    FLAG_ALLOW_NONFINITE,
} FlagKind;

typedef struct {
    const char *name;
    const char *value; // as the help shows it; NULL if it takes none
    int group;
    FlagKind kind;
    const char *option; // the library's name for it
    const char *summary;
} FlagSyntax;

// Both end with an entry that has no name.
extern const CommandSyntax COMMAND_SYNTAX[];
extern const FlagSyntax FLAG_SYNTAX[];

#endif
