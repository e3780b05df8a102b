// Opening and closing a program, its error and its warnings.
#include "api/handle.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "device/float_mode.h"
#include "lang/parser.h"

typedef struct {
    sj_program *handle;
    const char *path, *text;
} Opening;

typedef struct {
    sj_program *handle;
    const void *data;
    size_t bytes;
    void *copy;
} Keeping;

const char *sj_version(void) {
    return SJ_VERSION;
}

void deliver_warnings(sj_program *handle) {
    while (handle->callback && handle->delivered_warnings < handle->warnings.count)
        handle->callback(handle->callback_context, SJ_WARNING,
                         handle->warnings.items[handle->delivered_warnings++]);
}

bool run_guarded(sj_program *handle, Arena *arena, void (*work)(void *context), void *context) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return error_set(&handle->error, "out of memory");
    locale_t hosts = uselocale(plain);
    fenv_t mode = float_mode_enter(false);
    bool succeeded = arena_try(arena, &handle->error, work, context);
    fesetenv(&mode);
    uselocale(hosts);
    freelocale(plain);
    deliver_warnings(handle);
    return succeeded;
}

static void keep(void *context) {
    Keeping *keeping = context;
    keeping->copy = arena_copy(&keeping->handle->arena, keeping->data, keeping->bytes);
}

void *keep_bytes(sj_program *handle, const void *data, size_t bytes) {
    Keeping keeping = {handle, data, bytes, NULL};
    arena_try(&handle->arena, &handle->error, keep, &keeping);
    return keeping.copy;
}

static void keep_warning(void *context) {
    Keeping *keeping = context;
    keep(keeping);
    LIST_APPEND(&keeping->handle->arena, keeping->handle->warnings, keeping->copy);
}

// The spec may be translated several times, and the callback may be set late.
static void note_warning(void *context, const char *message) {
    enum { MOST_WARNINGS = 100 };
    sj_program *handle = context;
    for (int i = 0; i < handle->warnings.count; i++)
        if (!strcmp(handle->warnings.items[i], message))
            return;
    if (handle->warnings.count < MOST_WARNINGS)
        arena_try(&handle->arena, &handle->error, keep_warning,
                  &(Keeping){handle, message, strlen(message) + 1, NULL});
}

static void parse(void *context) {
    const Opening *opening = context;
    sj_program *handle = opening->handle;
    const Source *source = opening->path
                               ? source_from_file(&handle->arena, opening->path, NULL)
                               : source_from_text(&handle->arena, "<text>", opening->text);
    handle->path = opening->path ? source->name : NULL;
    handle->parsed = parse_spec(&handle->arena, source, &handle->reporter);
    handle->is_parsed = true;
}

static sj_program *open_spec(const char *path, const char *text) {
    sj_program *handle = calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    handle->reporter = (Reporter){note_warning, handle};
    handle->settings.reporter = &handle->reporter;
    handle->backend_name = "auto";
    handle->options.number = CURRENT_DEVICE;
    if (check_given(handle, path ? path : text, "the spec"))
        run_guarded(handle, &handle->arena, parse, &(Opening){handle, path, text});
    return handle;
}

sj_program *sj_open_file(const char *path) {
    return open_spec(path, NULL);
}

sj_program *sj_open_text(const char *text) {
    return open_spec(NULL, text);
}

void sj_close(sj_program *program) {
    if (!program)
        return;
    discard_build(program);
    arena_destroy(&program->arena);
    free(program->bindings);
    free(program);
}

const char *sj_error(const sj_program *program) {
    if (!program)
        return "out of memory: the program could not be opened";
    return error_is_set(&program->error) ? program->error.message : NULL;
}

void sj_clear_error(sj_program *program) {
    if (program)
        program->error.message[0] = '\0';
}

sj_status sj_set_callback(sj_program *program, sj_callback *callback, void *context) {
    if (!is_usable(program))
        return SJ_ERROR;
    program->callback = callback;
    program->callback_context = context;
    deliver_warnings(program);
    return SJ_OK;
}
