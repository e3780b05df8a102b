// Gives each final state of fused steps a buffer that no block loads, and swaps that into the slot
// where the last launch would have left the state.
#include "plan/gpu_steps_model.h"

typedef struct {
    Planner *planner;
    FusedSteps *fused;
    int *buffers;         // by slot, each named for the slot that it was in at the first launch
    bool *is_taken;       // by buffer: it holds an input that is needed, or a final state
    LIST(int) candidates; // the slots that the loop stores to, and then the spares
} Placing;

static bool can_take(const Placing *placing, int slot, const State *state) {
    return placing->planner->plan->slots.items[slot] == state->layout &&
           !placing->is_taken[placing->buffers[slot]];
}

static int find_free_slot(Placing *placing, const State *state) {
    Planner *planner = placing->planner;
    if (can_take(placing, state->slot, state))
        return state->slot;
    for (int i = 0; i < placing->candidates.count; i++)
        if (can_take(placing, placing->candidates.items[i], state))
            return placing->candidates.items[i];
    int spare = add_slot(planner, state->layout);
    LIST_APPEND(planner->arena, planner->spares, spare);
    placing->buffers[spare] = spare;
    return spare;
}

static void place_state(Placing *placing, const State *state) {
    Planner *planner = placing->planner;
    int slot = find_free_slot(placing, state);
    int *buffers = placing->buffers;
    int buffer = buffers[slot];
    placing->is_taken[buffer] = true;
    if (slot == state->slot)
        return;
    buffers[slot] = buffers[state->slot];
    buffers[state->slot] = buffer;
    LIST_APPEND(planner->arena, placing->fused->swaps, (SlotSwap){slot, state->slot});
    LIST_APPEND(planner->arena, planner->routine->slots, slot);
}

static Placing start_placing(Planner *planner, FusedSteps *fused, const SlotContents *slots) {
    int most_slots = planner->plan->slots.count + fused->states.count;
    Placing placing = {planner, fused, ARENA_ARRAY(planner->arena, int, most_slots),
                       .is_taken = ARENA_ARRAY(planner->arena, bool, most_slots)};
    for (int slot = 0; slot < planner->plan->slots.count; slot++) {
        placing.buffers[slot] = slots[slot].buffer;
        if (slots[slot].state && !slots[slot].state->is_input)
            LIST_APPEND(planner->arena, placing.candidates, slot);
    }
    for (int i = 0; i < planner->spares.count; i++)
        if (!slots[planner->spares.items[i]].state)
            LIST_APPEND(planner->arena, placing.candidates, planner->spares.items[i]);
    return placing;
}

static int slot_of_buffer(const Placing *placing, int buffer) {
    int slot = 0;
    while (placing->buffers[slot] != buffer)
        slot++;
    return slot;
}

void place_final_states(Planner *planner, FusedSteps *fused, const SlotContents *slots) {
    Placing placing = start_placing(planner, fused, slots);
    const StateList *states = &fused->states;
    for (int i = 0; i < states->count; i++)
        if (states->items[i]->is_input && states->items[i]->is_needed)
            placing.is_taken[states->items[i]->slot] = true;
    for (int i = 0; i < states->count; i++)
        if (states->items[i]->is_final)
            place_state(&placing, states->items[i]);
    for (int i = 0; i < fused->kernel->arrays.count; i++) {
        KernelArray *array = &fused->kernel->arrays.items[i];
        if (array->is_loaded)
            array->slot = slot_of_buffer(&placing, array->slot);
    }
}
