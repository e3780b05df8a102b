// What other boundary rules and a prime size cost, relative to the spec as it is written.
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "sections.h"
#include "spec.h"
#include "workload.h"

// Variants race against the original a few at a time, since each holds its own large grids.
enum { GROUP = 3 };

typedef enum { SIZE_CHANGE, AXIS_CHANGE, RULE_CHANGE } Change;

typedef struct {
    const char *name; // of a RULE_CHANGE, also the rule
    Change change;
} Variant;

static const Variant VARIANTS[] = {
    {"prime size", SIZE_CHANGE}, {"periodic", AXIS_CHANGE}, {"value 0", RULE_CHANGE},
    {"gradient 0", RULE_CHANGE}, {"value 1", RULE_CHANGE},  {"gradient 0.5", RULE_CHANGE},
};

// Specs that are periodic already take only the first variant.
static const struct {
    const char *name;
    int variants;
} SPECS[] = {{"heat2d", COUNT_OF(VARIANTS)},
             {"heat3d", COUNT_OF(VARIANTS)},
             {"wave3d", COUNT_OF(VARIANTS)},
             {"d2q9", 1},
             {"d3q19", 1}};

static long size_of(const Variant *variant, long size) {
    return variant->change == SIZE_CHANGE ? prime_below(size) : size;
}

static Contender open_variant(const Workload *workload, const Variant *variant, long size,
                              const Options *options) {
    char *text = spec_read(workload->name);
    if (variant->change == RULE_CHANGE)
        text = spec_substitute(text, "fill 0", variant->name);
    if (variant->change == AXIS_CHANGE) {
        text = spec_substitute(text, "n cells", "n cells periodic");
        text = spec_substitute(text, "\nboundary", "\n// boundary");
    }
    sj_program *program = spec_open_text(text, size, options);
    free(text);
    return spec_contender(program, workload_updates_per_step(workload, size));
}

static void compare_group(const Workload *workload, sj_program *original, const Variant *variants,
                          int count, const Options *options) {
    long size = options_size(options, workload->size);
    Contender contenders[GROUP + 1];
    for (int i = 0; i < count; i++)
        contenders[i] = open_variant(workload, &variants[i], size_of(&variants[i], size), options);
    Contender *baseline = &contenders[count];
    *baseline = spec_contender(original, workload_updates_per_step(workload, size));

    race(contenders, count + 1, options);
    for (int i = 0; i < count; i++) {
        printf("%-14s %5ld  %-12s %8.3f %9.3f", workload->name, size_of(&variants[i], size),
               variants[i].name, race_rate(&contenders[i]), race_rate(baseline));
        quartiles_print(race_ratio(&contenders[i], baseline));
        printf("\n");
        sj_close(contenders[i].context);
    }
}

static void compare_variants(const Workload *workload, int count, const Options *options) {
    sj_program *original =
        spec_open(workload->name, options_size(options, workload->size), options);
    for (int first = 0; first < count; first += GROUP)
        compare_group(workload, original, &VARIANTS[first], smaller(GROUP, count - first), options);
    sj_close(original);
}

void section_boundaries(const Options *options) {
    Options untiled = options_untiled(options);
    printf("\nBoundaries and sizes\n%-14s %5s  %-12s %8s %9s %*s\n", "spec", "n", "change",
           "changed", "unchanged", QUARTILES_WIDTH, "changed / unchanged");
    for (int i = 0; i < COUNT_OF(SPECS); i++)
        if (options_select(options, SPECS[i].name))
            compare_variants(workload_named(SPECS[i].name), SPECS[i].variants, &untiled);
}
