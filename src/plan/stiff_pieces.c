// Cuts a stiff system's expressions into pieces. Reactions of one form give pieces of one shape,
// which the emitter can roll into a loop. A value that several pieces need gets a place.
#include <stdlib.h>

#include "base/numbers.h"
#include "plan/stiff_form.h"

enum {
    LARGEST_PIECE = 24, // in operations
    MOST_OUTPUTS = 4,
    COSTLY = 8,          // such an operation is done once, for the slopes and the Jacobian alike
    MOST_UNROLLED = 2000 // operations and targets
};

// What one part knows of a node.
typedef struct {
    StiffPiece *user; // the only one so far, or NULL if it is not needed
    bool must_be_stored;
    int level;
} Need;

typedef struct {
    Graph *graph;
    Arena *arena;
    StiffForm *form;
    NodeList inputs[STIFF_PARTS]; // what later parts want of each
    int size;

    StiffPartKind part; // that is being cut
    Need *needs;        // by node
    Map sizes;          // by piece
} Cutting;

static bool is_in_lanes(Type type) {
    return type == TYPE_F64 || type == TYPE_BOOL;
}

static bool needs_scalar_code(const Node *node) {
    bool is_plain = op_is_pure(node->op) && is_in_lanes(node->type);
    for (int i = 0; i < node->count; i++)
        is_plain &= is_in_lanes(node->operands[i]->type);
    return !is_plain && node->op != OP_UNKNOWN;
}

static StiffPiece *add_piece(Cutting *cutting, bool is_scalar) {
    StiffPiece *piece = ARENA_NEW(cutting->arena, StiffPiece);
    piece->is_scalar = is_scalar;
    LIST_APPEND(cutting->arena, cutting->form->parts[cutting->part], piece);
    map_put(&cutting->sizes, piece, 0, ARENA_NEW(cutting->arena, int));
    return piece;
}

static void give_place(Cutting *cutting, const Node *node, StiffPartKind part, int number) {
    map_put(&cutting->form->places, node, 0,
            arena_copy(cutting->arena, &(StiffPlace){number, part}, sizeof(StiffPlace)));
}

static StiffPartKind part_of(const Cutting *cutting, const Node *node) {
    if (node_is_running(node))
        return cutting->part;
    return needs_scalar_code(node) ? PART_LOAD : PART_PREPARE;
}

// Scalar code works out its own indices. What it needs besides comes from places.
static void use(Cutting *cutting, StiffPiece *piece, Node *node) {
    StiffForm *form = cutting->form;
    const StiffPlace *place = map_get(&form->places, node, 0);
    if (node_is_constant(node) || (place && place->part != cutting->part) ||
        (!node_is_running(node) && !is_in_lanes(node->type)))
        return;
    StiffPartKind part = part_of(cutting, node);
    if (part != cutting->part) {
        give_place(cutting, node, part, form->place_count++);
        LIST_APPEND(cutting->arena, cutting->inputs[part], node);
        return;
    }
    Need *need = &cutting->needs[node->id];
    bool is_scalar = needs_scalar_code(node);
    need->must_be_stored |=
        is_scalar != piece->is_scalar || place || (!is_scalar && need->user && need->user != piece);
    need->user = piece;
}

static StiffPiece *add_stored_piece(Cutting *cutting, Node *node) {
    StiffPiece *piece = add_piece(cutting, needs_scalar_code(node));
    LIST_APPEND(cutting->arena, piece->outputs, (StiffOutput){.value = node});
    if (!map_get(&cutting->form->places, node, 0))
        give_place(cutting, node, cutting->part, cutting->form->place_count++);
    return piece;
}

// All that use the node have been assigned.
static void assign_node(Cutting *cutting, Node *node) {
    Need *need = &cutting->needs[node->id];
    if (!need->user && !need->must_be_stored)
        return;
    need->must_be_stored |=
        !needs_scalar_code(node) &&
        ((cutting->part == PART_SLOPES && OPERATORS[node->op].cost >= COSTLY) ||
         (need->user && *(int *)map_get(&cutting->sizes, need->user, 0) >= LARGEST_PIECE));
    StiffPiece *piece = need->must_be_stored ? add_stored_piece(cutting, node) : need->user;
    ++*(int *)map_get(&cutting->sizes, piece, 0);
    cutting->size++;
    for (int i = 0; i < node->count; i++)
        use(cutting, piece, node->operands[i]);
}

static int compare_levels(const void *first, const void *second) {
    const StiffPiece *a = *(const StiffPiece *const *)first;
    const StiffPiece *b = *(const StiffPiece *const *)second;
    if (a->level != b->level)
        return a->level - b->level;
    int by_value = a->outputs.items[0].value->id - b->outputs.items[0].value->id;
    if (by_value || a->outputs.items[0].targets.count == 0)
        return by_value;
    return a->outputs.items[0].targets.items[0].place - b->outputs.items[0].targets.items[0].place;
}

// Nothing depends on the pieces that add to targets, so they all come last.
static void order_by_level(Cutting *cutting, NodeList nodes) {
    StiffPieces *pieces = &cutting->form->parts[cutting->part];
    for (int i = 0; i < nodes.count; i++) {
        Need *need = &cutting->needs[nodes.items[i]->id];
        for (int j = 0; j < nodes.items[i]->count && (need->user || need->must_be_stored); j++) {
            const Need *operand = &cutting->needs[nodes.items[i]->operands[j]->id];
            need->level = (int)larger(need->level, operand->level + operand->must_be_stored);
        }
    }
    for (int i = 0; i < pieces->count; i++) {
        const StiffOutput *first = &pieces->items[i]->outputs.items[0];
        pieces->items[i]->level =
            first->targets.count ? nodes.count : cutting->needs[first->value->id].level;
    }
    if (pieces->count)
        qsort((void *)pieces->items, (size_t)pieces->count, sizeof(StiffPiece *), compare_levels);
}

static void cut_part(Cutting *cutting, NodeList roots) {
    NodeList nodes = graph_reachable(cutting->graph, roots.items, roots.count);
    for (int i = nodes.count - 1; i >= 0; i--)
        assign_node(cutting, nodes.items[i]);
    order_by_level(cutting, nodes);
}

static void begin_part(Cutting *cutting, StiffPartKind part) {
    cutting->part = part;
    cutting->needs = ARENA_ARRAY(cutting->arena, Need, cutting->graph->count);
}

// `column` is an unknown, the time, or -1 for the slope itself. The matrix has minus the Jacobian.
static StiffTarget target_of(const StiffForm *form, StiffEffect effect, int column) {
    const StiffMatrix *matrix = &form->matrix;
    int row = matrix->rank[effect.unknown];
    if (column < 0 || column == matrix->count)
        return (StiffTarget){stiff_vector_start(form, column < 0 ? SLOPE : DRIFT) + row,
                             effect.factor};
    return (StiffTarget){stiff_matrix_start(form) +
                             stiff_matrix_place(matrix, row, matrix->rank[column]),
                         -effect.factor};
}

static void add_output(Cutting *cutting, StiffPiece *piece, const StiffTerm *term, int which,
                       NodeList *roots) {
    StiffOutput output = {.value = cutting->form->expressions->operands[term->place + which]};
    for (int i = 0; i < term->effects.count; i++)
        LIST_APPEND(cutting->arena, output.targets,
                    target_of(cutting->form, term->effects.items[i],
                              which ? term->columns.items[which - 1] : -1));
    LIST_APPEND(cutting->arena, piece->outputs, output);
    LIST_APPEND(cutting->arena, *roots, output.value);
    cutting->size += output.targets.count;
    use(cutting, piece, output.value);
}

static void cut_terms(Cutting *cutting, StiffPartKind part) {
    const StiffSystem *system = cutting->form->statement->stiff;
    NodeList roots = {0};
    begin_part(cutting, part);
    for (int i = 0; i < system->terms.count; i++) {
        const StiffTerm *term = &system->terms.items[i];
        StiffPiece *piece = NULL;
        for (int j = 0; j < (part == PART_SLOPES ? 1 : term->columns.count); j++) {
            piece = j % MOST_OUTPUTS ? piece : add_piece(cutting, false);
            add_output(cutting, piece, term, part == PART_SLOPES ? 0 : j + 1, &roots);
        }
    }
    cut_part(cutting, roots);
}

void cut_stiff_pieces(Graph *graph, StiffForm *form) {
    Cutting cutting = {graph, graph->arena, form, .sizes = {.arena = graph->arena}};
    const StiffMatrix *matrix = &form->matrix;
    form->places = (Map){.arena = graph->arena};
    form->place_count = stiff_matrix_start(form) + stiff_matrix_size(matrix);
    for (int i = 0; i <= matrix->count; i++)
        give_place(&cutting, graph_leaf(graph, OP_UNKNOWN, TYPE_F64, i), PART_LOAD,
                   stiff_vector_start(form, POINT) + (i < matrix->count ? matrix->rank[i] : i));
    cut_terms(&cutting, PART_SLOPES);
    cut_terms(&cutting, PART_JACOBIAN);

    begin_part(&cutting, PART_PREPARE);
    for (int i = 0; i < cutting.inputs[PART_PREPARE].count; i++)
        cutting.needs[cutting.inputs[PART_PREPARE].items[i]->id].must_be_stored = true;
    cut_part(&cutting, cutting.inputs[PART_PREPARE]);

    cutting.part = PART_LOAD;
    for (int i = 0; i < cutting.inputs[PART_LOAD].count; i++)
        add_stored_piece(&cutting, cutting.inputs[PART_LOAD].items[i]);
    form->is_unrolled = cutting.size <= MOST_UNROLLED;
}
