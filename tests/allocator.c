// mk/test.mk has the linker send the product's calls of each function NAME to __wrap_NAME.
#include "allocator.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/arena.h"

#define SITE ((uintptr_t)__builtin_return_address(0) - (uintptr_t)__executable_start)

enum { MOST_BLOCKS = 1 << 14, SITE_PLACES = 4 * MOST_SITES };

typedef struct {
    uintptr_t address, site;
} Block;

extern const char __executable_start[];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_watching;
static Fault planned;
static Allocations seen;
static int16_t site_numbers[SITE_PLACES]; // a hash table of indices into `seen.sites`, plus 1
static Block blocks[MOST_BLOCKS];
static int block_count;

void allocator_watch(Fault fault) {
    planned = fault;
    memset(&seen, 0, offsetof(Allocations, sites));
    memset(site_numbers, 0, sizeof site_numbers);
    block_count = 0;
    is_watching = true;
}

static void log_failed_site(void) {
    const char *path = getenv("STENJIT_TEST_FAILED_SITES");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (file) {
        fprintf(file, "%s %" PRIxPTR "\n", program_invocation_short_name, seen.failed_site);
        fclose(file);
    }
}

const Allocations *allocator_stop(void) {
    is_watching = false;
    seen.leaked_site = block_count ? blocks[0].site : 0;
    return &seen;
}

static SiteCount *count_of(uintptr_t site, bool is_in_arena) {
    size_t place = site % SITE_PLACES;
    while (site_numbers[place] && seen.sites[site_numbers[place] - 1].site != site)
        place = (place + 1) % SITE_PLACES;
    if (!site_numbers[place]) {
        if (seen.site_count == MOST_SITES)
            abort();
        seen.sites[seen.site_count++] = (SiteCount){site, 0, is_in_arena};
        site_numbers[place] = (int16_t)seen.site_count;
    }
    return &seen.sites[site_numbers[place] - 1];
}

static bool is_refused(uintptr_t site, bool is_in_arena) {
    if (!is_watching)
        return false;
    pthread_mutex_lock(&lock);
    int64_t at_site = ++count_of(site, is_in_arena)->count;
    int64_t overall = ++seen.count;
    bool is_due = planned.site ? site == planned.site && at_site == planned.number
                               : overall == planned.number;
    if (is_due && !seen.failed_site) {
        seen.failed_site = site;
        log_failed_site();
    }
    bool fails = is_due || (planned.persists && seen.failed_site);
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = ENOMEM;
    return fails;
}

static bool fails(uintptr_t site) {
    return is_refused(site, false);
}

static void *hold(void *address, uintptr_t site) {
    if (!is_watching || !address)
        return address;
    pthread_mutex_lock(&lock);
    if (block_count == MOST_BLOCKS)
        abort();
    // Inverted, so that the leak checker does not take it for a reference.
    blocks[block_count++] = (Block){~(uintptr_t)address, site};
    pthread_mutex_unlock(&lock);
    return address;
}

// The block may be one that the C library gave out.
static void release(uintptr_t address) {
    if (!is_watching)
        return;
    pthread_mutex_lock(&lock);
    for (int i = block_count - 1; i >= 0; i--) {
        if (blocks[i].address == ~address) {
            blocks[i] = blocks[--block_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void *__wrap_malloc(size_t bytes) {
    return fails(SITE) ? NULL : hold(malloc(bytes), SITE);
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return fails(SITE) ? NULL : hold(calloc(count, bytes), SITE);
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (fails(SITE))
        return NULL;
    release((uintptr_t)block);
    return hold(realloc(block, bytes), SITE);
}

char *__wrap_strdup(const char *text) {
    return fails(SITE) ? NULL : hold(strdup(text), SITE);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int failure = fails(SITE) ? ENOMEM : posix_memalign(block, alignment, bytes);
    if (!failure)
        hold(*block, SITE);
    return failure;
}

void __wrap_free(void *block) {
    release((uintptr_t)block);
    free(block);
}

void *__wrap_mmap(void *place, size_t bytes, int protection, int flags, int file, off_t offset) {
    void *mapping = fails(SITE) ? MAP_FAILED : mmap(place, bytes, protection, flags, file, offset);
    return mapping == MAP_FAILED ? mapping : hold(mapping, SITE);
}

int __wrap_munmap(void *mapping, size_t bytes) {
    release((uintptr_t)mapping);
    return munmap(mapping, bytes);
}

FILE *__wrap_fopen(const char *path, const char *mode) {
    return fails(SITE) ? NULL : fopen(path, mode);
}

FILE *__wrap_fdopen(int descriptor, const char *mode) {
    return fails(SITE) ? NULL : fdopen(descriptor, mode);
}

ssize_t __wrap_getline(char **line, size_t *capacity, FILE *file) {
    return fails(SITE) ? -1 : getline(line, capacity, file);
}

// An optimised build calls this for getline.
ssize_t __wrap___getdelim(char **line, size_t *capacity, int end, FILE *file) {
    return fails(SITE) ? -1 : getdelim(line, capacity, end, file);
}

char *__wrap_realpath(const char *path, char *resolved) {
    return fails(SITE) ? NULL : realpath(path, resolved);
}

DIR *__wrap_opendir(const char *path) {
    return fails(SITE) ? NULL : opendir(path);
}

int __wrap_scandir(const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
                   int (*compare)(const struct dirent **, const struct dirent **)) {
    return fails(SITE) ? -1 : scandir(path, entries, filter, compare);
}

locale_t __wrap_newlocale(int categories, const char *name, locale_t base) {
    return fails(SITE) ? (locale_t)0 : newlocale(categories, name, base);
}

int __wrap_memfd_create(const char *name, unsigned flags) {
    return fails(SITE) ? -1 : memfd_create(name, flags);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *context) {
    return fails(SITE) ? EAGAIN : pthread_create(thread, attributes, start, context);
}

int __wrap_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int from, int to) {
    return fails(SITE) ? ENOMEM : posix_spawn_file_actions_adddup2(actions, from, to);
}

// Any allocation in an arena might be the one that needs a new chunk.
static Arena *checked(Arena *arena, uintptr_t site) {
    if (is_refused(site, true))
        arena_fail(arena, "out of memory");
    return arena;
}

void *__wrap_arena_allocate(Arena *arena, size_t bytes) {
    return arena_allocate(checked(arena, SITE), bytes);
}

void *__wrap_arena_allocate_aligned(Arena *arena, size_t bytes, size_t alignment) {
    return arena_allocate_aligned(checked(arena, SITE), bytes, alignment);
}

void *__wrap_arena_copy(Arena *arena, const void *data, size_t bytes) {
    return arena_copy(checked(arena, SITE), data, bytes);
}

char *__wrap_arena_string(Arena *arena, const char *text, size_t length) {
    return arena_string(checked(arena, SITE), text, length);
}

char *__wrap_arena_format_list(Arena *arena, const char *format, va_list arguments) {
    return arena_format_list(checked(arena, SITE), format, arguments);
}

char *__wrap_arena_format(Arena *arena, const char *format, ...) {
    checked(arena, SITE);
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *__wrap_arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count >= *capacity)
        checked(arena, SITE);
    return arena_grow(arena, items, count, capacity, item_bytes);
}
