// NVIDIA's compute-sanitizer, on small specs whose sizes leave the last blocks part full.
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "jit/process.h"
#include "sections.h"

static const char *const TOOLS[] = {"memcheck", "racecheck"};

// Each has a name for its row.
static const char *const SCHEDULES[][2] = {
    {"form=direct", "direct"}, {"form=stream", "stream"}, {"depth=2", "fused"}};

static const struct {
    const char *path, *size;
} SPECS[] = {
    {"stencils/heat3d.stencil", "n=21"},
    {"bench/wave3d.stencil", "n=36"},
    {"bench/vector_jacobi.stencil", "n=70"},
    {"stencils/lbm_cavity.stencil", "n=35"},
};

static const char *find_sanitizer(Arena *arena) {
    const char *home = getenv("CUDA_HOME");
    const char *installed =
        arena_format(arena, "%s/bin/compute-sanitizer", home && *home ? home : "/usr/local/cuda");
    char *path = arena_allocate(arena, PATH_MAX);
    return process_find("compute-sanitizer", path) || process_find(installed, path) ? path : NULL;
}

static void add_run(Checklist *checklist, const char *sanitizer, const char *tool, int spec,
                    int form) {
    const char *schedule = SCHEDULES[form][0];
    const char *name =
        arena_format(checklist->arena, "%s, %s", basename(SPECS[spec].path), SCHEDULES[form][1]);
    Check *check =
        add_command(checklist, name, WORDS(sanitizer, "--tool", tool, "--error-exitcode", "1"));
    check->group = arena_format(checklist->arena, "compute-sanitizer, %s", tool);
    // The library asks the driver things that it may refuse, such as which context is current.
    if (strcmp(tool, "memcheck") == 0)
        extend_command(checklist, check, WORDS("--report-api-errors", "no"));
    extend_command(checklist, check,
                   WORDS(STENJIT_COMMAND, "run", SPECS[spec].path, "--set", SPECS[spec].size,
                         "--steps", "2", "--backend", "cuda", "--schedule", schedule));
}

static const char *reason_to_skip(const Checklist *checklist, const char *sanitizer) {
    if (!checklist->options.is_cuda)
        return "CUDA only";
    return sanitizer ? NULL : "it is not on PATH or in CUDA_HOME/bin";
}

void list_sanitizer(Checklist *checklist) {
    const char *sanitizer = find_sanitizer(checklist->arena);
    const char *reason = reason_to_skip(checklist, sanitizer);
    if (reason) {
        add_skipped(checklist, "compute-sanitizer", reason);
        return;
    }
    int spec_count = checklist->options.is_trial ? 1 : COUNT_OF(SPECS);
    for (int tool = 0; tool < COUNT_OF(TOOLS); tool++)
        for (int spec = 0; spec < spec_count; spec++)
            for (int form = 0; form < COUNT_OF(SCHEDULES); form++)
                add_run(checklist, sanitizer, TOOLS[tool], spec, form);
}
