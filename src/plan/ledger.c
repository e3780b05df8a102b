#include "plan/ledger.h"

Ledger ledger_create(Arena *arena, int slot_count) {
    Ledger ledger = {ARENA_ARRAY(arena, int, slot_count), ARENA_ARRAY(arena, int, slot_count),
                     ARENA_ARRAY(arena, BufferUse, slot_count),
                     .touched = ARENA_ARRAY(arena, int, slot_count)};
    for (int slot = 0; slot < slot_count; slot++)
        ledger.buffer_of_slot[slot] = slot;
    return ledger;
}

void ledger_clear(Ledger *ledger) {
    for (int i = 0; i < ledger->touched_count; i++)
        ledger->uses[ledger->touched[i]] = (BufferUse){0};
    ledger->touched_count = 0;
}

void ledger_rotate(Ledger *ledger, const Step *rotation) {
    for (int i = 0; i < rotation->moves.count; i++)
        ledger->moving[i] = ledger->buffer_of_slot[rotation->moves.items[i].from];
    for (int i = 0; i < rotation->moves.count; i++)
        ledger->buffer_of_slot[rotation->moves.items[i].to] = ledger->moving[i];
}

static void follow_front(Skew *skew, int place, const Front *front, Span span) {
    if (!front->exists)
        return;
    skew->lag[place] = larger(skew->lag[place], front->skew.lag[place] + span.high);
    skew->lead[place] = larger(skew->lead[place], front->skew.lead[place] - span.low);
}

static bool boxes_overlap(const Box *a, const Box *b) {
    FOR_EACH_AXIS (axis, a->axes)
        if (a->high[axis] <= b->low[axis] || b->high[axis] <= a->low[axis])
            return false;
    return true;
}

// Sparse launches keep their order at an element of their own only if its site stays the same.
static bool has_moved(const BufferUse *use, const KernelArray *array, const Entry *entry) {
    return use->has_own_accesses && (use->stores.exists || array->is_stored) &&
           use->sites != entry->sites && boxes_overlap(&use->own_box, entry->box);
}

static bool follow_array(const Ledger *ledger, const Entry *entry, int number, Skew *skew) {
    const Tiling *tiling = entry->kernel->part->tiling;
    const KernelArray *array = &entry->kernel->arrays.items[number];
    const Access *access = &entry->accesses[number];
    const BufferUse *use = ledger_use(ledger, array);
    for (int place = 0; place < tiling->rank; place++) {
        const TileAxis *axis = &tiling->axes[place];
        if (axis->size == 0)
            continue;
        if (array->is_loaded)
            follow_front(skew, place, &use->stores, access->along[place].loads);
        if (array->is_stored) {
            follow_front(skew, place, &use->stores, access->along[place].stores);
            follow_front(skew, place, &use->loads, access->along[place].stores);
        }
        if (larger(skew->lag[place], skew->lead[place]) > axis->most_lag)
            return false;
    }
    return !access->is_own || !has_moved(use, array, entry);
}

int ledger_place(const Ledger *ledger, const Entry *entry, Skew *skew) {
    *skew = (Skew){0};
    for (int i = 0; i < entry->kernel->arrays.count; i++)
        if (!follow_array(ledger, entry, i, skew))
            return i;
    return NO_CONFLICT;
}

static void advance_front(Front *front, int place, const Skew *skew, Span span) {
    front->exists = true;
    front->skew.lag[place] = larger(front->skew.lag[place], skew->lag[place] - span.low);
    front->skew.lead[place] = larger(front->skew.lead[place], skew->lead[place] + span.high);
}

static void record_own_access(BufferUse *use, const Entry *entry) {
    if (use->has_own_accesses)
        box_include(&use->own_box, entry->box);
    else
        use->own_box = *entry->box;
    use->sites = !use->has_own_accesses || use->sites == entry->sites ? entry->sites : NULL;
    use->has_own_accesses = true;
}

void ledger_record(Ledger *ledger, const Entry *entry, const Skew *skew) {
    const Kernel *kernel = entry->kernel;
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        BufferUse *use = ledger_use(ledger, array);
        if (!use->is_touched)
            ledger->touched[ledger->touched_count++] = ledger->buffer_of_slot[array->slot];
        use->is_touched = true;
        for (int place = 0; place < kernel->part->tiling->rank; place++) {
            if (array->is_loaded)
                advance_front(&use->loads, place, skew, entry->accesses[i].along[place].loads);
            if (array->is_stored)
                advance_front(&use->stores, place, skew, entry->accesses[i].along[place].stores);
        }
        if (entry->accesses[i].is_own)
            record_own_access(use, entry);
    }
}

int ledger_moves_sites(const Ledger *ledger, const Kernel *kernel) {
    for (int i = 0; i < kernel->part->site_arrays.count; i++) {
        int array = kernel->part->site_arrays.items[i];
        if (ledger_use(ledger, &kernel->arrays.items[array])->stores.exists)
            return array;
    }
    return NO_CONFLICT;
}

int ledger_overtake(const Ledger *ledger, const Kernel *kernel, int64_t most_set_aside) {
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        const BufferUse *use = ledger_use(ledger, array);
        bool is_in_way = array->is_stored && use->loads.exists &&
                         layout_bytes(array->layout) > (double)most_set_aside;
        if (use->stores.exists || is_in_way)
            return i;
    }
    return NO_CONFLICT;
}

void ledger_set_aside(Ledger *ledger, const KernelArray *array) {
    *ledger_use(ledger, array) = (BufferUse){.is_touched = true};
}
