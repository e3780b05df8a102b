#include "cache_support.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/numbers.h"

int build_cached(int value) {
    return build_answer(&SYSTEM_COMPILER, value);
}

static void note_entry(void *context, const CacheEntry *entry) {
    Listing *listing = context;
    char relative[128];
    snprintf(relative, sizeof relative, "cache/binaries/%s", entry->name);
    ck_assert_int_lt(listing->count, COUNT_OF(listing->paths));
    listing->paths[listing->count++] = scratch_path(relative);
    listing->newest = *entry;
}

Listing list_entries(void) {
    Listing listing = {0};
    Error error = {0};
    ck_assert_msg(cache_list(note_entry, &listing, &error), "%s", error.message);
    return listing;
}

int clear_entries(void) {
    int removed = -1;
    Error error = {0};
    ck_assert_msg(cache_clear(&removed, &error), "%s", error.message);
    return removed;
}

void set_age(const char *path, int seconds) {
    struct timespec then = {.tv_sec = time(NULL) - seconds};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

off_t bytes_in_file(const char *path) {
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_size;
}
