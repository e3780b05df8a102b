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
