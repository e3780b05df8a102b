// Times contenders in short interleaved bursts, so that all meet the same noise.
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "options.h"
#include "quartiles.h"

typedef struct {
    void (*run)(void *context, long repeats);
    void (*restart)(void *context); // if not NULL, called before each burst and not timed
    void *context;
    double updates; // in one repeat

    long repeats; // in one burst; if it is 0, the race chooses

    // The race fills in the rest.
    int rounds;
    double rates[MOST_ROUNDS]; // updates a second
} Contender;

void race(Contender *contenders, int count, const Options *options);

// The median, in billions of updates a second.
double race_rate(const Contender *contender);

// Of the ratios of the two rates within each round.
Quartiles race_ratio(const Contender *contender, const Contender *baseline);

#endif
