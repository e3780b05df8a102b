// Steps that are replayed as a graph must give what the same launches give one by one.
#include "agreement.h"
#include "base/numbers.h"
#include "sections.h"
#include "verdict.h"

// Waves never die down, so one wrong step shows in the last. A graph freezes the value of `rate`.
static const char WAVE_SPEC[] = "axis x = 24 cells periodic\n"
                                "axis y = 40 cells periodic\n"
                                "scalar rate = 0\n"
                                "field u, old\n"
                                "init { u = random(1) - 0.5   old = u }\n"
                                "step { u, old = 2 * u - old + rate * laplace(u), u }\n";

static void check_graphs(const Checklist *checklist, const void *subject) {
    (void)subject;
    static const double RATES[] = {0.2, 0.1, 0.2};
    int steps = is_rehearsal(checklist) ? 301 : 5001;
    sj_program *replayed = on_gpu(checklist, sj_open_text(WAVE_SPEC), "x-graph=1");
    sj_program *launched = on_gpu(checklist, sj_open_text(WAVE_SPEC), "x-graph=0");
    for (int i = 0; i < COUNT_OF(RATES); i++) {
        sj_set(replayed, "rate", RATES[i]);
        sj_set(launched, "rate", RATES[i]);
        sj_run(replayed, steps);
        sj_run(launched, steps);
        require_agreement(launched, "u", program_rival("the replay", replayed), 0);
    }
    pass_check("the same values as x-graph=0 after %d steps", COUNT_OF(RATES) * steps);
}

void list_graphs(Checklist *checklist) {
    add_function(checklist, "graph replay", check_graphs, NULL);
}
