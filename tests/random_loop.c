#include "random_loop.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dice.h"

enum { MOST_AXES = 3 };

typedef struct {
    Dice dice;
    FILE *out;
    int rank, fields, radius;
    bool is_periodic[MOST_AXES];
} Author;

static char axis_name(int axis) {
    return (char)('x' + axis);
}

static void write_axis(Author *author, int axis) {
    static const int SIZES[] = {1, 2, 3, 5, 7, 13, 17, 19, 23, 37};
    int size = DICE_PICK(&author->dice, SIZES);
    bool has_nodes = size > 1 && dice_chance(&author->dice, 30);
    author->is_periodic[axis] = dice_chance(&author->dice, 35);
    fprintf(author->out, "axis %c = %d %s%s\n", axis_name(axis), size,
            has_nodes ? "nodes" : "cells", author->is_periodic[axis] ? " periodic" : "");
}

static void write_rules(Author *author, int field) {
    static const char *const RULES[] = {"fill 0.5",     "fill t",     "clamp",   "gradient 0",
                                        "gradient 0.1", "value 0.25", "value t", "robin 0.01, t"};
    for (int axis = 0; axis < author->rank; axis++)
        for (int side = 0; side < 2 && !author->is_periodic[axis]; side++)
            fprintf(author->out, "boundary f%d { %c.%s: %s }\n", field, axis_name(axis),
                    side ? "hi" : "lo", DICE_PICK(&author->dice, RULES));
}

static void write_fields(Author *author) {
    static const char *const TYPES[] = {"f32", "f64", "i32", "u8"};
    for (int field = 0; field < author->fields; field++) {
        fprintf(author->out, "field f%d : %s\n", field,
                TYPES[dice_between(&author->dice, 0, field ? 3 : 1)]);
        write_rules(author, field);
    }
    fprintf(author->out, "field mask : u8\nfield line over %c\n",
            axis_name(dice_between(&author->dice, 0, author->rank - 1)));
    fputs("init {\n    mask = 4 * random(8)\n    line = random(9)\n", author->out);
    for (int field = 0; field < author->fields; field++)
        fprintf(author->out, "    f%d = 200 * random(%d)\n", field, field);
    fputs("}\n", author->out);
}

static void write_read(Author *author, int field) {
    fprintf(author->out, "f%d[", field);
    for (int axis = 0; axis < author->rank; axis++) {
        int offset = dice_between(&author->dice, -author->radius, author->radius);
        fprintf(author->out, "%si%c%+d", axis ? ", " : "", axis_name(axis),
                dice_chance(&author->dice, 55) ? offset : 0);
    }
    fputs("]", author->out);
}

// It reads the field itself, so that no step's mistake is forgotten by the next.
static void write_value(Author *author, int field) {
    static const char *const WEIGHTS[] = {"0.25", "0.125", "line / 4", "t / 8", "(mask > 1) / 4"};
    static const char *const SOURCES[] = {"1", "istep", "random(7)", "x - y"};
    for (int i = 0, terms = dice_between(&author->dice, 1, 4); i < terms; i++) {
        fprintf(author->out, "%s * ", DICE_PICK(&author->dice, WEIGHTS));
        write_read(author, i ? dice_between(&author->dice, 0, author->fields - 1) : field);
        fputs(" + ", author->out);
    }
    fputs(DICE_PICK(&author->dice, SOURCES), author->out);
}

// Either each field gets a value, or each takes over from the one before, as in a leapfrog.
static void write_simultaneous_stores(Author *author) {
    bool keeps_history = dice_chance(&author->dice, 40);
    for (int field = 0; field < author->fields; field++)
        fprintf(author->out, "%sf%d", field ? ", " : "    ", field);
    for (int field = 0; field < author->fields; field++) {
        fputs(field ? ", " : " = ", author->out);
        if (keeps_history && field > 0)
            fprintf(author->out, "f%d", field - 1);
        else
            write_value(author, field);
    }
    fputs("\n", author->out);
}

static void write_successive_stores(Author *author) {
    static const char *const CONDITIONS[] = {"1", "1", "mask > 0", "ix > 0", "iy < 3"};
    for (int field = 0; field < author->fields; field++) {
        fprintf(author->out, "    where %s { f%d = ", DICE_PICK(&author->dice, CONDITIONS), field);
        write_value(author, field);
        fputs(" }\n", author->out);
    }
}

char *random_loop_spec(int seed) {
    char *text;
    size_t length;
    Author author = {{(uint64_t)seed}, .out = open_memstream(&text, &length)};
    author.rank = dice_between(&author.dice, 2, MOST_AXES);
    author.fields = dice_between(&author.dice, 1, 3);
    author.radius = dice_between(&author.dice, 1, author.rank == 2 ? 3 : 2);
    fprintf(author.out, "real %s\n", dice_chance(&author.dice, 30) ? "f32" : "f64");
    for (int axis = 0; axis < author.rank; axis++)
        write_axis(&author, axis);
    write_fields(&author);
    fputs("step {\n", author.out);
    if (dice_chance(&author.dice, 60))
        write_simultaneous_stores(&author);
    else
        write_successive_stores(&author);
    fputs("    t += 0.0625\n}\n", author.out);
    fclose(author.out);
    return text;
}

char *random_loop_schedule(int seed) {
    static const char *const BLOCKS[] = {"7x7", "11x5", "9x13", "16x8", "13x11", "5x3x3"};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    Dice dice = {~(uint64_t)seed};
    fprintf(out, "depth=%d", dice_between(&dice, 2, 4));
    if (dice_chance(&dice, 80))
        fprintf(out, ",block=%s", DICE_PICK(&dice, BLOCKS));
    if (dice_chance(&dice, 80))
        fprintf(out, ",chunk=%d", dice_between(&dice, 1, 9));
    if (dice_chance(&dice, 30))
        fprintf(out, ",x-blocks=%d", dice_between(&dice, 1, 3));
    fclose(out);
    return text;
}

int described_depth(const char *description) {
    static const char WORDS[] = " steps fused";
    for (const char *at = strstr(description, WORDS); at; at = strstr(at + 1, WORDS)) {
        const char *number = at;
        while (isdigit((unsigned char)number[-1]))
            number--;
        if (number < at)
            return atoi(number);
    }
    return 1;
}
