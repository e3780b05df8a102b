// A spec, taken as far as `stenjit check` takes it: parsed, translated and planned. A marker in the
// text, which is a comment to the spec, stands for a flag of the command.
#include <string.h>

#include "api/internal.h"
#include "fuzz.h"
#include "lang/load.h"
#include "lang/parser.h"

static const struct {
    const char *marker, *option, *value;
} OPTIONS[] = {
    {"//@cuda", "arch", "sm_90"},      {"//@hip", "arch", "gfx90a"},
    {"//@sse2", "arch", "sse2"},       {"//@f32", "real", "f32"},
    {"//@naive", "schedule", "naive"}, {"//@depth", "schedule", "depth=3"},
};

typedef struct {
    Arena arena;
    const char *path;
    bool names_folder;
} Inspection;

static void inspect_includes(void *context) {
    Inspection *inspection = context;
    const Source *source = source_from_file(&inspection->arena, inspection->path, NULL);
    Spec spec = parse_spec(&inspection->arena, source, NULL);
    for (int i = 0; i < spec.count; i++)
        if (spec.items[i]->kind == DECLARE_INCLUDE && strchr(spec.items[i]->name.text, '/'))
            inspection->names_folder = true;
}

// A name with no slash can only be found beside the spec or in the library.
static bool may_read_elsewhere(const char *path) {
    Inspection inspection = {.path = path};
    arena_try(&inspection.arena, &(Error){""}, inspect_includes, &inspection);
    arena_destroy(&inspection.arena);
    return inspection.names_folder;
}

static bool has_marker(FuzzInput input, const char *marker) {
    return memmem(input.data, input.size, marker, strlen(marker)) != NULL;
}

static void apply_markers(sj_program *program, FuzzInput input) {
    for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++)
        if (has_marker(input, OPTIONS[i].marker))
            sj_set_option(program, OPTIONS[i].option, OPTIONS[i].value);
    if (has_marker(input, "//@ranks"))
        program_assume_ranks(program, 6);
}

// For a GPU, a description would run the compiler, to count registers.
static bool plan(sj_program *program, FuzzInput input) {
    ProgramFacts facts;
    if (program_facts(program, &facts) != SJ_OK)
        return false;
    if (!facts.gpu && !program_describe(program))
        return false;
    return !has_marker(input, "//@emit") || sj_source(program);
}

bool fuzz_spec(FuzzInput input, const char *folder) {
    const char *path = fuzz_write(folder, "spec.stencil", input);
    if (may_read_elsewhere(path))
        return false;
    sj_program *program = sj_open_file(path);
    apply_markers(program, input);
    bool is_accepted = plan(program, input);
    FUZZ_REQUIRE(is_accepted == !sj_error(program));
    sj_close(program);
    return is_accepted;
}
