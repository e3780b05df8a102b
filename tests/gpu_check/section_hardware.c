// What only hardware shows: life beside CUDA's runtime, real graphs, and very large arrays.
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "sections.h"

static void add_example(Checklist *checklist, const char *source) {
    const char *name = arena_string(checklist->arena, source, strlen(source) - strlen(".c"));
    const char *program = arena_format(checklist->arena, "%s/%s", BUILD_DIRECTORY, name);
    if (!checklist->options.is_cuda)
        add_skipped(checklist, name, "CUDA only");
    else if (access(program, X_OK) != 0)
        add_skipped(checklist, name, "not built, since CUDA_HOME has no headers and libcudart");
    else
        add_command(checklist, name, WORDS(program));
}

static void add_examples(Checklist *checklist) {
    glob_t sources;
    if (glob("examples/cuda/*.c", 0, NULL, &sources) != 0)
        arena_fail(checklist->arena, "there are no examples in examples/cuda");
    for (size_t i = 0; i < sources.gl_pathc; i++)
        add_example(checklist, sources.gl_pathv[i]);
    globfree(&sources);
}

void list_hardware(Checklist *checklist) {
    add_examples(checklist);
    list_graphs(checklist);
    list_shapes(checklist);
}
