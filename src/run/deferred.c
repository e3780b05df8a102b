#include "run/deferred.h"

#include <math.h>

enum { FEWEST_NOTES = 8192 };

// A scalar gets a result of a launch, or a node's value, or with neither the number itself. Such
// numbers are the known inputs of the next node, as they were then.
typedef struct {
    int scalar;
    const double *result;
    const Node *node;
    double number;
} Note;

struct Deferred {
    const Device *device;
    DeviceContext *context;
    Uniforms *uniforms;
    double *scalars;
    bool *is_pending; // by scalar

    Note *notes;
    int note_count, note_capacity;
    int result_count;

    double *replayed; // the scalars as the notes leave them
    Uniforms replaying;
};

static void settle(void *deferred) {
    deferred_settle(deferred);
}

Deferred *deferred_create(const Device *device, DeviceContext *context, Uniforms *uniforms,
                          double *scalars) {
    const Program *program = uniforms->program;
    Arena *arena = program->graph.arena;
    Deferred *deferred = ARENA_NEW(arena, Deferred);
    *deferred = (Deferred){device, context, uniforms, scalars,
                           .is_pending = ARENA_ARRAY(arena, bool, program->scalars.count)};
    deferred->note_capacity = FEWEST_NOTES + program->scalars.count;
    deferred->notes = ARENA_ARRAY(arena, Note, deferred->note_capacity);
    deferred->replayed = ARENA_ARRAY(arena, double, program->scalars.count);
    deferred->replaying.scalars = deferred->replayed;
    uniform_reserve(&deferred->replaying, program);
    uniforms->is_pending = deferred->is_pending;
    uniforms->settle = settle;
    uniforms->settle_context = deferred;
    return deferred;
}

void deferred_settle(Deferred *deferred) {
    if (deferred->note_count == 0)
        return;
    bool has_results = deferred->device->wait(deferred->context, &(Error){""});
    for (int i = 0; i < deferred->note_count; i++) {
        const Note *note = &deferred->notes[i];
        deferred->replayed[note->scalar] = !has_results   ? NAN
                                           : note->result ? *note->result
                                           : note->node
                                               ? uniform_number(&deferred->replaying, note->node)
                                               : note->number;
    }
    for (int i = 0; i < deferred->note_count; i++) {
        int scalar = deferred->notes[i].scalar;
        if (deferred->is_pending[scalar])
            deferred_assign(deferred, scalar, deferred->replayed[scalar]);
    }
    deferred->note_count = deferred->result_count = 0;
}

void deferred_assign(Deferred *deferred, int scalar, double value) {
    deferred->scalars[scalar] = value;
    deferred->is_pending[scalar] = false;
}

static void make_room(Deferred *deferred, int notes, int results) {
    if (deferred->note_count + notes > deferred->note_capacity ||
        deferred->result_count + results > deferred->context->result_capacity)
        deferred_settle(deferred);
}

static void note_pending(Deferred *deferred, Note note) {
    deferred->notes[deferred->note_count++] = note;
    deferred->is_pending[note.scalar] = true;
}

double *deferred_expect(Deferred *deferred, const Kernel *kernel) {
    make_room(deferred, kernel->result_count, kernel->result_count);
    double *results = deferred->context->results + deferred->result_count;
    deferred->result_count += kernel->result_count;
    for (int i = 0; i < kernel->outputs.count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array == NO_ARRAY)
            note_pending(deferred, (Note){output->scalar, .result = results + output->result});
    }
    return results;
}

void deferred_set(Deferred *deferred, const Step *set) {
    make_room(deferred, set->inputs.count + 1, 0);
    bool must_wait = false;
    for (int i = 0; i < set->inputs.count; i++)
        must_wait |= deferred->is_pending[set->inputs.items[i]];
    if (!must_wait) {
        deferred_assign(deferred, set->scalar, uniform_number(deferred->uniforms, set->value));
        return;
    }
    for (int i = 0; i < set->inputs.count; i++) {
        int input = set->inputs.items[i];
        if (!deferred->is_pending[input])
            deferred->notes[deferred->note_count++] =
                (Note){input, .number = deferred->scalars[input]};
    }
    note_pending(deferred, (Note){set->scalar, .node = set->value});
}
