#include "run/site_cache.h"

#include <string.h>

// A kernel's sets of sites, which are used in turn. Sites that move take a set for each launch.
typedef struct {
    Sites *sets;
    int capacity, latest, in_use;
    bool is_valid;
    int64_t *key, *next_key; // what the latest depends on
} KernelSites;

struct SiteCache {
    const Tiling *tiling;
    KernelSites *kernels;
};

static int key_length(const TilePart *part) {
    return 2 * axis_count(part->site_axes) + part->site_parameters.count + part->site_arrays.count;
}

static KernelSites reserve_sites(Arena *arena, const Kernel *kernel) {
    const TilePart *part = kernel->part;
    int64_t count = site_count(kernel, &kernel->box);
    KernelSites reserved = {
        .capacity = (int)clamp(part->tiling->most_sites / count, 1, part->tiling->depth),
        .key = ARENA_ARRAY(arena, int64_t, key_length(part)),
        .next_key = ARENA_ARRAY(arena, int64_t, key_length(part))};
    reserved.sets = ARENA_ARRAY(arena, Sites, reserved.capacity);
    for (int i = 0; i < reserved.capacity; i++)
        reserved.sets[i] = (Sites){ARENA_ARRAY(arena, Site, count),
                                   .accesses = ARENA_ARRAY(arena, Access, kernel->arrays.count)};
    return reserved;
}

SiteCache *site_cache_create(Arena *arena, const Tiling *tiling) {
    SiteCache *cache = ARENA_NEW(arena, SiteCache);
    *cache = (SiteCache){tiling, ARENA_ARRAY(arena, KernelSites, tiling->kernels.count)};
    for (int i = 0; i < tiling->kernels.count; i++)
        if (tiling->kernels.items[i]->part->role == ROLE_SPARSE)
            cache->kernels[i] = reserve_sites(arena, tiling->kernels.items[i]);
    return cache;
}

void site_cache_forget(SiteCache *cache) {
    for (int i = 0; i < cache->tiling->kernels.count; i++)
        cache->kernels[i].is_valid = false;
}

void site_cache_release(SiteCache *cache) {
    for (int i = 0; i < cache->tiling->kernels.count; i++)
        cache->kernels[i].in_use = 0;
}

static void write_key(int64_t *key, const Launch *launch, const Ledger *ledger,
                      const int64_t *stamps) {
    const Kernel *kernel = launch->kernel;
    const TilePart *part = kernel->part;
    FOR_EACH_AXIS (axis, part->site_axes) {
        *key++ = launch->box.low[axis];
        *key++ = launch->box.high[axis];
    }
    for (int i = 0; i < part->site_parameters.count; i++) {
        int number = part->site_parameters.items[i];
        *key++ = parameter_value(kernel->parameters.items[number]->type, launch->parameters[number])
                     .integer;
    }
    for (int i = 0; i < part->site_arrays.count; i++) {
        int slot = kernel->arrays.items[part->site_arrays.items[i]].slot;
        *key++ = stamps[ledger->buffer_of_slot[slot]];
    }
}

const Sites *site_cache_get(SiteCache *cache, const Launch *launch, const Ledger *ledger,
                            const int64_t *stamps, Uniforms *uniforms) {
    const TilePart *part = launch->kernel->part;
    KernelSites *own = &cache->kernels[part->number];
    size_t key_bytes = sizeof(int64_t) * (size_t)key_length(part);
    write_key(own->next_key, launch, ledger, stamps);
    if (own->is_valid && memcmp(own->key, own->next_key, key_bytes) == 0) {
        own->in_use += own->in_use == 0;
        return &own->sets[own->latest];
    }
    if (own->in_use == own->capacity)
        return NULL;
    memcpy(own->key, own->next_key, key_bytes);
    own->is_valid = true;
    own->in_use++;
    own->latest = (own->latest + 1) % own->capacity;
    Sites *sites = &own->sets[own->latest];
    sites->count = site_count(launch->kernel, &launch->box);
    find_sites(sites, launch, uniforms);
    return sites;
}
