// Seeded random choices, from the SplitMix64 sequence.
#include "dice.h"

static uint64_t next_bits(Dice *dice) {
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

int dice_between(Dice *dice, int lowest, int highest) {
    return lowest + (int)(next_bits(dice) % (uint64_t)(highest - lowest + 1));
}

bool dice_chance(Dice *dice, int percent) {
    return dice_between(dice, 0, 99) < percent;
}
