#include "base/suggest.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

enum { LONGEST_NAME = 48 };

// Swapping two neighbouring letters counts as one edit.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int64_t best = smaller(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = smaller(best, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            bool is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            edits[i][j] = (int)(is_swap ? smaller(best, edits[i - 2][j - 2] + 1) : best);
        }
    }
    return edits[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate) {
    int typed_length = (int)strnlen(suggestion->typed, LONGEST_NAME + 1);
    int length = (int)strnlen(candidate, LONGEST_NAME + 1);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    int distance = strcasecmp(suggestion->typed, candidate) == 0
                       ? 0
                       : edit_distance(suggestion->typed, typed_length, candidate, length);
    bool is_near = distance <= (typed_length + 1) / 3;
    if (is_near && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Suggestion *suggestion) {
    if (!suggestion->best)
        return "";
    snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?", suggestion->best);
    return suggestion->text;
}
