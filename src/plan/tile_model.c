// The model that chooses the depth and the sizes of time tiles, where the schedule does not say.
#include <math.h>

#include "plan/tile_model.h"

void choose_tile_shape(Planner *planner, Tiling *tiling, const RunProfile *profile) {
    const Schedule *schedule = planner->inputs->schedule;
    if (profile->large_launches < 2) {
        tiling->refusal = "no two kernels in a row can share a pass";
        return;
    }
    tiling->depth = (int)schedule_choose(schedule, KEY_DEPTH, 0);
    tiling->refusal = "x";
    for (int place = 0; place < tiling->rank; place++) {
        TileAxis *axis = &tiling->axes[place];
        int given = tiling->grid_rank - 1 - place;
        axis->size = round_up(schedule->time_tile[given], axis->unit);
        if (place == 0 && !axis->size)
            axis->size = axis->high - axis->low;
        axis->most_lag = 4096;
    }
}
