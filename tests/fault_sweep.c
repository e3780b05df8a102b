#include "fault_sweep.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "support.h"

static bool is_new(uintptr_t site) {
    static uintptr_t met[MOST_SITES];
    static int count;
    for (int i = 0; i < count; i++)
        if (met[i] == site)
            return false;
    ck_assert_int_lt(count, MOST_SITES);
    met[count++] = site;
    return true;
}

static void sweep_site(const FaultSweep *sweep, SiteCount site) {
    if ((site.is_in_arena && sweep->skips_arenas) || !is_new(site.site))
        return;
    sweep->attempt(sweep->context, (Fault){site.site, 1, false});
    if (!site.is_in_arena)
        sweep->attempt(sweep->context, (Fault){site.site, site.count, true});
}

bool sweep_is_thorough(void) {
    return getenv("STENJIT_TEST_ALLOCATIONS") != NULL;
}

static void sweep_evenly(const FaultSweep *sweep, int64_t total) {
    const char *chosen = getenv("STENJIT_TEST_ALLOCATIONS");
    int64_t count = chosen && sweep->spaced ? strtoll(chosen, NULL, 10) : sweep->spaced;
    count = smaller(count, total);
    for (int64_t i = 1; i <= count; i++)
        sweep->attempt(sweep->context, (Fault){0, i * total / count, .persists = i % 8 == 0});
}

void sweep_faults(const FaultSweep *sweep, const Allocations *survey) {
    static Allocations copy;
    copy = *survey;
    ck_assert_int_gt(copy.count, 0);
    for (int i = 0; i < copy.site_count; i++)
        sweep_site(sweep, copy.sites[i]);
    sweep_evenly(sweep, copy.count);
}
