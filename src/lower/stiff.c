#include "lower/stiff.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#include "base/numbers.h"
#include "ir/simplify.h"
#include "lower/gradient.h"
#include "lower/rates.h"

// A whole factor up to this is taken for a count of molecules. Sums of those are exact.
#define LARGEST_COUNT 16
#define TIGHTEST_RTOL 1e-14
// What `verify` and the tuner allow for a tolerance that is known only at run time.
#define UNKNOWN_TOLERANCE 1e-4

enum { MOST_SPLITS = 1 << 20 };

typedef struct {
    Builder *builder;
    Arena *arena;
    LIST(StiffTerm) terms;
    NodeList values;
    Map places; // of the terms, by value
    int splits_left;
} Terms;

static void add_effect(Terms *terms, Node *value, StiffEffect effect) {
    const int *place = map_get(&terms->places, value, 0);
    if (!place) {
        place = arena_copy(terms->arena, &terms->terms.count, sizeof(int));
        map_put(&terms->places, value, 0, place);
        LIST_APPEND(terms->arena, terms->terms, (StiffTerm){0});
        LIST_APPEND(terms->arena, terms->values, value);
    }
    StiffTerm *term = &terms->terms.items[*place];
    assert(term);
    if (term->effects.count &&
        term->effects.items[term->effects.count - 1].unknown == effect.unknown)
        term->effects.items[term->effects.count - 1].factor += effect.factor;
    else
        LIST_APPEND(terms->arena, term->effects, effect);
}

static bool is_count(const Node *node) {
    return node_is_constant(node) && fabs(node_number(node)) <= LARGEST_COUNT &&
           node_number(node) == floor(node_number(node));
}

// Sums that share their operands could take exponential time, so the splits are counted.
static void split_sum(Terms *terms, Node *value, int unknown, double factor) {
    Node *const *operands = value->operands;
    Op op = terms->splits_left-- > 0 ? value->op : OP_CONSTANT;
    if (op == OP_ADD || op == OP_SUBTRACT) {
        split_sum(terms, operands[0], unknown, factor);
        split_sum(terms, operands[1], unknown, op == OP_ADD ? factor : -factor);
    } else if (op == OP_NEGATE) {
        split_sum(terms, operands[0], unknown, -factor);
    } else if (op == OP_MULTIPLY && (is_count(operands[0]) || is_count(operands[1]))) {
        bool is_first = is_count(operands[0]);
        split_sum(terms, operands[is_first], unknown, factor * node_number(operands[!is_first]));
    } else {
        add_effect(terms, value, (StiffEffect){unknown, factor});
    }
}

// The parts come unknown by unknown, so each term has its effects in order.
static void collect_terms(Terms *terms, const StiffRequest *request) {
    Rewriter simplifier = rewriter_create(terms->builder->graph, simplify_rule, NULL);
    for (int i = 0; i < request->parts.count; i++) {
        const StiffPart *part = &request->parts.items[i];
        Node *value = rewrite(&simplifier, part->value, 0);
        if (part->is_rate)
            add_effect(terms, value, part->effect);
        else
            split_sum(terms, value, part->effect.unknown, part->effect.factor);
    }
}

// A catalyst is on both sides.
static void drop_idle_effects(StiffTerm *term) {
    int kept = 0;
    for (int i = 0; i < term->effects.count; i++)
        if (term->effects.items[i].factor != 0)
            term->effects.items[kept++] = term->effects.items[i];
    term->effects.count = kept;
}

static double direction_of(const StiffTerm *term) {
    return copysign(1, term->effects.items[0].factor);
}

static const char *describe_effects(Arena *arena, const StiffTerm *term) {
    const char *text = "";
    for (int i = 0; i < term->effects.count; i++)
        text = arena_format(arena, "%s%d:%a ", text, term->effects.items[i].unknown,
                            direction_of(term) * term->effects.items[i].factor);
    return text;
}

// A reaction and its reverse become one term, their difference. Near a quick equilibrium, its
// rounding then moves the state only along that reaction, where it is damped.
static void pair_reverses(Terms *terms) {
    enum { MOST_PAIRED_EFFECTS = 16 };
    Map unpaired = {.arena = terms->arena};
    int kept = 0;
    for (int i = 0; i < terms->terms.count; i++) {
        StiffTerm term = terms->terms.items[i];
        Node *value = terms->values.items[i];
        drop_idle_effects(&term);
        if (term.effects.count == 0)
            continue;
        bool can_pair = term.effects.count > 1 && term.effects.count <= MOST_PAIRED_EFFECTS;
        const char *key = can_pair ? describe_effects(terms->arena, &term) : NULL;
        const int *place = key ? map_get_string(&unpaired, key) : NULL;
        if (place && *place >= 0 &&
            direction_of(&terms->terms.items[*place]) != direction_of(&term)) {
            terms->values.items[*place] = minus(terms->builder, terms->values.items[*place], value);
            map_put_string(&unpaired, key, arena_copy(terms->arena, &(int){-1}, sizeof(int)));
            continue;
        }
        if (key)
            map_put_string(&unpaired, key, arena_copy(terms->arena, &kept, sizeof kept));
        terms->terms.items[kept] = term;
        terms->values.items[kept++] = value;
    }
    terms->terms.count = terms->values.count = kept;
}

static void require_setting(Builder *builder, Node *value, double least, const char *demand) {
    Node *kept = keep_number(builder, value);
    require(builder,
            both(builder, operate(builder, OP_LESS_EQUAL, number(builder, least), kept),
                 operate(builder, OP_LESS_EQUAL, kept, number(builder, DBL_MAX))),
            (Notice){{arena_format(builder->graph->arena, "%s, but is ", demand), ""},
                     .scalars = {kept->subject}});
}

static void check_settings(Builder *builder, Node *const *settings) {
    static const struct {
        StiffSetting setting;
        double least;
        const char *demand;
    } DEMANDS[] = {{STIFF_INTERVAL, -DBL_MAX, "the time step must be finite"},
                   {STIFF_RTOL, TIGHTEST_RTOL, "rtol must be finite and at least 1e-14"},
                   {STIFF_ATOL, 0, "atol must be finite and at least 0"},
                   {STIFF_LIMIT, 1, "limit must be finite and at least 1"},
                   {STIFF_MAX_STEP, DBL_MIN, "max_step must be finite and above 0"}};
    for (int i = 0; i < COUNT_OF(DEMANDS); i++) {
        Node *value = settings[DEMANDS[i].setting];
        if (!node_is_constant(value))
            require_setting(builder, value, DEMANDS[i].least, DEMANDS[i].demand);
        else if (!(node_number(value) >= DEMANDS[i].least && node_number(value) <= DBL_MAX))
            fail_at(builder->graph->arena, builder->location, "%s, but is %g", DEMANDS[i].demand,
                    node_number(value));
    }
}

static Node *list_expressions(const StiffRequest *request, Terms *terms, StiffSystem *system) {
    Arena *arena = terms->arena;
    NodeList list = {0};
    for (int i = 0; i < STIFF_SETTINGS; i++)
        LIST_APPEND(arena, list, request->settings[i]);
    for (int i = 0; i < system->count; i++)
        LIST_APPEND(arena, list, program_raw_read(request->program, system->arrays[i]));
    Gradient *gradients = find_gradients(terms->builder, terms->values.items, terms->values.count);
    for (int i = 0; i < terms->terms.count; i++) {
        StiffTerm term = terms->terms.items[i];
        term.place = list.count;
        LIST_APPEND(arena, list, terms->values.items[i]);
        for (int j = 0; j < gradients[i].count; j++) {
            LIST_APPEND(arena, term.columns, gradients[i].items[j].column);
            LIST_APPEND(arena, list, gradients[i].items[j].value);
        }
        LIST_APPEND(arena, system->terms, term);
    }
    return graph_list(terms->builder->graph, list.items, list.count);
}

void lower_stiff(const StiffRequest *request, Block *block) {
    Program *program = request->program;
    Arena *arena = program->graph.arena;
    Builder builder = {program, &program->graph, block, .location = request->location};
    check_settings(&builder, request->settings);
    const Node *rtol = request->settings[STIFF_RTOL];
    program->loosest_tolerance = fmax(
        program->loosest_tolerance, node_is_constant(rtol) ? node_number(rtol) : UNKNOWN_TOLERANCE);
    if (box_is_empty(&request->box))
        return;

    Terms terms = {&builder, arena, .places = {.arena = arena}, .splits_left = MOST_SPLITS};
    collect_terms(&terms, request);
    pair_reverses(&terms);
    cheapen_rates(&builder, terms.values.items, terms.values.count);
    StiffSystem *system = arena_copy(arena, &request->system, sizeof *system);
    Statement statement = {
        STATEMENT_STIFF,       request->location,
        .box = request->box,   .value = list_expressions(request, &terms, system),
        .test = request->mask, .stiff = system};
    LIST_APPEND(arena, *block, arena_copy(arena, &statement, sizeof statement));
}
