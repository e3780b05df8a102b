#include "tune/program_hash.h"

#include "base/hash.h"

typedef struct {
    Program *program;
    ProgramHash hash;
    uint64_t *of_node; // by id; 0 until it is known
    int *ordinals;     // by array, from 1, in the order of their first mention
    int mentioned;
} Hasher;

static uint64_t hash_array(Hasher *hasher, uint64_t hash, int number) {
    const Array *array = hasher->program->arrays.items[number];
    if (!hasher->ordinals[number])
        hasher->ordinals[number] = ++hasher->mentioned;
    hash = hash_string(hash_mix(hash, (uint64_t)hasher->ordinals[number]),
                       storage_name(array->storage));
    hash = hash_mix(hash_mix(hash, array->box.axes), array->wraps);
    FOR_EACH_AXIS (axis, array->box.axes)
        hash =
            hash_mix(hash_mix(hash, array->rules[axis][SIDE_LOW]), array->rules[axis][SIDE_HIGH]);
    return hash;
}

// Operands are summed, since the order of some depends on what was translated earlier. Operators
// count by name, since their numbers change when one is added.
static uint64_t hash_node(Hasher *hasher, const Node *node) {
    if (node_is_uniform(node))
        return 1;
    uint64_t operands = 0;
    for (int i = 0; i < node->count; i++)
        operands += hasher->of_node[node->operands[i]->id];
    uint64_t hash = hash_string(operands, OPERATORS[node->op].name);
    switch (node->op) {
    case OP_READ:
        return hash_array(hasher, hash, node->subject);
    case OP_SHIFT:
        return hash_mix(hash_mix(hash, (uint64_t)node->subject), (uint64_t)node->value.integer);
    case OP_INDEX:
    case OP_COORDINATE:
    case OP_GATHER:
    case OP_GUARD:
        return hash_mix(hash, (uint64_t)node->subject);
    default:
        return hash;
    }
}

// Fields have their ordinals from the start, and a temporary is assigned before it is read.
static void hash_statement(Statement *statement, void *context) {
    static const char *const KINDS[] = {"store", "accumulate", "transform", "reduce", "set",
                                        "if",    "repeat",     "assert",    "stiff"};
    Hasher *hasher = context;
    ProgramHash *hash = &hasher->hash;
    if (statement->kind == STATEMENT_SET || statement->kind == STATEMENT_ASSERT)
        return;
    uint64_t outline = hash_string(0, KINDS[statement->kind]);
    if (statement_writes_array(statement))
        outline = hash_mix(outline, hasher->program->arrays.items[statement->target]->box.axes);
    if (statement_writes_array(statement) &&
        statement->target < program_field_arrays(hasher->program))
        outline = hash_mix(outline, (uint64_t)statement->target);
    hash->family = hash_mix(hash->family, outline);
    hash->whole = hash_mix(hash->whole, outline);

    if (statement_writes_array(statement))
        hash->whole = hash_array(hasher, hash->whole, statement->target);
    NodeList nodes = statement_nodes(&hasher->program->graph, statement);
    for (int i = 0; i < nodes.count; i++)
        if (!hasher->of_node[nodes.items[i]->id])
            hasher->of_node[nodes.items[i]->id] = hash_node(hasher, nodes.items[i]);
    hash->whole =
        hash_mix(hash->whole, statement->value ? hasher->of_node[statement->value->id] : 0);
}

ProgramHash program_hash(Program *program) {
    Arena *arena = program->graph.arena;
    Hasher hasher = {program, .of_node = ARENA_ARRAY(arena, uint64_t, program->graph.count + 1),
                     .ordinals = ARENA_ARRAY(arena, int, program->arrays.count)};
    for (int i = 0; i < program_field_arrays(program); i++)
        hasher.ordinals[i] = ++hasher.mentioned;
    hasher.hash.family = (uint64_t)hasher.mentioned;
    for (int i = 0; i < program->routines.count; i++) {
        const Routine *routine = program->routines.items[i];
        if (!routine_is_hot(routine))
            continue;
        hasher.hash.whole = hash_mix(hasher.hash.whole, routine->kind == ROUTINE_STEP);
        block_visit(&routine->body, hash_statement, &hasher);
    }
    return hasher.hash;
}
