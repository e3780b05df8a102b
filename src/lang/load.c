#include "lang/load.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "lang/parser.h"

enum { LIMIT_MIB = 8, INCLUDE_DEPTH_LIMIT = 32 };

typedef struct {
    Arena *arena;
    const FolderList *folders;
    const Reporter *reporter;
    Map seen; // by real path
    Spec result;
} Loader;

typedef struct {
    FILE *file;
    Text text;
} Reading;

static const Source *make_source(Arena *arena, const char *name, const char *text, size_t length) {
    if (length > (size_t)LIMIT_MIB << 20)
        arena_fail(arena, "%s is larger than the limit of %d MiB for a spec", name, LIMIT_MIB);
    if (memchr(text, '\0', length))
        arena_fail(arena, "%s is not UTF-8 text (is it UTF-16, or binary?); save it as UTF-8",
                   name);
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    Source source = {arena_string(arena, name, strlen(name)),
                     arena_string(arena, text + mark, length - mark)};
    return arena_copy(arena, &source, sizeof source);
}

const Source *source_from_text(Arena *arena, const char *name, const char *text) {
    return make_source(arena, name, text, strlen(text));
}

// Stops once it is past the limit, since the file may be endless.
static void read_all(void *context) {
    Reading *reading = context;
    char chunk[4096];
    size_t count;
    do {
        count = fread(chunk, 1, sizeof chunk, reading->file);
        text_append_bytes(&reading->text, chunk, count);
    } while (count == sizeof chunk && reading->text.length <= (size_t)LIMIT_MIB << 20);
}

const Source *source_from_file(Arena *arena, const char *path, const Location *blame) {
    Reading reading = {fopen(path, "rbe"), {.arena = arena}};
    if (!reading.file)
        fail_at(arena, blame, "cannot read %s: %s", path, strerror(errno));
    bool had_memory = arena_try(arena, arena->error, read_all, &reading);
    int cause = ferror(reading.file) ? errno : 0;
    fclose(reading.file);
    if (cause || !had_memory)
        fail_at(arena, blame, "cannot read %s: %s", path, strerror(cause));
    return make_source(arena, path, text_string(&reading.text), reading.text.length);
}

// Returns false if there is no such file. A lack of memory must not pass for that, or a file of the
// same name in a later folder would be taken.
static bool mark_seen(Loader *loader, const char *path, bool *was_seen) {
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        if (errno == ENOMEM)
            arena_fail(loader->arena, "out of memory");
        return false;
    }
    *was_seen = map_get_string(&loader->seen, real) != NULL;
    map_put_string(&loader->seen, arena_string(loader->arena, real, strlen(real)), loader);
    return true;
}

static const char *find_file(Loader *loader, Name name, const char *including, bool *was_seen) {
    const char *slash = including && name.text[0] != '/' ? strrchr(including, '/') : NULL;
    int folder_length = slash ? (int)(slash + 1 - including) : 0;
    const char *path =
        arena_format(loader->arena, "%.*s%s", folder_length, slash ? including : "", name.text);
    Text tried = {.arena = loader->arena};
    for (int i = 0; !mark_seen(loader, path, was_seen); i++) {
        text_format(&tried, "%s%s", i ? ", " : "", path);
        if (i == loader->folders->count)
            fail_at(loader->arena, name.location,
                    "cannot find \"%s\"; tried %s (-I adds a folder to search)", name.text,
                    text_string(&tried));
        path = arena_format(loader->arena, "%s/%s", loader->folders->items[i], name.text);
    }
    return path;
}

static void expand(Loader *loader, Spec spec, const char *path, int depth) {
    for (int i = 0; i < spec.count; i++) {
        Declaration *declaration = spec.items[i];
        if (declaration->kind != DECLARE_INCLUDE) {
            LIST_APPEND(loader->arena, loader->result, declaration);
            continue;
        }
        bool was_seen = false;
        const char *found = find_file(loader, declaration->name, path, &was_seen);
        if (was_seen)
            continue;
        if (depth == INCLUDE_DEPTH_LIMIT)
            fail_at(loader->arena, declaration->name.location,
                    "includes are nested deeper than the limit of %d", INCLUDE_DEPTH_LIMIT);
        const Source *source = source_from_file(loader->arena, found, declaration->name.location);
        expand(loader, parse_spec(loader->arena, source, loader->reporter), found, depth + 1);
    }
}

Spec expand_includes(Arena *arena, Spec spec, const char *path, const FolderList *folders,
                     const Reporter *reporter) {
    Loader loader = {arena, folders, reporter, .seen = {.arena = arena}};
    bool was_seen;
    if (path)
        mark_seen(&loader, path, &was_seen);
    expand(&loader, spec, path, 0);
    return loader.result;
}
