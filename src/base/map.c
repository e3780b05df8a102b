#include "base/map.h"

#include <string.h>

#include "base/hash.h"

struct MapEntry {
    const void *key;
    int64_t tag;
    const void *value;
};

// A string key's tag is its hash.
static MapEntry *find(const Map *map, const void *key, int64_t tag, bool is_string) {
    size_t slot = hash_mix(is_string ? 0 : (uintptr_t)key, (uint64_t)tag);
    for (;; slot++) {
        MapEntry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->value)
            return entry;
        if (entry->tag == tag && (is_string ? !strcmp(entry->key, key) : entry->key == key))
            return entry;
    }
}

static void grow(Map *map, bool is_string) {
    Map larger = *map;
    larger.capacity = map->capacity ? 4 * map->capacity : 16;
    larger.entries = ARENA_ARRAY(map->arena, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const MapEntry *entry = &map->entries[i];
        if (entry->value)
            *find(&larger, entry->key, entry->tag, is_string) = *entry;
    }
    *map = larger;
}

static void put(Map *map, MapEntry added, bool is_string) {
    if (4 * map->count >= 3 * map->capacity)
        grow(map, is_string);
    MapEntry *entry = find(map, added.key, added.tag, is_string);
    map->count += !entry->value;
    *entry = added;
}

static int64_t string_tag(const char *key) {
    return (int64_t)hash_string(0, key);
}

void *map_get(const Map *map, const void *key, int64_t tag) {
    return map->count ? (void *)find(map, key, tag, false)->value : NULL;
}

void map_put(Map *map, const void *key, int64_t tag, const void *value) {
    put(map, (MapEntry){key, tag, value}, false);
}

void *map_get_string(const Map *map, const char *key) {
    return map->count ? (void *)find(map, key, string_tag(key), true)->value : NULL;
}

void map_put_string(Map *map, const char *key, const void *value) {
    put(map, (MapEntry){key, string_tag(key), value}, true);
}
