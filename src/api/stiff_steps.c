// The count of the steps that stiff integrations have made.
#include "api/handle.h"
#include "base/numbers.h"

// Of cells that tie, the first in C order is the worst.
static StiffTally tally_of_all(Ranks *ranks, StiffTally tally) {
    if (!ranks)
        return tally;
    double steps[] = {(double)tally.accepted, (double)tally.rejected};
    ranks->call->sum(ranks, steps, COUNT_OF(steps));
    bool is_worst = ranks_maximum(ranks, tally.most_steps) == tally.most_steps;
    for (int i = 0; i < MAX_ARRAY_AXES; i++)
        is_worst &= -ranks_maximum(ranks, is_worst ? -tally.worst_cell[i] : -INT64_MAX) ==
                    tally.worst_cell[i];
    ranks_take_first(ranks, is_worst, &tally, sizeof tally);
    tally.accepted = (int64_t)steps[0];
    tally.rejected = (int64_t)steps[1];
    return tally;
}

sj_status sj_stiff_steps(sj_program *program, int64_t *accepted, int64_t *rejected, int64_t *most,
                         int64_t *worst_cell) {
    if (!agree(program))
        return SJ_ERROR;
    const Machine *machine = program->build ? program->build->machine : NULL;
    StiffTally tally =
        tally_of_all(program->pact.ranks, machine ? machine->stiff_tally : (StiffTally){0});
    if (accepted)
        *accepted = tally.accepted;
    if (rejected)
        *rejected = tally.rejected;
    if (most)
        *most = tally.most_steps;
    for (int i = 0; i < MAX_ARRAY_AXES && worst_cell; i++)
        worst_cell[i] = i < axis_count(tally.worst_axes) ? tally.worst_cell[i] : -1;
    return SJ_OK;
}
