// Warms contenders up, sizes their bursts and runs them in turn.
#include "race.h"

#include <math.h>

#include "base/clock.h"
#include "base/numbers.h"

static double time_burst(const Contender *contender) {
    if (contender->restart)
        contender->restart(contender->context);
    double start = clock_seconds();
    contender->run(contender->context, contender->repeats);
    return clock_seconds() - start;
}

// The first burst may compile, so its time is not used.
static void warm_up(Contender *contender, double burst_seconds) {
    bool is_fixed = contender->repeats > 0;
    contender->repeats += !is_fixed;
    time_burst(contender);
    if (is_fixed)
        return;
    double seconds = time_burst(contender);
    while (seconds < burst_seconds / 3) {
        contender->repeats *= 2;
        seconds = time_burst(contender);
    }
    contender->repeats = larger(1, lround(contender->repeats * burst_seconds / seconds));
}

void race(Contender *contenders, int count, const Options *options) {
    for (int i = 0; i < count; i++) {
        warm_up(&contenders[i], options->burst_seconds);
        contenders[i].rounds = options->rounds;
    }
    for (int round = 0; round < options->rounds; round++)
        for (int turn = 0; turn < count; turn++) {
            // The order rotates, so that no contender always has the same place in a round.
            Contender *next = &contenders[(round + turn) % count];
            next->rates[round] = next->updates * next->repeats / time_burst(next);
        }
}

double race_rate(const Contender *contender) {
    return 1e-9 * quartiles_of(contender->rates, contender->rounds).median;
}

Quartiles race_ratio(const Contender *contender, const Contender *baseline) {
    double ratios[MOST_ROUNDS];
    for (int round = 0; round < contender->rounds; round++)
        ratios[round] = contender->rates[round] / baseline->rates[round];
    return quartiles_of(ratios, contender->rounds);
}
