// Changes a spec by whole names, numbers, brackets and lines. Nearly every change of single bytes
// stops at the parser, while many of these get as far as the planner.
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

typedef struct {
    const char *start;
    size_t length;
} Span;

// Gives the length of the piece that starts at that place, or 0 if none does.
typedef size_t Measure(Span text, size_t place);

static const char *const EXTREMES[] = {
    "0",    "1",    "2",    "3",        "7",      "65",   "4096",    "(-1)",  "0.5",    "(0/0)",
    "2^20", "2^31", "2^39", "(2^31-1)", "(2^53)", "2^63", "(-2^31)", "1e308", "1e-320", "(1/0)",
};

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static size_t measure_word(Span text, size_t place) {
    size_t end = place;
    while (end < text.length && is_in_word(text.start[end]))
        end++;
    return place > 0 && is_in_word(text.start[place - 1]) ? 0 : end - place;
}

static size_t measure_name(Span text, size_t place) {
    return isdigit((unsigned char)text.start[place]) ? 0 : measure_word(text, place);
}

static size_t measure_number(Span text, size_t place) {
    return isdigit((unsigned char)text.start[place]) ? measure_word(text, place) : 0;
}

static size_t measure_brackets(Span text, size_t place) {
    int depth = 0;
    for (size_t end = place; end < text.length; end++) {
        char letter = text.start[end];
        depth += letter == '(' || letter == '[' || letter == '{';
        if (depth == 0)
            return 0;
        depth -= letter == ')' || letter == ']' || letter == '}';
        if (depth == 0)
            return end + 1 - place;
    }
    return 0;
}

static size_t measure_line(Span text, size_t place) {
    const char *end = memchr(text.start + place, '\n', text.length - place);
    bool is_first = place == 0 || text.start[place - 1] == '\n';
    return is_first && end ? (size_t)(end + 1 - text.start) - place : 0;
}

// The first piece after a random place, or an empty span.
static Span pick(Span text, Measure *measure, unsigned *seed) {
    size_t first = (size_t)rand_r(seed);
    for (size_t i = 0; i < text.length; i++) {
        size_t place = (first + i) % text.length;
        size_t length = measure(text, place);
        if (length > 0)
            return (Span){text.start + place, length};
    }
    return (Span){text.start, 0};
}

static Span pick_extreme(unsigned *seed) {
    const char *number = EXTREMES[rand_r(seed) % COUNT_OF(EXTREMES)];
    return (Span){number, strlen(number)};
}

// Returns the size of the result, which may lie over the text, or 0 if it does not fit.
static size_t splice(Span text, Span old, Span fresh, uint8_t *result, size_t capacity) {
    size_t before = (size_t)(old.start - text.start);
    size_t size = text.length - old.length + fresh.length;
    char *copy = size > 0 && size <= capacity ? malloc(size) : NULL;
    if (!copy)
        return 0;
    char *rest = mempcpy(mempcpy(copy, text.start, before), fresh.start, fresh.length);
    memcpy(rest, old.start + old.length, text.length - old.length - before);
    memcpy(result, copy, size);
    free(copy);
    return size;
}

// Half of the lines are put in before another, and not in its place.
static size_t graft(Span text, Span donor, uint8_t *result, size_t capacity, unsigned *seed) {
    static Measure *const MEASURES[] = {measure_name, measure_number, measure_brackets,
                                        measure_line};
    Measure *measure = MEASURES[rand_r(seed) % COUNT_OF(MEASURES)];
    Span old = pick(text, measure, seed);
    Span fresh = measure == measure_number ? pick_extreme(seed) : pick(donor, measure, seed);
    if (measure == measure_line && rand_r(seed) % 2)
        old.length = 0;
    return splice(text, old, fresh, result, capacity);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Span text = {(const char *)data, size};
    size_t changed = rand_r(&seed) % 3 ? graft(text, text, data, capacity, &seed) : 0;
    return changed ? changed : LLVMFuzzerMutate(data, size, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *result, size_t capacity,
                                 unsigned seed) {
    return graft((Span){(const char *)data, size}, (Span){(const char *)other, other_size}, result,
                 capacity, &seed);
}
