// Prints a row for each check, or one for a group with its first failures below it.
#include "table.h"

#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 38, MOST_LISTED_FAILURES = 5 };

static const char *const OUTCOME_NAMES[OUTCOME_COUNT] = {
    [SKIPPED] = "skipped", [PASSED] = "passed", [FAILED] = "FAILED",
    [MET] = "met",         [MISSED] = "MISSED",
};

typedef struct {
    Check *const *checks;
    int count;
} Span;

static int count_outcome(Span span, Outcome outcome) {
    int count = 0;
    for (int i = 0; i < span.count; i++)
        count += span.checks[i]->row.outcome == outcome;
    return count;
}

int count_failures(const Checklist *checklist) {
    return count_outcome((Span){checklist->checks.items, checklist->checks.count}, FAILED);
}

static void print_columns(int indent, const char *name, const char *result) {
    printf("%*s%-*s %-8s ", indent, "", NAME_WIDTH - indent, name, result);
}

static void print_row(int indent, const Row *row) {
    print_columns(indent, row->name, OUTCOME_NAMES[row->outcome]);
    puts(row->detail);
}

static void print_check(const Check *check) {
    print_row(0, &check->row);
    for (int i = 0; check->extra && i < check->extra->count; i++)
        print_row(2, &check->extra->rows[i]);
}

static void print_counts(Span span) {
    printf("%d passed, %d failed, %d skipped", count_outcome(span, PASSED),
           count_outcome(span, FAILED), count_outcome(span, SKIPPED));
}

static void print_first_skipped(Span group) {
    for (int i = 0; i < group.count; i++) {
        const Row *row = &group.checks[i]->row;
        if (row->outcome == SKIPPED) {
            printf(", from %s on: %s", row->name, row->detail);
            return;
        }
    }
}

static Outcome outcome_of(Span group) {
    if (count_outcome(group, FAILED))
        return FAILED;
    return count_outcome(group, PASSED) ? PASSED : SKIPPED;
}

static void print_group(Span group) {
    print_columns(0, group.checks[0]->group, OUTCOME_NAMES[outcome_of(group)]);
    print_counts(group);
    print_first_skipped(group);
    putchar('\n');
    for (int i = 0, listed = 0; i < group.count; i++)
        if (group.checks[i]->row.outcome == FAILED && listed++ < MOST_LISTED_FAILURES)
            print_row(2, &group.checks[i]->row);
}

static bool are_grouped(const Check *one, const Check *other) {
    return one->group && other->group && strcmp(one->group, other->group) == 0;
}

static Span group_at(Span all, int first) {
    Span group = {all.checks + first, 1};
    while (first + group.count < all.count &&
           are_grouped(group.checks[0], group.checks[group.count]))
        group.count++;
    return group;
}

void print_table(const Checklist *checklist, double seconds) {
    Span all = {checklist->checks.items, checklist->checks.count};
    putchar('\n');
    print_columns(0, "check", "result");
    puts("detail");
    for (int first = 0; first < all.count;) {
        Span group = group_at(all, first);
        if (group.checks[0]->group)
            print_group(group);
        else
            print_check(group.checks[0]);
        first += group.count;
    }
    print_columns(0, "all", OUTCOME_NAMES[outcome_of(all)]);
    print_counts(all);
    printf(", in %.0f s%s\n", seconds, checklist->gpu->is_double ? ", on the test double" : "");
}
