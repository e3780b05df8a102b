// Seeded random choices that are the same on every machine.
#ifndef SJ_TESTS_DICE_H
#define SJ_TESTS_DICE_H

#include <stdbool.h>
#include <stdint.h>

// Initialise as {seed}. C leaves the order of arguments open, so roll at most once in a call.
typedef struct {
    uint64_t state;
} Dice;

// Both ends are included.
int dice_between(Dice *dice, int lowest, int highest);
bool dice_chance(Dice *dice, int percent);

#define DICE_PICK(dice, array)                                                                     \
    ((array)[dice_between(dice, 0, (int)(sizeof(array) / sizeof *(array)) - 1)])

#endif
