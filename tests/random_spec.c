// The outline of a random spec, random schedules, and the choice of seeds.
#include "random_spec.h"

#include <stdlib.h>

#include "random_generator.h"

char *random_spec(int seed) {
    char *text;
    size_t length;
    Generator generator = {.dice = {(uint64_t)seed}, .out = open_memstream(&text, &length)};
    generator.reaches_far = chance(&generator, 40);
    PUT(&generator, "// Random spec %d.\n", seed);
    invent_declarations(&generator);
    invent_procs(&generator);
    invent_outputs(&generator);
    PUT(&generator, "run 10 steps\n");
    fclose(generator.out);
    return text;
}

bool random_spec_save(int seed, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    char *text = random_spec(seed);
    fputs(text, file);
    free(text);
    return fclose(file) == 0;
}

char *random_schedule(int seed) {
    static const int store_costs[] = {1, 1, 3, 10, 1000};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    Dice dice = {~(uint64_t)seed};
    fprintf(out, "%s,x-grain=1", dice_chance(&dice, 25) ? "naive" : "default");
    fprintf(out, ",fuse=%d", dice_chance(&dice, 75));
    fprintf(out, ",unroll=%d", dice_between(&dice, 1, dice_chance(&dice, 25) ? 8 : 3));
    fprintf(out, ",tile=%d", dice_between(&dice, 1, 9));
    fprintf(out, ",nontemporal=%d", dice_chance(&dice, 50));
    fprintf(out, ",x-strip=%d", dice_between(&dice, 1, 4));
    fprintf(out, ",x-edges=%d", dice_chance(&dice, 50));
    fprintf(out, ",x-store=%d", DICE_PICK(&dice, store_costs));
    if (dice_chance(&dice, 50))
        fprintf(out, ",depth=3,time-tile=8x2x%d", dice_between(&dice, 1, 3));
    fclose(out);
    return text;
}

static void print_random_block(Dice *dice, FILE *out) {
    static const char *const blocks[] = {"1",     "7",    "33",   "5x3",   "3x7x2",
                                         "2x2x2", "17x5", "32x8", "1x13",  "65x2",
                                         "8x4x4", "4x3",  "1024", "1x1x70"};
    if (dice_chance(dice, 85))
        fprintf(out, ",block=%s", DICE_PICK(dice, blocks));
}

char *random_gpu_schedule(int seed, const char *form) {
    static const int store_costs[] = {1, 3, 10, 1000};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    Dice dice = {~(uint64_t)seed ^ (uint64_t)form[0] << 32};
    fprintf(out, "form=%s,fuse=%d", form, dice_chance(&dice, 75));
    print_random_block(&dice, out);
    fprintf(out, ",map=%s", dice_chance(&dice, 25) ? "flat" : "tiled");
    fprintf(out, ",width=%d", 1 << dice_between(&dice, 0, 2));
    fprintf(out, ",unroll=%d", dice_between(&dice, 1, 3));
    fprintf(out, ",chunk=%d", dice_between(&dice, 1, 9));
    fprintf(out, ",shared=%d", dice_chance(&dice, 80));
    fprintf(out, ",x-store=%d", DICE_PICK(&dice, store_costs));
    fprintf(out, ",x-interior=%d", dice_chance(&dice, 60));
    fprintf(out, ",x-graph=%d", dice_chance(&dice, 50));
    if (dice_chance(&dice, 30))
        fprintf(out, ",x-blocks=%d", dice_between(&dice, 1, 5));
    fclose(out);
    return text;
}

static int number_from_environment(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? atoi(text) : otherwise;
}

int random_first_seed(void) {
    return number_from_environment("STENJIT_TEST_FIRST_SEED", 1);
}

int random_seed_count(void) {
    return number_from_environment("STENJIT_TEST_SEEDS", 30);
}
