// Random statement lists: lets, masks, branches, loops, time integration, and the procs.
#include "random_generator.h"

enum { DEEPEST_INDENT = 3 };

static const Site NUMBER = {.depth = 2, .copies = 1};

static void invent_statement(Generator *generator, Mask mask);

// Returns what close_block needs to end the block's lets.
static int open_block(Generator *generator) {
    PUT(generator, " {\n");
    generator->indent++;
    return generator->symbol_count;
}

static void close_block(Generator *generator, int symbol_count) {
    generator->symbol_count = symbol_count;
    generator->indent--;
    start_line(generator);
    PUT(generator, "}");
}

static void invent_block(Generator *generator, Mask mask) {
    int outer = open_block(generator);
    invent_statement(generator, mask);
    if (chance(generator, 35))
        invent_statement(generator, mask);
    close_block(generator, outer);
}

static void invent_let(Generator *generator, Place place) {
    start_line(generator);
    invent_abbreviation(generator, true, place);
}

// The let is read after a statement, often a branch or loop, that may overwrite what it read.
static void invent_outliving_let(Generator *generator, Mask mask) {
    const RandomSymbol *field = pick_target(generator, mask);
    invent_let(generator, field->place);
    const RandomSymbol *let = &generator->symbols[generator->symbol_count - 1];
    if (chance(generator, 50))
        invent_update(generator, field);
    invent_statement(generator, mask);
    start_line(generator);
    put_symbol(generator, field, pick_component(generator, field));
    PUT(generator, " += %s * soft(", field->is_integer ? "20" : "0.5");
    invent_neighbour(generator, let, (Site){.place = field->place, .copies = 1});
    PUT(generator, ")\n");
}

static Mask narrowed(Mask mask, Place place, bool reads_fields) {
    return (Mask){
        .active = true, .place = place, .aligned = reads_fields ? place.axes : mask.aligned};
}

static void invent_where(Generator *generator, Mask mask) {
    Place place = pick_target(generator, mask)->place;
    bool has_bounds = chance(generator, 65);
    bool reads_fields = !has_bounds || chance(generator, 30);
    start_line(generator);
    PUT(generator, "where ");
    if (has_bounds)
        invent_bounds(generator, place);
    if (has_bounds && reads_fields)
        PUT(generator, " && ");
    if (reads_fields)
        invent_form(generator, (Site){.place = place, .depth = 2, .copies = 1}, "~ > # - 0.5");
    invent_block(generator, narrowed(mask, place, reads_fields));
    if (chance(generator, 35)) {
        PUT(generator, " else");
        invent_block(generator, narrowed(mask, place, reads_fields));
    }
    PUT(generator, "\n");
}

// A few layers that read their own neighbours, where updating in place would be a race.
static void invent_thin_box(Generator *generator, const RandomSymbol *field) {
    static const char *const bounds[] = {"== 0", "== 1", "< 2", "<= margin"};
    int component = pick_component(generator, field);
    char name = generator->axes[pick_axis(generator, field->place.axes)].name;
    char along = generator->axes[pick_axis(generator, field->place.axes)].name;
    start_line(generator);
    if (chance(generator, 35))
        PUT(generator, "where i%c >= n%c - %d { ", name, name, roll(generator, 1, 2));
    else
        PUT(generator, "where i%c %s { ", name, PICK(generator, bounds));
    put_symbol(generator, field, component);
    PUT(generator, " = 0.6 * ");
    put_symbol(generator, field, component);
    PUT(generator, "[i%c%+d] + 0.3 * ", name, chance(generator, 50) ? 1 : -1);
    put_symbol(generator, field, component);
    PUT(generator, "[i%c-1] }\n", along);
}

// The only way to read the neighbours of a field that has no rules.
static void invent_inner_update(Generator *generator, const RandomSymbol *field) {
    int component = pick_component(generator, field);
    int width = roll(generator, 1, 2);
    start_line(generator);
    PUT(generator, "where inner(%d) { ", width);
    put_symbol(generator, field, component);
    PUT(generator, " += 0.05 * laplace(");
    put_symbol(generator, field, component);
    PUT(generator, ", %d) }\n", 2 * width);
}

static void invent_test(Generator *generator) {
    static const char *const forms[] = {"istep % 2 == 0", "istep != 1", "s0 > s2", "@", "@"};
    invent_form(generator, NUMBER, PICK(generator, forms));
}

static void invent_if(Generator *generator, Mask mask) {
    start_line(generator);
    PUT(generator, "if ");
    invent_test(generator);
    invent_block(generator, mask);
    if (chance(generator, 15)) {
        PUT(generator, " else if ");
        invent_test(generator);
        invent_block(generator, mask);
    }
    if (chance(generator, 40)) {
        PUT(generator, " else");
        invent_block(generator, mask);
    }
    PUT(generator, "\n");
}

static void invent_repeat(Generator *generator, Mask mask) {
    static const char *const counts[] = {"2", "3", "istep % 3", "1.5 + abs(limit(s1))"};
    start_line(generator);
    PUT(generator, "repeat %s", PICK(generator, counts));
    int outer = open_block(generator);
    invent_statement(generator, mask);
    if (chance(generator, 40))
        invent_statement(generator, mask);
    close_block(generator, generator->symbol_count);
    if (chance(generator, 35)) {
        PUT(generator, " until ");
        invent_test(generator);
    }
    generator->symbol_count = outer;
    PUT(generator, "\n");
}

static const RandomSymbol *pick_unknown(Generator *generator) {
    const RandomSymbol *field = pick_field(generator);
    return field->is_integer ? &generator->symbols[0] : field;
}

static void invent_rate(Generator *generator) {
    const RandomSymbol *field = pick_unknown(generator);
    start_line(generator);
    PUT(generator, "ddt(");
    put_symbol(generator, field, pick_component(generator, field));
    Site site = {.place = field->place, .depth = 3, .copies = 2};
    invent_form(generator, site, chance(generator, 50) ? ") = soft(~)\n" : ") = soft($) - t\n");
}

static void invent_reaction(Generator *generator) {
    const RandomSymbol *from = pick_unknown(generator);
    const RandomSymbol *to = pick_unknown(generator);
    if (from->component_count || to->component_count || !same_place(from->place, to->place))
        return;
    start_line(generator);
    PUT(generator, "%s%s -> ", chance(generator, 50) ? "2 " : "", from->name);
    PUT(generator, "%s", from == to ? "0" : to->name);
    invent_form(generator, NUMBER, " : 0.02 * #\n");
}

static void invent_integrate(Generator *generator) {
    static const char *const methods[] = {"", " with method = euler", " with method = rk2",
                                          " with method = rk3", " with method = rk4"};
    start_line(generator);
    PUT(generator, "integrate dt%s", PICK(generator, methods));
    int outer = open_block(generator);
    if (chance(generator, 25))
        invent_let(generator, pick_field(generator)->place);
    for (int count = roll(generator, 1, 2); count > 0; count--)
        invent_rate(generator);
    if (chance(generator, 40))
        invent_reaction(generator);
    if (chance(generator, 25)) {
        start_line(generator);
        invent_form(generator, NUMBER, "ddt(s2) = soft($) - s2\n");
    }
    close_block(generator, outer);
    if (chance(generator, 35)) {
        PUT(generator, " then");
        outer = open_block(generator);
        invent_update(generator, pick_unknown(generator));
        close_block(generator, outer);
    }
    PUT(generator, "\n");
}

// A proc that was written under a mask is called under a `where` at that place.
static void invent_call(Generator *generator) {
    int proc = roll(generator, 0, generator->proc_count - 1);
    Mask mask = generator->proc_masks[proc];
    start_line(generator);
    if (!mask.active) {
        PUT(generator, "p%d()\n", proc);
        return;
    }
    invent_form(generator, (Site){.place = mask.place, .depth = 1, .copies = 1}, "where ~ < #");
    PUT(generator, " { p%d() }\n", proc);
}

static void invent_box_update(Generator *generator, Mask mask) {
    const RandomSymbol *field = pick_target(generator, mask);
    if (field->movement == MOVES_FREELY && chance(generator, 70))
        invent_thin_box(generator, field);
    else
        invent_inner_update(generator, field);
}

static void invent_statement(Generator *generator, Mask mask) {
    bool can_nest = generator->indent < DEEPEST_INDENT;
    int kind = roll(generator, 0, 99);
    if (kind < 12 && can_nest)
        invent_where(generator, mask);
    else if (kind >= 12 && kind < 20 && can_nest)
        invent_if(generator, mask);
    else if (kind >= 20 && kind < 27 && can_nest)
        invent_repeat(generator, mask);
    else if (kind >= 27 && kind < 36 && !mask.active && can_nest)
        invent_integrate(generator);
    else if (kind >= 36 && kind < 45)
        invent_outliving_let(generator, mask);
    else if (kind >= 45 && kind < 53)
        invent_box_update(generator, mask);
    else if (kind >= 53 && kind < 56 && !mask.active && generator->proc_count)
        invent_call(generator);
    else
        invent_assignment(generator, mask);
}

static void invent_initial_value(Generator *generator, const RandomSymbol *field) {
    int seed = 10 * (int)(field - generator->symbols + 1);
    start_line(generator);
    if (field->component_count)
        PUT(generator, "%s[q < %d] = (random(%d + q)", field->name, field->component_count, seed);
    else
        PUT(generator, "%s = (random(%d)", field->name, seed);
    PUT(generator, "%s\n", field->is_integer ? " - 0.1) * 250" : " - 0.5) * 2");
}

static void invent_init(Generator *generator) {
    PUT(generator, "init");
    int outer = open_block(generator);
    for (int f = 0; f < generator->field_count; f++)
        invent_initial_value(generator, &generator->symbols[f]);
    if (chance(generator, 20))
        invent_assignment(generator, (Mask){0});
    close_block(generator, outer);
    PUT(generator, "\n");
}

static void invent_proc(Generator *generator) {
    Mask mask = {0};
    if (chance(generator, 40))
        mask = narrowed(mask, pick_field(generator)->place, true);
    PUT(generator, "proc p%d", generator->proc_count);
    invent_block(generator, mask);
    PUT(generator, "\n");
    generator->proc_masks[generator->proc_count++] = mask;
}

static void invent_step(Generator *generator) {
    PUT(generator, "step");
    int outer = open_block(generator);
    for (int count = roll(generator, 2, 5); count > 0; count--) {
        if (chance(generator, 20))
            invent_let(generator,
                       chance(generator, 30) ? (Place){0} : pick_field(generator)->place);
        invent_statement(generator, (Mask){0});
    }
    if (generator->proc_count)
        invent_call(generator);
    PUT(generator, "    t += dt\n");
    close_block(generator, outer);
    PUT(generator, "\n");
}

void invent_procs(Generator *generator) {
    invent_init(generator);
    while (generator->proc_count < MOST_PROCS && chance(generator, 25))
        invent_proc(generator);
    invent_step(generator);
}
