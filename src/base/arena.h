// The memory of one compilation, freed all at once, and the way out of a compilation that fails.
#ifndef SJ_BASE_ARENA_H
#define SJ_BASE_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

typedef struct ArenaChunk ArenaChunk;

// Zero-initialise it. Allocate only inside arena_try.
typedef struct {
    ArenaChunk *chunks;
    size_t total_bytes;
    jmp_buf *escape;
    Error *error;
} Arena;

// Runs `work`, and returns false with `error` set if it failed. A failure unwinds by longjmp, so
// `work` must hold no resource but arena memory. Calls may nest.
bool arena_try(Arena *arena, Error *error, void (*work)(void *context), void *context);
_Noreturn void arena_fail(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// Returns zeroed memory, never NULL.
void *arena_allocate(Arena *arena, size_t bytes);
void *arena_allocate_aligned(Arena *arena, size_t bytes, size_t alignment);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_format_list(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void arena_destroy(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count)                                                            \
    ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

// A growing array. Appending may move the items.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

// The item is evaluated after the list has grown, and must not itself append to that list.
#define LIST_APPEND(arena, list, ...)                                                              \
    ((list).items = arena_grow(arena, (list).items, (list).count, &(list).capacity,                \
                               sizeof(__typeof__(*(list).items))),                                 \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes);

#endif
