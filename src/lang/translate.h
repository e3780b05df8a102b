// The front end: from a parsed spec to the core program.
#ifndef SJ_LANG_TRANSLATE_H
#define SJ_LANG_TRANSLATE_H

#include "lang/syntax.h"

// Replaces the initial value of a const, a scalar or an axis size.
typedef struct {
    const char *name;
    const double *values;
    int count;
    bool is_table;
} Override;

typedef struct {
    LIST(Override) overrides;  // a later one for a name wins
    LIST(const char *) loaded; // fields and named components that `init` leaves alone
    Type real;                 // TYPE_NUMBER leaves it to the spec
    bool has_fma;
    const Reporter *reporter;
} Settings;

// `spec` has no includes left. The thread's locale must be "C".
Program *translate_spec(Arena *arena, Spec spec, const Settings *settings);

// The value of an expression of numbers alone, such as "2 * pi" or "[1, 2]".
Override translate_override(Arena *arena, const char *name, const char *text);

// The numbers of a constant or a nested list of them, in order.
typedef LIST(double) NumberList;
void constant_numbers(Arena *arena, const Node *constant, NumberList *numbers);

int64_t constant_count(const Node *constant);

#endif
