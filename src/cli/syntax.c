#include "cli/syntax.h"

#include "cli/commands.h"

enum { ANY_SPEC = GROUP_SPEC | GROUP_JSON };

static const char TUNE_DETAILS[] =
    "--sweep takes a schedule key of the back end, or a const, scalar or axis size of the spec.\n"
    "Without it, the search changes every key that --schedule does not give:\n"
    "  on a CPU  depth, time-tile, threads, unroll, tile, nontemporal, x-strip, x-prefetch\n"
    "  on a GPU  depth, form, block, map, width, unroll, chunk, shared, bounds\n"
    "Ctrl-C ends it early, and keeps the best so far.\n";

static const char CACHE_DETAILS[] =
    "Actions:\n"
    "  path                    print the folder\n"
    "  list                    list the binaries\n"
    "  clear                   remove the binaries\n"
    "  records                 list the tuning records\n"
    "  export [FILE]           write all the tuning records as text\n"
    "  import FILE             add the tuning records of such a file\n";

const CommandSyntax COMMAND_SYNTAX[] = {
    {"run", "SPEC", ANY_SPEC | GROUP_STEPPING | GROUP_RECORDING, command_run,
     "Run a spec and print its outputs", NULL},
    {"check", "SPEC", ANY_SPEC | GROUP_CHECKING, command_check,
     "Report errors and warnings, and print the plan", NULL},
    {"emit", "SPEC", ANY_SPEC, command_emit, "Print the generated source", NULL},
    {"compile", "SPEC", ANY_SPEC, command_compile, "Fill the cache, and run nothing", NULL},
    {"verify", "SPEC", ANY_SPEC | GROUP_STEPPING, command_verify,
     "Compare each step with the reference interpreter", NULL},
    {"bench", "SPEC", ANY_SPEC | GROUP_STEPPING, command_bench, "Warm up, then time the steps",
     NULL},
    {"tune", "SPEC", ANY_SPEC | GROUP_STEPPING | GROUP_TUNING, command_tune,
     "Find the quickest schedule and remember it, or sweep some", TUNE_DETAILS},
    {"cache", "ACTION", GROUP_CACHE, command_cache, "Manage compiled kernels and tuning records",
     CACHE_DETAILS},
    {"doctor", NULL, GROUP_JSON, command_doctor, "Say what works here, and how to get the rest",
     NULL},
    {0},
};

const FlagSyntax FLAG_SYNTAX[] = {
    {"--budget", "SECONDS", GROUP_TUNING, FLAG_BUDGET, NULL,
     "how long to take; 30 for a search, and no limit for a sweep"},
    {"--sweep", "KEY=A,B,...", GROUP_TUNING, FLAG_SWEEP, NULL,
     "time every combination of these values (repeatable)"},
    {"--log", "FILE.csv", GROUP_TUNING, FLAG_LOG, NULL, "write every trial as a table"},
    {"--heat-map", "FILE.svg", GROUP_TUNING, FLAG_HEAT_MAP, NULL, "draw a sweep over two keys"},
    {"--records", NULL, GROUP_CACHE, FLAG_RECORDS, NULL,
     "with clear, remove the tuning records too"},
    {"--ranks", "N", GROUP_CHECKING, FLAG_RANKS, NULL,
     "plan for N ranks, and print their parts and halos; needs no MPI"},
    {"--steps", "N", GROUP_STEPPING, FLAG_STEPS, NULL,
     "make at most N steps; `to` and `until` still end a run, but not a tuning"},
    {"--load", "FIELD=FILE", GROUP_STEPPING, FLAG_LOAD, NULL,
     "start a field from .npy, .csv, .txt or .png (repeatable)"},
    {"--save", "NAME=FILE", GROUP_RECORDING, FLAG_SAVE, NULL,
     "save an array as .npy, .csv, .png or .vti (repeatable)"},
    {"--every", "N", GROUP_RECORDING, FLAG_EVERY, NULL,
     "report every N steps; {step} in FILE is the step"},
    {"--log", "FILE.csv", GROUP_RECORDING, FLAG_LOG, NULL,
     "write the step, t and the outputs as a table"},
    {"--range", "[NAME=]LOW,HIGH", GROUP_RECORDING, FLAG_RANGE, NULL,
     "fix the range of values that pictures show (repeatable)"},
    {"--slice", "AXIS=POSITION", GROUP_RECORDING, FLAG_SLICE, NULL,
     "where pictures cut a 3-D array, such as z=0.5 or iz=16"},
    {"--checkpoint", "FILE", GROUP_RECORDING, FLAG_CHECKPOINT, NULL,
     "save the state with --every, at the end and on a signal"},
    {"--resume", "FILE", GROUP_RECORDING, FLAG_RESUME, NULL,
     "go on from a checkpoint; --steps is still the total"},
    {"--allow-nonfinite", NULL, GROUP_RECORDING, FLAG_ALLOW_NONFINITE, NULL,
     "go on when a field gains a NaN or an infinity"},
    {"--arch", "A", GROUP_SPEC, FLAG_OPTION, "arch",
     "make code for this, such as avx2, sm_90 or gfx90a"},
    {"--set", "NAME=VALUE", GROUP_SPEC, FLAG_SET, NULL,
     "replace a const, scalar or axis size (repeatable)"},
    {"--backend", "NAME", GROUP_SPEC, FLAG_OPTION, "backend",
     "auto (the default), cuda, hip, cpu, tcc or reference"},
    {"--device", "N", GROUP_SPEC, FLAG_OPTION, "device", "which GPU, counted from 0"},
    {"--threads", "N", GROUP_SPEC, FLAG_OPTION, "threads", "how many threads"},
    {"--parts", "AxBxC", GROUP_SPEC, FLAG_OPTION, "parts",
     "among MPI ranks, how many parts to cut each axis into"},
    {"--gpu-halos", "MODE", GROUP_SPEC, FLAG_OPTION, "gpu-halos",
     "auto (the default), direct for a GPU-aware MPI, or staged"},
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
