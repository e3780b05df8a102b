// Random expressions. Each is safe as an operand, and a product or power squashes an operand
// first, so that values grow only linearly.
#include "random_generator.h"

enum { MOST_COPIES = 18 };

static Site deeper(Site site) {
    site.depth--;
    return site;
}

static Site moved(Site site, Movement movement, int copies) {
    if (site.movement < movement)
        site.movement = movement;
    site.copies *= copies;
    return site;
}

static void invent_number(Generator *generator, Site site) {
    static const char *const forms[] = {"#",
                                        "#",
                                        "s0",
                                        "s1",
                                        "s2",
                                        "t",
                                        "gain",
                                        "(istep % 3)",
                                        "(1/2)",
                                        "weights[3]",
                                        "matrix[0][1]",
                                        "weights[istep % 5]",
                                        "(s0 * s1 - #)"};
    invent_form(generator, site, PICK(generator, forms));
}

static void invent_index_arithmetic(Generator *generator, Place place) {
    char first = generator->axes[pick_axis(generator, place.axes)].name;
    char second = generator->axes[pick_axis(generator, place.axes)].name;
    switch (roll(generator, 0, 4)) {
    case 0:
        PUT(generator, "((i%c + i%c + istep) %% 2)", first, second);
        break;
    case 1:
        PUT(generator, "((i%c * i%c - 7) %% (-3))", first, second);
        break;
    case 2:
        PUT(generator, "weights[(2 * i%c - i%c) %% %d]", first, second, TABLE_LENGTH);
        break;
    case 3:
        PUT(generator, "(i%c < n%c - margin)", first, first);
        break;
    default:
        PUT(generator, "(floor(i%c / 3) / n%c)", first, first);
    }
}

static void invent_leaf(Generator *generator, Site site) {
    bool on_grid = site.place.axes != 0;
    bool at_own_point = site.place.axes == all_axes(generator) && site.movement == MOVES_NEVER;
    if (chance(generator, on_grid ? 68 : 25))
        invent_read(generator, site);
    else if (at_own_point && chance(generator, 15))
        PUT(generator, "random(%d)", roll(generator, 1, 4));
    else if (on_grid && site.movement != MOVES_FREELY && chance(generator, 30))
        invent_index_arithmetic(generator, site.place);
    else if (on_grid && chance(generator, 30))
        PUT(generator, "(0.03 * %c)", generator->axes[pick_axis(generator, site.place.axes)].name);
    else
        invent_number(generator, site);
}

static void invent_arithmetic(Generator *generator, Site site) {
    static const char *const forms[] = {
        "($ + $)",
        "($ - $)",
        "(# * $ + $)",
        "($ - # * $)",
        "($ + $ - $)",
        "($ * soft($))",
        "($ * limit($) + #)",
        "($ / (1.5 + abs($)))",
        "($ / 3)",
        "($ / (2 + s0^2))",
        "(-$)",
        "abs($)",
        "sqrt(abs($))",
        "soft($)^2",
        "limit($)**3",
        "(1.2 + abs($))^(-2)",
        "min($, $)",
        "max($, $, -#)",
        "(floor(4 * $) / 4)",
        "($ % 0.7)",
        "($ % (-1.3))",
        "(@ ? $ : $)",
        "(@ * $)",
        "[#, $][1]",
    };
    invent_form(generator, site, PICK(generator, forms));
}

static void invent_condition(Generator *generator, Site site) {
    static const char *const forms[] = {
        "($ < $)", "($ > #)",          "($ >= -#)",         "($ <= 0)",        "(!($ < #))",
        "($ < #)", "($ > 0 && $ < #)", "($ < -# || $ > #)", "(floor($) == 0)", "(floor($) != -1)"};
    invent_form(generator, site, PICK(generator, forms));
}

static int pick_order(Generator *generator, Site site, int axis_count) {
    static const int orders[] = {2, 2, 2, 2, 4, 4, 6, 8, 16};
    int order = PICK(generator, orders);
    return site.copies * order * axis_count > MOST_COPIES ? 2 : order;
}

static void close_difference(Generator *generator, int order) {
    if (order > 2)
        PUT(generator, ", %d", order);
    PUT(generator, ")");
}

static void invent_axis_difference(Generator *generator, Site site, int axis) {
    static const char *const whole[] = {"diff(~", "diff2(~"};
    static const char *const half[] = {"sdiff(~", "avg(~"};
    int order = pick_order(generator, site, 1);
    if (chance(generator, 50)) {
        site.place.staggered ^= 1u << axis;
        invent_form(generator, moved(site, MOVES_FREELY, order), PICK(generator, half));
    } else {
        invent_form(generator, moved(site, MOVES_WHOLE, order + 1), PICK(generator, whole));
    }
    PUT(generator, ", %c", generator->axes[axis].name);
    close_difference(generator, order);
}

static void invent_laplacian(Generator *generator, Site site) {
    int axis_count = __builtin_popcount(site.place.axes);
    int order = pick_order(generator, site, axis_count);
    invent_form(generator, moved(site, MOVES_WHOLE, order * axis_count + 1), "laplace(~");
    close_difference(generator, order);
}

static void invent_difference(Generator *generator, Site site) {
    int axis = pick_axis(generator, site.place.axes);
    char name = generator->axes[axis].name;
    int kind = roll(generator, 0, 9);
    if (kind < 5) {
        invent_axis_difference(generator, site, axis);
    } else if (kind < 7) {
        invent_laplacian(generator, site);
    } else if (kind < 8) {
        invent_form(generator, moved(site, MOVES_WHOLE, 1), "shift(~");
        PUT(generator, ", %c, %d)", name, roll(generator, -3, 3));
    } else if (kind < 9) {
        invent_form(generator, moved(site, MOVES_WHOLE, 2), "bend(~");
        PUT(generator, ", %c)", name);
    } else {
        PUT(generator, "%s(weights[j] * ", chance(generator, 70) ? "sum" : "max");
        invent_form(generator, moved(site, MOVES_WHOLE, 3), "shift(~");
        PUT(generator, ", %c, hops[j]) for 1 <= j <= 3)", name);
    }
}

// One coordinate for each of `axes`, each after a comma.
void invent_position(Generator *generator, Site site, unsigned axes) {
    site.depth = 1;
    for (int a = 0; a < generator->axis_count; a++) {
        if (!has_axis(axes, a))
            continue;
        const RandomAxis *axis = &generator->axes[a];
        PUT(generator, ", %g + %g * ", axis->low, axis->high - axis->low);
        invent_form(generator, site, chance(generator, 50) ? "#" : "abs(soft($))");
    }
}

static void invent_probe(Generator *generator, Site site) {
    Site inside = site;
    inside.place = pick_field(generator)->place;
    inside.depth = 1;
    int corners = 1 << __builtin_popcount(inside.place.axes);
    invent_form(generator, moved(inside, MOVES_FREELY, corners), "probe(~");
    invent_position(generator, site, inside.place.axes);
    PUT(generator, ")");
}

static void invent_bound(Generator *generator, Place place) {
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "<", ">=", "==", "!="};
    int axis = pick_axis(generator, place.axes);
    char name = generator->axes[axis].name;
    PUT(generator, "i%c %s ", name, PICK(generator, comparisons));
    switch (roll(generator, 0, 5)) {
    case 0:
        PUT(generator, "n%c - margin", name);
        break;
    case 1:
        PUT(generator, "n%c / 2", name);
        break;
    case 2:
        PUT(generator, "istep");
        break;
    case 3:
        PUT(generator, "abs(s%d) * n%c", roll(generator, 0, SCALAR_COUNT - 1), name);
        break;
    default:
        PUT(generator, "%d", roll(generator, 0, count_points(generator, place, axis) - 1));
    }
}

void invent_bounds(Generator *generator, Place place) {
    if (chance(generator, 25))
        PUT(generator, "inner(%d)", roll(generator, 1, 2));
    else
        invent_bound(generator, place);
    if (chance(generator, 35)) {
        PUT(generator, " && ");
        invent_bound(generator, place);
    }
}

// The axes that remain are among the site's. `limit` tames the infinity of an empty selection.
void invent_reduction(Generator *generator, Site site) {
    Place place = pick_field(generator)->place;
    unsigned remaining = 0;
    if (site.movement == MOVES_NEVER && chance(generator, 70))
        remaining = place.axes & site.place.axes & ~(1u << pick_axis(generator, place.axes));
    place.staggered = (place.staggered & ~remaining) | (site.place.staggered & remaining);
    Site inside = {.place = place, .depth = site.depth, .copies = 1};
    PUT(generator, "limit(0.3 * %s(", chance(generator, 50) ? "minval" : "maxval");
    invent_form(generator, inside, "~");
    if (chance(generator, 30)) {
        PUT(generator, " where ");
        invent_bounds(generator, place);
    } else if (chance(generator, 25)) {
        invent_form(generator, inside, " where @");
    }
    if (remaining || chance(generator, 15)) {
        PUT(generator, " over ");
        put_axis_list(generator, place.axes & ~remaining);
    }
    PUT(generator, "))");
}

void invent_expression(Generator *generator, Site site) {
    bool on_grid = site.place.axes != 0;
    if (site.depth <= 0 || chance(generator, 12))
        invent_leaf(generator, site);
    else if (on_grid && site.copies * 3 <= MOST_COPIES && chance(generator, 35))
        invent_difference(generator, site);
    else if (chance(generator, on_grid ? 6 : 25))
        invent_reduction(generator, site);
    else if (site.copies == 1 && chance(generator, on_grid ? 5 : 15))
        invent_probe(generator, site);
    else
        invent_arithmetic(generator, site);
}

void invent_spanning(Generator *generator, Site site) {
    if (site.depth <= 0 || chance(generator, 30)) {
        invent_spanning_read(generator, site);
    } else if (site.copies * 3 <= MOST_COPIES && chance(generator, 30)) {
        invent_difference(generator, site);
    } else {
        PUT(generator, "(");
        invent_spanning_read(generator, site);
        invent_form(generator, site, chance(generator, 50) ? " + $)" : " * (1.5 + soft($)))");
    }
}

void invent_form(Generator *generator, Site site, const char *form) {
    for (const char *next = form; *next; next++) {
        if (*next == '$')
            invent_expression(generator, deeper(site));
        else if (*next == '~')
            invent_spanning(generator, deeper(site));
        else if (*next == '@')
            invent_condition(generator, deeper(site));
        else if (*next == '#')
            PUT(generator, "0.%02d", roll(generator, 5, 99));
        else
            fputc(*next, generator->out);
    }
}

void invent_abbreviation(Generator *generator, bool is_let, Place place) {
    static const Movement movements[] = {MOVES_NEVER, MOVES_WHOLE, MOVES_FREELY, MOVES_FREELY};
    RandomSymbol symbol = {.place = place, .movement = PICK(generator, movements)};
    Site site = {.place = place, .movement = symbol.movement, .depth = 3, .copies = 1};
    snprintf(symbol.name, sizeof symbol.name, "%c%d", is_let ? 'a' : 'd', generator->names_made++);
    PUT(generator, "%s %s", is_let ? "let" : "def", symbol.name);
    int reads_before = generator->reads_made;
    if (!place.axes) {
        invent_form(generator, site, " = soft($)");
    } else if (is_let && chance(generator, 15)) {
        symbol.component_count = 2;
        invent_form(generator, site, "[q < 2] = soft(~ + q)");
    } else {
        invent_form(generator, site, chance(generator, 50) ? " = soft(~)" : " = # * ~");
    }
    PUT(generator, "\n");
    symbol.reads = generator->reads_made - reads_before;
    generator->symbols[generator->symbol_count++] = symbol;
}
