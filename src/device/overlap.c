// Decides whether strided arrays share memory: whether a distance is a sum of bounded multiples of
// their strides.
#include <stdlib.h>

#include "base/numbers.h"
#include "device/view.h"

enum { MOST_TERMS = 2 * MAX_ARRAY_AXES + 1, MOST_TRIES = 100000 };

// Multiples of `step` bytes, from 0 to `most` times.
typedef struct {
    int64_t step, most;
} Term;

// By falling step.
typedef struct {
    Term terms[MOST_TERMS];
    int count;
    int tries;
} Sum;

static void add_term(Sum *sum, Term term) {
    if (term.most == 0 || term.step == 0)
        return;
    for (int i = 0; i < sum->count; i++) {
        if (sum->terms[i].step == term.step) {
            sum->terms[i].most += term.most;
            return;
        }
    }
    int place = sum->count++;
    for (; place > 0 && sum->terms[place - 1].step < term.step; place--)
        sum->terms[place] = sum->terms[place - 1];
    sum->terms[place] = term;
}

// Adds the view's strides, and returns how far below its origin its lowest byte is.
static int64_t add_view(Sum *sum, const View *view) {
    int64_t below = 0;
    for (int i = 0; i < view->rank; i++) {
        Term term = {llabs(view->strides[i]) * storage_bytes(view->storage), view->shape[i] - 1};
        below += view->strides[i] < 0 ? term.step * term.most : 0;
        add_term(sum, term);
    }
    return below;
}

static int64_t largest_from(const Sum *sum, int first) {
    int64_t total = 0;
    for (int i = first; i < sum->count; i++)
        total += sum->terms[i].step * sum->terms[i].most;
    return total;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// Whether the terms from `first` on can add up to `wanted`, or to at most `slack` less.
static bool can_reach(Sum *sum, int first, int64_t wanted, int64_t slack) {
    if (wanted < 0 || first == sum->count)
        return wanted >= 0 && wanted <= slack;
    int64_t divisor = 0;
    for (int i = first; i < sum->count; i++)
        divisor = common_divisor(sum->terms[i].step, divisor);
    if (divisor > 0 && wanted % divisor > slack)
        return false;
    Term term = sum->terms[first];
    int64_t fewest = larger(0, divide_up(wanted - slack - largest_from(sum, first + 1), term.step));
    for (int64_t times = smaller(term.most, wanted / term.step); times >= fewest; times--)
        if (++sum->tries > MOST_TRIES ||
            can_reach(sum, first + 1, wanted - times * term.step, slack))
            return true;
    return false;
}

// Counts up from the lowest byte of `a`, and down from the highest of `b`.
bool views_overlap(const View *a, const View *b) {
    Sum both = {0};
    Sum second = {0};
    int64_t lowest = (int64_t)(intptr_t)a->origin - add_view(&both, a);
    add_view(&both, b);
    int64_t highest = (int64_t)(intptr_t)b->origin - add_view(&second, b);
    highest += largest_from(&second, 0) + storage_bytes(b->storage) - 1;
    return can_reach(&both, 0, highest - lowest,
                     storage_bytes(a->storage) + storage_bytes(b->storage) - 2);
}

// Each stride must step over all that the smaller ones cover.
bool view_overlaps_itself(const View *view) {
    Sum sum = {0};
    int long_dimensions = 0;
    add_view(&sum, view);
    for (int i = 0; i < view->rank; i++)
        long_dimensions += view->shape[i] > 1;
    for (int i = 0; i < sum.count; i++)
        if (sum.terms[i].step <= largest_from(&sum, i + 1))
            return true;
    return sum.count < long_dimensions;
}
