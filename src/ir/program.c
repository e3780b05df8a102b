#include "ir/program.h"

#include <float.h>

#include "ir/stiff.h"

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
    LIST_APPEND(program->graph.arena, program->scalars, (Scalar){name, .source = NO_SOURCE});
    return program->scalars.count - 1;
}

int program_add_transform(Program *program, Block *block, const Location *location,
                          const Transform *transform, Node *const inputs[PART_COUNT],
                          Node *outputs[PART_COUNT]) {
    Arena *arena = program->graph.arena;
    Box box = transform_output_box(transform);
    bool gives_grid =
        transform->kind == TRANSFORM_FROM_HALF || transform->kind == TRANSFORM_BACKWARD;
    int count = transform_writes_complex(transform) ? PART_COUNT : 1;
    for (int part = 0; part < count; part++) {
        int array = program_add_temporary(program, gives_grid ? "ifft" : "fft",
                                          program_real_storage(program), &box);
        program->arrays.items[array]->wraps = gives_grid ? box.axes : 0;
        Statement statement = {STATEMENT_TRANSFORM,
                               location,
                               array,
                               box,
                               .value = inputs[PART_REAL],
                               .test = inputs[PART_IMAGINARY],
                               .transform = transform,
                               .part = (ComplexPart)part};
        LIST_APPEND(arena, *block, arena_copy(arena, &statement, sizeof statement));
        outputs[part] = program_raw_read(program, array);
    }
    return count;
}

int program_field_arrays(const Program *program) {
    if (program->fields.count == 0)
        return 0;
    const Field *last = &program->fields.items[program->fields.count - 1];
    return last->first_array + field_array_count(last);
}

int program_named_scalars(const Program *program) {
    int count = 0;
    while (count < program->scalars.count && program->scalars.items[count].name)
        count++;
    return count;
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

double program_real_epsilon(const Program *program) {
    return program->real == TYPE_F32 ? FLT_EPSILON : DBL_EPSILON;
}

Type program_value_type(const Program *program, const Array *array) {
    bool is_wide = array->storage == STORAGE_F64 || array->storage == STORAGE_I32;
    return is_wide ? TYPE_F64 : program->real;
}

bool array_has_points_on_sides(const Program *program, const Array *array, int axis) {
    return axis_has_points_on_sides(&program->axes[axis], has_axis(array->box.staggered, axis));
}

bool array_holds_side(const Program *program, const Array *array, int axis, Side side) {
    return array->rules[axis][side] == RULE_VALUE &&
           array_has_points_on_sides(program, array, axis);
}

Node *program_read(Program *program, int array, Node **rules) {
    const Box *box = &program->arrays.items[array]->box;
    int count = rules ? OPERANDS_PER_AXIS * axis_count(box->axes) : 0;
    return graph_node(&program->graph,
                      (Node){OP_READ, TYPE_NUMBER, array, .count = count, .operands = rules,
                             .axes = box->axes, .staggered = box->staggered});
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

Targets statement_targets(const Statement *statement) {
    if (statement->stiff)
        return (Targets){statement->stiff->arrays, statement->stiff->count};
    return (Targets){&statement->target, statement_writes_array(statement)};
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
