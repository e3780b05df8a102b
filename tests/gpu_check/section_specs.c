// The gallery, the language tests and random specs, each held to the reference by `stenjit verify`.
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../random_spec.h"
#include "jit/files.h"
#include "sections.h"

static Check *add_verify(Checklist *checklist, const char *name, const char *path,
                         const char *schedule) {
    return add_command(checklist, name,
                       WORDS(STENJIT_COMMAND, "verify", path, "--backend",
                             checklist->options.backend, "--schedule", schedule));
}

static char *read_spec(Arena *arena, const char *path) {
    Bytes contents = {0};
    int file = open(path, O_RDONLY);
    bool is_read = file >= 0 && read_file(file, &contents);
    close(file);
    if (!is_read)
        arena_fail(arena, "cannot read %s", path);
    char *text = arena_format(arena, "%s", contents.data);
    free(contents.data);
    return text;
}

// Of the directives in spec_directives.h, which needs Check. The spec's text is cut into words.
static void add_own_flags(Checklist *checklist, Check *check, char *spec) {
    static const char DIRECTIVE[] = "\n// flags ";
    char *rest = strstr(spec, DIRECTIVE);
    if (!rest)
        return;
    rest += strlen(DIRECTIVE);
    rest[strcspn(rest, "\r\n")] = '\0';
    for (const char *word; (word = strtok_r(rest, " ", &rest));)
        extend_command(checklist, check, WORDS(word));
}

// `expect error = 0` is about an output of that name.
static bool is_meant_to_fail(const char *spec) {
    static const char DIRECTIVE[] = "\n// expect error ";
    const char *found = strstr(spec, DIRECTIVE);
    return found && found[strlen(DIRECTIVE)] != '=';
}

static void add_file(Checklist *checklist, const char *group, const char *path,
                     const char *schedule) {
    char *spec = read_spec(checklist->arena, path);
    if (is_meant_to_fail(spec))
        return;
    Check *check = add_verify(checklist, basename(path), path, schedule);
    check->group = arena_format(checklist->arena, "%s, %s", group, schedule);
    add_own_flags(checklist, check, spec);
    extend_command(checklist, check, WORDS("--steps", "2"));
}

static void add_files(Checklist *checklist, const char *group, const char *pattern) {
    glob_t paths;
    if (glob(pattern, 0, NULL, &paths) != 0)
        arena_fail(checklist->arena, "nothing matches %s", pattern);
    for (int form = 0; form < FORM_COUNT; form++) {
        const char *schedule = arena_format(checklist->arena, "form=%s", FORMS[form]);
        for (size_t i = 0; i < paths.gl_pathc; i++)
            add_file(checklist, group, arena_format(checklist->arena, "%s", paths.gl_pathv[i]),
                     schedule);
    }
    globfree(&paths);
}

void list_gallery(Checklist *checklist) {
    add_files(checklist, "gallery",
              checklist->options.is_trial ? "stencils/waves.stencil" : "stencils/*.stencil");
}

void list_language(Checklist *checklist) {
    add_files(checklist, "language",
              checklist->options.is_trial ? "tests/language/include.stencil"
                                          : "tests/language/*.stencil");
}

static void add_random(Checklist *checklist, int seed, const char *path, const char *form) {
    char *schedule = form ? random_gpu_schedule(seed, form) : NULL;
    const char *name = arena_format(checklist->arena, "seed %d, %s", seed, form ? form : "default");
    Check *check = add_verify(checklist, name, path,
                              form ? arena_format(checklist->arena, "%s", schedule) : "default");
    free(schedule);
    check->group = "random specs, on three schedules";
    extend_command(checklist, check, WORDS("--steps", "3"));
}

// A seed's schedules are neighbours, so that running out of time costs each of them alike.
void list_random(Checklist *checklist) {
    int first = random_first_seed();
    for (int seed = first; seed < first + checklist->options.seeds; seed++) {
        const char *path =
            arena_format(checklist->arena, "%s/random-%d.stencil", checklist->scratch, seed);
        if (!random_spec_save(seed, path))
            arena_fail(checklist->arena, "cannot write %s", path);
        add_random(checklist, seed, path, NULL);
        for (int form = 0; form < FORM_COUNT; form++)
            add_random(checklist, seed, path, FORMS[form]);
    }
}
