// Ranks take turns at the cache: first the lowest of those that need a unit, then one on each node
// in case their caches are separate, and then all, which by now find it there.
#include <stdlib.h>

#include "base/hash.h"
#include "run/company.h"

typedef struct {
    uint64_t unit; // a hash of its source, or 0 for none
    int64_t node;  // the lowest rank there
} Claim;

typedef enum { FIRST_OF_ALL, FIRST_ON_NODE, TURNS } Turn;

static Turn turn_for(const Ranks *ranks, const Claim *claims, int each, const Claim *own) {
    Turn turn = FIRST_OF_ALL;
    for (const Claim *claim = claims; claim < claims + (ptrdiff_t)ranks->rank * each; claim++) {
        if (claim->unit == own->unit && claim->node == own->node)
            return TURNS;
        turn = claim->unit == own->unit ? FIRST_ON_NODE : turn;
    }
    return turn;
}

static void compile_turn(Machine *machine, BuildJob job, const Claim *claims, int each, Turn turn,
                         const char **sources) {
    Ranks *ranks = machine->company->ranks;
    const Claim *own = claims + (ptrdiff_t)ranks->rank * each;
    int count = 0;
    for (int i = 0; i < job.source_count; i++)
        if (turn_for(ranks, claims, each, &own[i]) == turn)
            sources[count++] = job.sources[i];
    job.sources = sources;
    job.source_count = count;
    job.modules = NULL;
    if (count > 0)
        machine->backend->compiler->build(&job, &(Error){""});
    machine->binaries_built += job.built;
    ranks_maximum(ranks, 0);
}

void compile_in_turns(Machine *machine, const BuildJob *job) {
    Ranks *ranks = machine->company->ranks;
    Arena *arena = machine->program->graph.arena;
    if (!company_agree(machine, arena->error))
        arena_fail(arena, "another rank has failed");
    if (!machine->backend->compiler->uses_cache)
        return;
    int each = (int)ranks_maximum(ranks, job->source_count);
    Claim *claims = calloc((size_t)each * (size_t)(ranks->count + 1) + 1, sizeof *claims);
    const char **sources = calloc((size_t)each + 1, sizeof *sources);
    bool has_room = claims && sources;
    if (!ranks_maximum(ranks, !has_room) && has_room && each > 0) {
        Claim *own = claims + (ptrdiff_t)each * ranks->count;
        for (int i = 0; i < job->source_count; i++)
            own[i] = (Claim){hash_string(0, job->sources[i]), ranks->node};
        ranks->call->gather(ranks, own, (int64_t)sizeof *own * each, claims);
        for (Turn turn = FIRST_OF_ALL; turn < TURNS; turn++)
            compile_turn(machine, *job, claims, each, turn, sources);
    }
    free(claims);
    free(sources);
}
