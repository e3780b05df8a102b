// `stenjit cache list`, `clear` and `path`.
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "base/suggest.h"
#include "cli/commands.h"
#include "jit/cache.h"

static void print_entry(void *context, const CacheEntry *entry) {
    (void)context;
    time_t last_used = (time_t)entry->last_used;
    struct tm local;
    char date[32] = "?";
    if (localtime_r(&last_used, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M", &local);
    printf("%s  %10" PRId64 "  %s\n", date, entry->bytes, entry->name);
}

static bool list_entries(Error *error) {
    return cache_list(print_entry, NULL, error);
}

static bool clear_entries(Error *error) {
    int removed;
    if (!cache_clear(&removed, error))
        return false;
    printf("removed %d %s\n", removed, removed == 1 ? "binary" : "binaries");
    return true;
}

static bool print_path(Error *error) {
    char path[PATH_MAX];
    if (!cache_directory(path, sizeof path, error))
        return false;
    puts(path);
    return true;
}

static const struct {
    const char *name;
    bool (*perform)(Error *error);
} ACTIONS[] = {{"list", list_entries}, {"clear", clear_entries}, {"path", print_path}};

ExitStatus command_cache(const Arguments *arguments) {
    Suggestion near = {.typed = arguments->operand};
    for (int i = 0; i < COUNT_OF(ACTIONS); i++) {
        if (strcmp(ACTIONS[i].name, arguments->operand) == 0) {
            Error error = {""};
            bool is_done = ACTIONS[i].perform(&error);
            return is_done ? STATUS_OK : say_error(STATUS_FAILED, "%s", error.message);
        }
        suggestion_consider(&near, ACTIONS[i].name);
    }
    if (near.best)
        return say_error(STATUS_USAGE, "unknown action '%s'%s", near.typed, suggestion_text(&near));
    return say_error(STATUS_USAGE, "'cache' takes list, clear or path, not '%s'", near.typed);
}
