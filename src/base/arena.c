#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sanitizers.h"

// AddressSanitizer sees only whole chunks, unless it is told of each allocation and a gap after it.
#if HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { CHUNK_BYTES = 64 << 10, LIMIT_MIB = 2048 };

struct ArenaChunk {
    ArenaChunk *next;
    size_t used, capacity;
    _Alignas(max_align_t) char bytes[];
};

bool arena_try(Arena *arena, Error *error, void (*work)(void *context), void *context) {
    jmp_buf escape;
    jmp_buf *outer_escape = arena->escape;
    Error *outer_error = arena->error;
    volatile bool succeeded = false;
    arena->escape = &escape;
    arena->error = error;
    if (setjmp(escape) == 0) {
        work(context);
        succeeded = true;
    }
    arena->escape = outer_escape;
    arena->error = outer_error;
    return succeeded;
}

void arena_fail(Arena *arena, const char *format, ...) {
    char message[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_set(arena->error, "%s", message);
    longjmp(*arena->escape, 1);
}

static ArenaChunk *add_chunk(Arena *arena, size_t capacity) {
    if (capacity > ((size_t)LIMIT_MIB << 20) - arena->total_bytes)
        arena_fail(arena, "the spec is too large: compiling it takes over %d MiB", LIMIT_MIB);
    ArenaChunk *chunk = calloc(1, sizeof(ArenaChunk) + capacity);
    if (!chunk)
        arena_fail(arena, "out of memory");
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
    chunk->capacity = capacity;
    arena->total_bytes += capacity;

    // A chunk made for one large request goes second, so that the current one keeps filling.
    bool is_single = capacity != CHUNK_BYTES && arena->chunks;
    ArenaChunk **link = is_single ? &arena->chunks->next : &arena->chunks;
    chunk->next = *link;
    *link = chunk;
    return chunk;
}

void *arena_allocate(Arena *arena, size_t bytes) {
    size_t alignment = _Alignof(max_align_t);
    size_t room = (bytes + GAP_BYTES + alignment - 1) / alignment * alignment;
    ArenaChunk *chunk = arena->chunks;
    if (!chunk || room > chunk->capacity - chunk->used)
        chunk = add_chunk(arena, room > CHUNK_BYTES / 4 ? room : CHUNK_BYTES);
    void *memory = chunk->bytes + chunk->used;
    chunk->used += room;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_allocate_aligned(Arena *arena, size_t bytes, size_t alignment) {
    char *start = arena_allocate(arena, bytes + alignment);
    return start + (alignment - (size_t)start % alignment);
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

// Most texts are short, and are formatted only once.
char *arena_format_list(Arena *arena, const char *format, va_list arguments) {
    char short_text[256];
    va_list first;
    va_copy(first, arguments);
    size_t bytes = (size_t)vsnprintf(short_text, sizeof short_text, format, first) + 1;
    va_end(first);
    if (bytes <= sizeof short_text)
        return arena_copy(arena, short_text, bytes);
    char *text = arena_allocate(arena, bytes);
    vsnprintf(text, bytes, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    int larger = count ? 2 * count : 4;
    void *moved = arena_allocate(arena, item_bytes * (size_t)larger);
    if (count)
        memcpy(moved, items, item_bytes * (size_t)count);
    *capacity = larger;
    return moved;
}

void arena_destroy(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->total_bytes = 0;
}
