#include "ir/program.h"

enum { ARRAY_LIMIT = 100000 };

int program_add_array(Program *program, Array array) {
    Arena *arena = program->graph.arena;
    if (program->arrays.count == ARRAY_LIMIT)
        fail_at(arena, program->graph.location,
                "the spec needs more than the limit of %d arrays and intermediate values",
                ARRAY_LIMIT);
    LIST_APPEND(arena, program->arrays, arena_copy(arena, &array, sizeof array));
    return program->arrays.count - 1;
}

int program_add_temporary(Program *program, const char *name, Storage storage, const Box *box) {
    Array array = {name, NO_FIELD, NO_SOURCE, .storage = storage, .box = *box};
    array.box.gathered = 0;
    return program_add_array(program, array);
}

int program_add_scalar(Program *program, const char *name) {
    LIST_APPEND(program->graph.arena, program->scalars, (Scalar){name, 0, NO_SOURCE});
    return program->scalars.count - 1;
}

int program_field_arrays(const Program *program) {
    if (program->fields.count == 0)
        return 0;
    const Field *last = &program->fields.items[program->fields.count - 1];
    return last->first_array + last->component_count;
}

Routine *program_routine(const Program *program, RoutineKind kind) {
    for (int i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->kind == kind)
            return program->routines.items[i];
    return NULL;
}

Storage program_real_storage(const Program *program) {
    return program->real == TYPE_F32 ? STORAGE_F32 : STORAGE_F64;
}

Type program_value_type(const Program *program, const Array *array) {
    bool is_wide = array->storage == STORAGE_F64 || array->storage == STORAGE_I32;
    return is_wide ? TYPE_F64 : program->real;
}

Node *program_raw_read(Program *program, int array) {
    const Box *box = &program->arrays.items[array]->box;
    Node read = {OP_READ,        TYPE_NUMBER,       array,
                 {.integer = 1}, .axes = box->axes, .staggered = box->staggered};
    return graph_node(&program->graph, read);
}

Node *program_redirect_read(Rewriter *rewriter, Node *read, int array) {
    Node redirected = *rewrite_operands(rewriter, read, 0);
    redirected.subject = array;
    return graph_node(rewriter->graph, redirected);
}

NodePlaces statement_expressions(Arena *arena, Statement *statement) {
    NodePlaces places = {0};
    LIST_APPEND(arena, places, &statement->value);
    LIST_APPEND(arena, places, &statement->test);
    for (int i = 0; i < MAX_ARRAY_AXES && statement->indices[i]; i++)
        LIST_APPEND(arena, places, &statement->indices[i]);
    for (int i = 0; i < statement->limits.count; i++) {
        LIST_APPEND(arena, places, &statement->limits.items[i].low);
        LIST_APPEND(arena, places, &statement->limits.items[i].high);
    }
    return places;
}

NodeList statement_nodes(Graph *graph, Statement *statement) {
    NodePlaces places = statement_expressions(graph->arena, statement);
    Node **roots = ARENA_ARRAY(graph->arena, Node *, places.count);
    for (int i = 0; i < places.count; i++)
        roots[i] = *places.items[i];
    return graph_reachable(graph, roots, places.count);
}

void statement_rewrite(Statement *statement, Rewriter *rewriter) {
    NodePlaces places = statement_expressions(rewriter->graph->arena, statement);
    for (int i = 0; i < places.count; i++)
        if (*places.items[i])
            *places.items[i] = rewrite(rewriter, *places.items[i], 0);
}

void block_visit(const Block *block, void (*visit)(Statement *statement, void *context),
                 void *context) {
    for (int i = 0; i < block->count; i++) {
        Statement *statement = block->items[i];
        visit(statement, context);
        block_visit(&statement->body, visit, context);
        block_visit(&statement->otherwise, visit, context);
    }
}
