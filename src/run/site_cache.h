// Keeps the sites of each sparse kernel for as long as what they depend on stays the same.
#ifndef SJ_RUN_SITE_CACHE_H
#define SJ_RUN_SITE_CACHE_H

#include "plan/ledger.h"
#include "run/sites.h"

typedef struct SiteCache SiteCache;

SiteCache *site_cache_create(Arena *arena, const Tiling *tiling);

// Call it when arrays may have changed without a launch.
void site_cache_forget(SiteCache *cache);

// Call it when a pass has been made, so that sites that have moved on are needed no more.
void site_cache_release(SiteCache *cache);

// `stamps` tell apart the contents of the ledger's buffers. Returns NULL if the pass must be made
// first, to free room.
const Sites *site_cache_get(SiteCache *cache, const Launch *launch, const Ledger *ledger,
                            const int64_t *stamps, Uniforms *uniforms);

#endif
