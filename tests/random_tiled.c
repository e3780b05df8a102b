#include "random_tiled.h"

#include <stdio.h>

#include "dice.h"

enum { MOST_AXES = 3, FIELDS = 3 };

// Field f2 is staggered along one axis, and the others are not.
typedef struct {
    Dice dice;
    FILE *out;
    int rank, radius, staggered_axis;
    bool is_periodic[MOST_AXES];
} Author;

static int roll(Author *author, int lowest, int highest) {
    return dice_between(&author->dice, lowest, highest);
}

static char any_axis(Author *author) {
    return (char)('x' + roll(author, 0, author->rank - 1));
}

static void write_axis(Author *author, int axis) {
    static const int LONGEST[MOST_AXES][MOST_AXES] = {{400}, {48, 70}, {20, 12, 36}};
    int size = roll(author, 2, LONGEST[author->rank - 1][axis]);
    const char *points = dice_chance(&author->dice, 30) ? "nodes" : "cells";
    author->is_periodic[axis] = dice_chance(&author->dice, 40);
    fprintf(author->out, "axis %c = %d %s%s\n", 'x' + axis, size, points,
            author->is_periodic[axis] ? " periodic" : "");
}

static void write_rules(Author *author, int field) {
    static const char *const RULES[] = {"fill 0.5",     "fill t",     "clamp",   "gradient 0",
                                        "gradient 0.1", "value 0.25", "value t", "robin 0.01, t"};
    for (int axis = 0; axis < author->rank; axis++)
        for (int side = 0; side < 2 && !author->is_periodic[axis]; side++)
            fprintf(author->out, "boundary f%d { %c.%s: %s }\n", field, 'x' + axis,
                    side ? "hi" : "lo", DICE_PICK(&author->dice, RULES));
}

static void write_declarations(Author *author) {
    for (int axis = 0; axis < author->rank; axis++)
        write_axis(author, axis);
    fprintf(author->out, "field f0\nfield f1 : %s\nfield f2 staggered %c\n",
            dice_chance(&author->dice, 30) ? "f32" : "f64", 'x' + author->staggered_axis);
    for (int field = 0; field < FIELDS; field++)
        write_rules(author, field);
    int line = roll(author, 0, author->rank - 1);
    fprintf(author->out, "field mask : u8\nfield line over %c\n", 'x' + line);
    for (int axis = 0; axis < author->rank; axis++)
        if (!author->is_periodic[axis])
            fprintf(author->out, "boundary mask%s { %c: clamp }\n", axis == line ? ", line" : "",
                    'x' + axis);
    fputs("axis sample = 64 nodes\naxis r = 11 nodes from 0 to 1\n"
          "field record over sample, r\nfield trace over sample\nfield peak, place over r\n"
          "scalar largest = 0\n"
          "init {\n    mask = 3 * random(7)\n    line = random(8)\n    place = random(9)\n"
          "    f0 = random(1)\n    f1 = random(2)\n    f2 = random(3)\n}\n",
          author->out);
}

static void write_read(Author *author, int target, int field) {
    fprintf(author->out, "f%d[", field);
    for (int axis = 0; axis < author->rank; axis++) {
        int halves = 2 * roll(author, -author->radius, author->radius);
        halves *= dice_chance(&author->dice, 60);
        if (axis == author->staggered_axis && (target == 2) != (field == 2))
            halves += dice_chance(&author->dice, 50) ? 1 : -1;
        fprintf(author->out, "%si%c%+d/2", axis ? ", " : "", 'x' + axis, halves);
    }
    fputs("]", author->out);
}

// It reads the field itself, so that no step's mistake is forgotten by the next.
static void write_value(Author *author, int target) {
    static const char *const WEIGHTS[] = {"0.25", "0.125", "t / 16", "line / 4", "(mask > 1) / 4"};
    static const char *const SOURCES[] = {"0.125", "istep / 64", "random(4) / 4"};
    for (int i = 0, terms = roll(author, 2, 4); i < terms; i++) {
        fprintf(author->out, "%s * ", WEIGHTS[roll(author, 0, target == 2 ? 2 : 4)]);
        write_read(author, target, i ? roll(author, 0, FIELDS - 1) : target);
        fputs(" + ", author->out);
    }
    fputs(DICE_PICK(&author->dice, SOURCES), author->out);
}

// `$` is a value for the field `@`, and `~` one for f0. `#` is an axis, and `?` a position that is
// `share` of the way along each.
static void write_form(Author *author, const char *form, const char *share) {
    int target = roll(author, 0, FIELDS - 1);
    char axis = any_axis(author);
    for (; *form; form++) {
        if (*form == '$')
            write_value(author, target);
        else if (*form == '~')
            write_value(author, 0);
        else if (*form == '@')
            fprintf(author->out, "f%d", target);
        else if (*form != '?')
            fputc(*form == '#' ? axis : *form, author->out);
        for (int i = 0; *form == '?' && i < author->rank; i++)
            fprintf(author->out, ", 0.5 + (%s + %.2f) %% 1 * (n%c - 2)", share,
                    roll(author, 0, 99) / 100.0, 'x' + i);
    }
}

static void write_update(Author *author) {
    static const char STORED_LET[] =
        "if 1 { let a = (~) / (1 + f0^2)\n"
        "       f0 = (shift(a, #, 1) + shift(a, #, -2) + shift(a, x, -1)) / 3 }";
    static const char *const FORMS[] = {"@ = $",
                                        "@ = $",
                                        "f0, f1 = ~, f0",
                                        "where mask > 0 { f0 = ~ }",
                                        "where inner(1) { @ = $ }",
                                        "repeat 2 { @ = $ }",
                                        "if istep % 3 != 1 { @ = $ }",
                                        "integrate 0.25 with method = rk3 { ddt(@) = $ - @ }",
                                        STORED_LET};
    write_form(author, DICE_PICK(&author->dice, FORMS), NULL);
}

static void write_small_statement(Author *author) {
    static const char *const SHARES[] = {"r", "place", "r + t"};
    static const char *const RECEIVERS[] = {"where isample == istep { record = probe(@?) }",
                                            "peak = peak / 2 + probe(@?)",
                                            "place = (place + abs(probe(f0?)) / 8) % 1"};
    static const char *const OTHERS[] = {"where isample == istep { trace = probe(@?) }",
                                         "@ += deposit(t / 4?)",
                                         "where i# == 0 { @ = @[i#+1] / 2 + t }",
                                         "where i# == n# - 2 { @ = @[i#-1] / 2 }",
                                         "where i# <= istep { @ = @ / 2 }",
                                         "line = (line + t) % 1",
                                         "if istep % 4 == 3 { largest += maxval(@) }",
                                         "if istep == 5 { f0 = f0 / 2 + probe(f1?) }"};
    if (dice_chance(&author->dice, 35)) {
        const char *share = DICE_PICK(&author->dice, SHARES);
        write_form(author, DICE_PICK(&author->dice, RECEIVERS), share);
    } else {
        write_form(author, DICE_PICK(&author->dice, OTHERS), "t");
    }
}

char *random_tiled_spec(int seed) {
    static const int RANKS[] = {1, 2, 2, 2, 3, 3};
    char *text;
    size_t length;
    Author author = {{(uint64_t)seed}, .out = open_memstream(&text, &length)};
    author.rank = DICE_PICK(&author.dice, RANKS);
    author.radius = roll(&author, 1, 2);
    author.staggered_axis = roll(&author, 0, author.rank - 1);
    fprintf(author.out, "real %s\n", dice_chance(&author.dice, 30) ? "f32" : "f64");
    write_declarations(&author);
    fputs("step {\n", author.out);
    for (int i = 0, count = roll(&author, 2, 5); i < count; i++) {
        fputs("    ", author.out);
        if (i == 0 || dice_chance(&author.dice, 35))
            write_update(&author);
        else
            write_small_statement(&author);
        fputs("\n", author.out);
    }
    fputs("    t += 0.0625\n}\n", author.out);
    fclose(author.out);
    return text;
}

char *random_tiled_schedule(int seed) {
    static const int SIZES[] = {0, 1, 2, 3, 5, 8, 9, 17, 24};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    Dice dice = {~(uint64_t)seed << 1};
    fprintf(out, "x-grain=1,depth=%d", dice_between(&dice, 1, dice_chance(&dice, 50) ? 4 : 12));
    for (int i = 0; i < MOST_AXES; i++)
        fprintf(out, "%s%d", i ? "x" : ",time-tile=", DICE_PICK(&dice, SIZES));
    if (dice_chance(&dice, 50))
        fprintf(out, ",x-slabs=%d", dice_between(&dice, 1, 6));
    fclose(out);
    return text;
}
