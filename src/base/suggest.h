// Finds the known name that is nearest to a mistyped one.
#ifndef SJ_BASE_SUGGEST_H
#define SJ_BASE_SUGGEST_H

// Initialise as {.typed = name}. `best` stays NULL unless a candidate is near.
typedef struct {
    const char *typed;
    const char *best;
    int distance;
    char text[128];
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);

// "; did you mean 'name'?", or nothing.
const char *suggestion_text(Suggestion *suggestion);

#endif
