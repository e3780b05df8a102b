#include "cli/pace.h"

#include <math.h>

#include "base/numbers.h"
#include "cli/signals.h"
#include "cli/world.h"

// Open MPI's launcher kills its ranks a second after it has sent them SIGTERM.
#define PIECE_SECONDS 0.1

// Steps may suddenly cost far more. A lone process hears a signal even then, but ranks only between
// pieces.
enum { MOST_STEPS_OF_LISTENING_RANKS = 32 };

// Checks take at most this share of the time, unless they are few and too quick to matter.
#define SHARE_FOR_CHECKS 0.01
#define NEGLIGIBLE_SECONDS 1e-4

Pace pace_create(int steps_per_pass, bool listens) {
    int64_t most = listens && world_ranks() ? MOST_STEPS_OF_LISTENING_RANKS : INT64_MAX / 2;
    return (Pace){.steps_per_pass = steps_per_pass, .steps = steps_per_pass, .most_steps = most};
}

// Pieces start short and at most double, so a run that blows up early is stopped early.
static void choose_steps(Pace *pace, int64_t steps, double seconds) {
    double fitting = (double)steps * PIECE_SECONDS / fmax(seconds, 1e-9);
    int64_t most = steps < pace->steps ? pace->steps : 2 * pace->steps;
    int64_t wanted = (int64_t)fmin(fitting, (double)smaller(most, pace->most_steps));
    pace->steps = larger(pace->steps_per_pass, round_down(wanted, pace->steps_per_pass));
}

Pulse pace_after_piece(Pace *pace, int64_t steps, double seconds) {
    enum { STOP, SAVE, NANOSECONDS };
    int64_t news[] = {[SAVE] = signals_take_save(), [NANOSECONDS] = llround(1e9 * seconds)};
    news[STOP] = signals_stop();
    Ranks *ranks = world_ranks();
    if (ranks)
        ranks->call->maximum(ranks, news, COUNT_OF(news));
    seconds = 1e-9 * (double)news[NANOSECONDS];
    int64_t planned = pace->steps;
    choose_steps(pace, steps, seconds);
    pace->unchecked_seconds += seconds;
    double allowance = fmax(pace->steps > planned ? NEGLIGIBLE_SECONDS : 0,
                            SHARE_FOR_CHECKS * pace->unchecked_seconds);
    return (Pulse){(int)news[STOP], news[SAVE], pace->check_seconds <= allowance};
}

// The quickest check counts, since a busy machine can make any one of them slow.
void pace_after_check(Pace *pace, double seconds) {
    seconds = world_longest(seconds);
    pace->check_seconds = pace->check_seconds > 0 ? fmin(pace->check_seconds, seconds) : seconds;
    pace->unchecked_seconds = 0;
}
