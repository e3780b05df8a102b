// What the launches of a pass have done to each buffer, and how far the next must trail them.
#ifndef SJ_PLAN_LEDGER_H
#define SJ_PLAN_LEDGER_H

#include "plan/time_tiles.h"

// Along each tiled axis, a launch covers the places of a tile moved down by its lag. Where the
// places below have yet to be computed, as at the start of a slab or of a periodic axis, it leaves
// out its lead.
typedef struct {
    int64_t lag[TILE_RANK], lead[TILE_RANK];
} Skew;

// The least skew of a launch that must come after these accesses and touches only its own point.
typedef struct {
    bool exists;
    Skew skew;
} Front;

typedef struct {
    bool is_touched;
    Front loads, stores;
    // Of the accesses by sparse launches to their own points: the sites, or NULL if those differed.
    const void *sites;
    bool has_own_accesses;
    Box own_box;
} BufferUse;

typedef struct {
    int *buffer_of_slot, *moving;
    BufferUse *uses;             // by buffer
    int *touched, touched_count; // buffers
} Ledger;

// A launch that may join the pass.
typedef struct {
    const Kernel *kernel;
    const Box *box;
    const Access *accesses;
    const void *sites; // of a sparse one; equal pointers stand for equal sites
} Entry;

enum { NO_CONFLICT = -1 };

Ledger ledger_create(Arena *arena, int slot_count);
void ledger_clear(Ledger *ledger);
void ledger_rotate(Ledger *ledger, const Step *rotation);

static inline BufferUse *ledger_use(const Ledger *ledger, const KernelArray *array) {
    return &ledger->uses[ledger->buffer_of_slot[array->slot]];
}

// Finds the launch's skew. Returns NO_CONFLICT, or an array for which it would trail too far.
int ledger_place(const Ledger *ledger, const Entry *entry, Skew *skew);
void ledger_record(Ledger *ledger, const Entry *entry, const Skew *skew);

// NO_CONFLICT, or an array that the pass stores and on which a sparse kernel's sites depend.
int ledger_moves_sites(const Ledger *ledger, const Kernel *kernel);

// NO_CONFLICT if a kernel can run ahead of the whole pass, once those of the arrays that it stores
// and the pass loads have been copied aside. Otherwise, an array that prevents it.
int ledger_overtake(const Ledger *ledger, const Kernel *kernel, int64_t most_set_aside);
// The pass now loads a copy of the array instead.
void ledger_set_aside(Ledger *ledger, const KernelArray *array);

#endif
