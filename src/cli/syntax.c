#include "cli/syntax.h"

#include "cli/commands.h"

enum { ANY_SPEC = GROUP_SPEC | GROUP_JSON };

const CommandSyntax COMMAND_SYNTAX[] = {
    {"run", "SPEC", ANY_SPEC | GROUP_STEPPING | GROUP_RECORDING, command_run,
     "Run a spec and print its outputs"},
    {"check", "SPEC", ANY_SPEC, command_check, "Report errors and warnings, and print the plan"},
    {"emit", "SPEC", ANY_SPEC, command_emit, "Print the generated source"},
    {"compile", "SPEC", ANY_SPEC, command_compile, "Fill the cache, and run nothing"},
    {"verify", "SPEC", ANY_SPEC | GROUP_STEPPING, command_verify,
     "Compare each step with the reference interpreter"},
    {"bench", "SPEC", ANY_SPEC | GROUP_STEPPING, command_bench, "Warm up, then time the steps"},
    {"tune", "SPEC", ANY_SPEC, NULL, NULL},
    {"cache", "list|clear|path", 0, command_cache, "Manage the cache of compiled kernels"},
    {"doctor", NULL, GROUP_JSON, command_doctor, "Say what works here, and how to get the rest"},
    {0},
};

const FlagSyntax FLAG_SYNTAX[] = {
    {"--steps", "N", GROUP_STEPPING, FLAG_STEPS, NULL,
     "make at most N steps; `to` and `until` still apply"},
    {"--load", "FIELD=FILE", GROUP_STEPPING, FLAG_LOAD, NULL,
     "start a field from a .npy file (repeatable)"},
    {"--save", "NAME=FILE", GROUP_RECORDING, FLAG_SAVE, NULL,
     "save a field or grid output as .npy (repeatable)"},
    {"--every", "N", GROUP_RECORDING, FLAG_EVERY, NULL,
     "report every N steps; {step} in FILE is the step"},
    {"--log", "FILE.csv", GROUP_RECORDING, FLAG_LOG, NULL,
     "write the step, t and the outputs as a table"},
    {"--checkpoint", "FILE", GROUP_RECORDING, FLAG_NOT_BUILT, NULL, NULL},
    {"--resume", "FILE", GROUP_RECORDING, FLAG_NOT_BUILT, NULL, NULL},
    {"--arch", "A", GROUP_SPEC, FLAG_OPTION, "arch",
     "make code for this, such as avx2, sm_90 or gfx90a"},
    {"--set", "NAME=VALUE", GROUP_SPEC, FLAG_SET, NULL,
     "replace a const, scalar or axis size (repeatable)"},
    {"--backend", "NAME", GROUP_SPEC, FLAG_OPTION, "backend",
     "auto (the default), cuda, hip, cpu, tcc or reference"},
    {"--device", "N", GROUP_SPEC, FLAG_OPTION, "device", "which GPU, counted from 0"},
    {"--threads", "N", GROUP_SPEC, FLAG_OPTION, "threads", "how many threads"},
    {"--real", "f32|f64", GROUP_SPEC, FLAG_OPTION, "real", "the precision of grid arithmetic"},
    {"--flush-denormals", NULL, GROUP_SPEC, FLAG_OPTION, "flush-denormals",
     "treat denormal numbers as zero, for speed"},
    {"--schedule", "TEXT", GROUP_SPEC, FLAG_OPTION, "schedule",
     "KEY=VALUE,... or naive or default"},
    {"-I", "DIR", GROUP_SPEC, FLAG_OPTION, "include", "also look for includes in DIR (repeatable)"},
    {"--json", NULL, GROUP_JSON, FLAG_JSON, NULL, "print one JSON object"},
    {"--quiet", NULL, GROUP_SPEC, FLAG_QUIET, NULL, "print no progress; warnings remain"},
    {0},
};
