// A hash map in an arena, from a pointer and a number to a pointer.
#ifndef SJ_BASE_MAP_H
#define SJ_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

typedef struct MapEntry MapEntry;

// Initialise as {.arena = arena}.
typedef struct {
    Arena *arena;
    MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL if the key is absent. Values are never NULL.
void *map_get(const Map *map, const void *key, int64_t tag);
void map_put(Map *map, const void *key, int64_t tag, const void *value);

// The same, keyed on the contents of a string, which must outlive the map.
void *map_get_string(const Map *map, const char *key);
void map_put_string(Map *map, const char *key, const void *value);

#endif
