// Keeps a value as it is now, by making it read snapshots. ir/snapshots.c drops the needless ones.
#include "lang/front.h"

static int take_snapshot(Front *front, Variable variable) {
    Program *program = front->program;
    if (variable.is_scalar) {
        int scalar = program_add_scalar(program, NULL);
        program->scalars.items[scalar].source = variable.subject;
        emit_set(front, scalar, read_variable(front, variable));
        return scalar;
    }
    Array copy = *program->arrays.items[variable.subject];
    copy.field = NO_FIELD;
    copy.source = variable.subject;
    int array = program_add_array(program, copy);
    emit_store(front, array, &copy.box, program_raw_read(program, variable.subject));
    return array;
}

static int snapshot_of(Front *front, Variable variable) {
    Record *record = record_of(front, variable);
    if (record->snapshot_block != front->block_number) {
        record->snapshot = take_snapshot(front, variable);
        record->snapshot_block = front->block_number;
    }
    return record->snapshot;
}

// Temporaries are assigned once, so only fields and named scalars need snapshots.
static Node *read_snapshots(Rewriter *rewriter, Node *node, int64_t context) {
    Front *front = rewriter->data;
    const Program *program = front->program;
    if (node->op == OP_READ && program->arrays.items[node->subject]->field != NO_FIELD)
        return program_redirect_read(rewriter, node,
                                     snapshot_of(front, (Variable){false, node->subject}));
    if (node->op == OP_SCALAR && node->subject != SCALAR_STEP &&
        program->scalars.items[node->subject].name)
        return read_variable(front,
                             (Variable){true, snapshot_of(front, (Variable){true, node->subject})});
    return rewrite_operands(rewriter, node, context);
}

Node *freeze(Front *front, Node *value) {
    Rewriter rewriter = rewriter_create(front->graph, read_snapshots, front);
    return rewrite(&rewriter, hoist_numbers(front, value), 0);
}
