// Opening and closing a program, its error and its messages.
#include "api/handle.h"

#include <stdlib.h>
#include <string.h>

#include "lang/parser.h"
#include "run/guard.h"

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

typedef struct {
    sj_program *handle;
    Message message;
} Noting;

const char *sj_version(void) {
    return SJ_VERSION;
}

void deliver_messages(sj_program *handle) {
    while (handle->callback && handle->delivered_messages < handle->messages.count) {
        Message message = handle->messages.items[handle->delivered_messages++];
        handle->callback(handle->callback_context, message.level, message.text);
    }
}

bool run_guarded(sj_program *handle, Arena *arena, void (*work)(void *context), void *context) {
    bool succeeded = try_guarded(arena, &handle->error, work, context);
    deliver_messages(handle);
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

static void keep_message(void *context) {
    const Noting *noting = context;
    Arena *arena = &noting->handle->arena;
    Message message = noting->message;
    message.text = arena_string(arena, message.text, strlen(message.text));
    LIST_APPEND(arena, noting->handle->messages, message);
}

// The spec may be translated several times, and the callback may be set late.
void note_message(sj_program *handle, sj_level level, const char *text) {
    enum { MOST_MESSAGES = 100 };
    for (int i = 0; i < handle->messages.count; i++)
        if (!strcmp(handle->messages.items[i].text, text))
            return;
    if (handle->messages.count < MOST_MESSAGES)
        arena_try(&handle->arena, &handle->error, keep_message, &(Noting){handle, {level, text}});
}

static void note_warning(void *handle, const char *message) {
    note_message(handle, SJ_WARNING, message);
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
    handle->request.rank_count = 1;
    handle->options.number = CURRENT_DEVICE;
    handle->step_count = NO_STEP_COUNT;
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
    if (program->pact.ranks)
        program->pact.ranks->call->release(program->pact.ranks);
    arena_destroy(&program->arena);
    arena_destroy(&program->tuning_arena);
    free(program->bindings);
    free(program);
}

const char *sj_error(const sj_program *program) {
    if (!program)
        return "out of memory: the program could not be opened";
    return error_is_set(&program->error) ? program->error.message : NULL;
}

void sj_clear_error(sj_program *program) {
    if (!program)
        return;
    program->error.message[0] = '\0';
    if (program->pact.has_failed)
        share_staleness(program);
    program->pact.has_failed = false;
}

sj_status sj_set_callback(sj_program *program, sj_callback *callback, void *context) {
    if (!is_usable(program))
        return SJ_ERROR;
    program->callback = callback;
    program->callback_context = context;
    deliver_messages(program);
    return SJ_OK;
}
