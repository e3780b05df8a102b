#include "formats/scale.h"

#include <float.h>
#include <math.h>

#include "base/numbers.h"

_Static_assert(LDBL_MAX_EXP > 2 * DBL_MAX_EXP, "a Wide must hold the square of any f64");

enum { MOST_DIGITS = 4, MOST_DECIMALS = 4 };

// A tick that misses an end only by rounding is kept.
static const Wide SLACK = 1e-6L;

// digit * 10^exponent, where the digit is 1, 2 or 5.
typedef struct {
    int digit, exponent;
} Step;

Scale scale_between(Wide from, Wide to) {
    Wide reach = from != to ? 0 : from == 0 ? 1 : fabsl(from) / 10;
    return (Scale){.from = from - reach, .to = to + reach};
}

static Wide power_of_ten(int exponent) {
    return powl(10, exponent);
}

static int exponent_of(Wide value) {
    return (int)floorl(log10l(fabsl(value)) + SLACK);
}

static Wide step_size(Step step) {
    return step.digit * power_of_ten(step.exponent);
}

static Step step_above(Step step) {
    if (step.digit == 5)
        return (Step){1, step.exponent + 1};
    return (Step){step.digit == 1 ? 2 : 5, step.exponent};
}

static int64_t first_multiple(Wide low, Step step) {
    return (int64_t)ceill(low / step_size(step) - SLACK);
}

static int64_t last_multiple(Wide high, Step step) {
    return (int64_t)floorl(high / step_size(step) + SLACK);
}

static Step choose_step(Wide low, Wide high, int intervals) {
    Wide least = (high - low) / intervals * (1 - SLACK);
    Step step = {1, exponent_of(least) - 1};
    while (step_size(step) < least &&
           last_multiple(high, step_above(step)) > first_multiple(low, step_above(step)))
        step = step_above(step);
    return step;
}

// The digits that both ends share, if the labels would otherwise need too many.
static Wide choose_offset(Arena *arena, Wide low, Wide high, Ticks *ticks) {
    int last_shared = exponent_of(high - low) + 1;
    if (exponent_of(fmaxl(-low, high)) - last_shared < MOST_DIGITS - 2)
        return 0;
    Wide offset = roundl(low / power_of_ten(last_shared)) * power_of_ten(last_shared);
    int digits = (int)larger(exponent_of(offset) - last_shared + 1, 6);
    ticks->before = "(";
    ticks->after = arena_format(arena, " %c %.*Lg)", offset < 0 ? '+' : '-', digits, fabsl(offset));
    return offset;
}

// The exponent of the labels' unit.
static int choose_unit(Arena *arena, Wide largest, Step step, Ticks *ticks) {
    int exponent = exponent_of(largest);
    if (exponent <= MOST_DIGITS && step.exponent >= -MOST_DECIMALS)
        return 0;
    ticks->after = arena_format(arena, "%s / 1e%d", ticks->after, exponent);
    return exponent;
}

Ticks scale_ticks(Arena *arena, Scale scale, int intervals) {
    Ticks ticks = {.before = "", .after = ""};
    Wide offset =
        choose_offset(arena, fminl(scale.from, scale.to), fmaxl(scale.from, scale.to), &ticks);
    Scale rest = {.from = scale.from - offset, .to = scale.to - offset};
    Wide low = fminl(rest.from, rest.to);
    Wide high = fmaxl(rest.from, rest.to);
    Step step = choose_step(low, high, (int)larger(intervals, 1));
    if (scale.counts && step.exponent < 0)
        step = (Step){1, 0};
    int unit = choose_unit(arena, fmaxl(-low, high), step, &ticks);
    int decimals = (int)larger(0, unit - step.exponent);
    for (int64_t i = first_multiple(low, step); i <= last_multiple(high, step); i++) {
        Wide value = i * step_size(step);
        const char *label = arena_format(arena, "%.*Lf", decimals, value / power_of_ten(unit));
        LIST_APPEND(arena, ticks.marks, (Tick){scale_share(rest, value), label});
    }
    return ticks;
}
