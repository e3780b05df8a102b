#include "ir/stiff.h"

#include <math.h>
#include <stdio.h>

enum { CELL_CAPACITY = 256, STATE_CAPACITY = ERROR_CAPACITY / 2, LONGEST_ENTRY = 96 };

const StiffStage STIFF_METHOD[STIFF_STAGES] = {
    {0, 0.25, {0}, {0}},
    {0.386, -0.1043, {1.544}, {-5.6688}},
    {0.21,
     0.1035,
     {0.9466785280815826, 0.2557011698983284},
     {-2.430093356833875, -0.2063599157091915}},
    {0.63,
     -0.0362,
     {3.314825187068521, 2.896124015972201, 0.9986419139977817},
     {-0.1073529058151375, -9.594562251023355, -20.47028614809616}},
    {1,
     0,
     {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
     {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160}},
    {1,
     0,
     {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1},
     {8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136,
      -6.058818238834054}},
};

static const char *const CAUSES[] = {
    [SLOPE_NOT_FINITE] = "an unknown or its slope is NaN or infinite",
    [STEPS_NOT_FINITE] = "every step gives NaN or infinity, however small it is; guard roots, "
                         "powers and logarithms with max, and tables with a boundary rule",
    [STEP_TOO_SMALL] = "the step became too small, as it does where a solution blows up",
    [TOO_MANY_STEPS] =
        "it took too many steps; raise limit, rtol, atol or max_step, smooth any switch "
        "that the solution keeps crossing, or slow an equilibrium that is over 1e15 times as quick "
        "as dt",
};

static void describe_cell(const Program *program, const Box *box, double cell, char *text) {
    int64_t indices[MAX_AXES];
    int used = 0;
    box_locate_point(box, (int64_t)cell, indices);
    FOR_EACH_AXIS (axis, box->axes)
        used += snprintf(text + used, CELL_CAPACITY - (size_t)used, "%s i%.40s = %lld",
                         used ? "," : " in the cell", program->axes[axis].name,
                         (long long)indices[axis]);
}

static void describe_state(const Program *program, const StiffSystem *system, const double *state,
                           char *text) {
    int used = 0;
    int listed = 0;
    for (; listed < system->count && used < STATE_CAPACITY - 2 * LONGEST_ENTRY; listed++) {
        const Array *array = program->arrays.items[system->arrays[listed]];
        const char *part = !array->is_complex ? "" : array->part == PART_REAL ? "re " : "im ";
        used += snprintf(text + used, LONGEST_ENTRY, "%s%s%.60s = %.6g", listed ? ", " : "", part,
                         array->name, isnan(state[listed]) ? NAN : state[listed]);
    }
    if (listed < system->count)
        snprintf(text + used, LONGEST_ENTRY, " and %d more", system->count - listed);
}

static void add_to_tally(StiffTally *tally, const Box *box, const double *report) {
    tally->accepted += (int64_t)report[REPORT_ACCEPTED];
    tally->rejected += (int64_t)report[REPORT_REJECTED];
    if ((int64_t)report[REPORT_MOST_STEPS] <= tally->most_steps)
        return;
    int64_t indices[MAX_AXES];
    box_locate_point(box, (int64_t)report[REPORT_WORST_CELL], indices);
    tally->most_steps = (int64_t)report[REPORT_MOST_STEPS];
    tally->worst_axes = box->axes;
    FOR_EACH_AXIS (axis, box->axes)
        tally->worst_cell[axis_rank(box->axes, axis)] = indices[axis];
}

bool stiff_conclude(const Program *program, const Statement *statement, const double *report,
                    double step, StiffTally *tally, Error *error) {
    StiffFailure failure = (StiffFailure)report[REPORT_FAILURE];
    if (failure == NO_FAILURE) {
        add_to_tally(tally, &statement->box, report);
        return true;
    }
    char cell[CELL_CAPACITY] = "";
    char state[STATE_CAPACITY] = "";
    describe_cell(program, &statement->box, report[REPORT_FAILED_CELL], cell);
    describe_state(program, statement->stiff, report + REPORT_STATE, state);
    return error_set_at(error, statement->location,
                        "with istep = %.0f, this integration failed%s at t = %.9g: %s. Its state "
                        "was %s",
                        step, cell, report[REPORT_FAILED_TIME], CAUSES[failure], state);
}
