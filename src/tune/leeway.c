#include "tune/leeway.h"

#include <math.h>

typedef struct {
    Program *program;
    bool *is_count; // by scalar
    bool has_grown;
} Search;

double leeway_precision(const Program *program) {
    return fmax(program_real_epsilon(program), program->loosest_tolerance);
}

static bool reads_count(const Search *search, Node *value) {
    NodeList nodes = graph_reachable(&search->program->graph, &value, 1);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->op == OP_SCALAR && search->is_count[nodes.items[i]->subject])
            return true;
    return false;
}

static void follow_counts(Statement *statement, void *context) {
    Search *search = context;
    if (statement->kind == STATEMENT_SET && !search->is_count[statement->target] &&
        reads_count(search, statement->value))
        search->has_grown = search->is_count[statement->target] = true;
}

IterationCounts leeway_find_counts(Program *program) {
    Arena *arena = program->graph.arena;
    Routine *const *routines = program->routines.items;
    IterationCounts counts = {ARENA_ARRAY(arena, bool, program->scalars.count),
                              ARENA_ARRAY(arena, bool, program->routines.count)};
    if (program->loosest_tolerance == 0)
        return counts;
    counts.scalars[SCALAR_ITERATIONS] = true;
    Search search = {program, counts.scalars, true};
    while (search.has_grown) {
        search.has_grown = false;
        for (int i = 0; i < program->routines.count; i++)
            block_visit(&routines[i]->body, follow_counts, &search);
    }
    for (int i = 0; i < program->routines.count; i++)
        counts.results[i] = routines[i]->result && reads_count(&search, routines[i]->result);
    return counts;
}
