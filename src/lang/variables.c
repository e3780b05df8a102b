// The scalars and arrays that a spec assigns: what is known of each, and reading it.
#include "lang/front.h"

Record *record_of(Front *front, Variable variable) {
    int64_t tag = 2 * (int64_t)variable.subject + variable.is_scalar;
    Record *record = map_get(&front->records, NULL, tag);
    if (!record) {
        record = ARENA_NEW(front->arena, Record);
        map_put(&front->records, NULL, tag, record);
    }
    return record;
}

const char *variable_name(const Front *front, Variable variable) {
    return variable.is_scalar ? front->program->scalars.items[variable.subject].name
                              : front->program->arrays.items[variable.subject]->name;
}

void note_write(Front *front, Variable variable) {
    Record *record = record_of(front, variable);
    record->snapshot_block = 0;
    record->last_write = ++front->writes;
}

static Node *read_part(Front *front, Variable variable, const Location *location) {
    if (variable.is_scalar)
        return graph_leaf(front->graph, OP_SCALAR, TYPE_NUMBER, variable.subject);
    return seen_as(front, front->program->arrays.items[variable.subject],
                   read_array(front, variable.subject, location));
}

Node *read_variable(Front *front, Variable variable) {
    return read_part(front, variable, NULL);
}

int count_parts(const Front *front, Variable variable) {
    bool is_complex =
        !variable.is_scalar && front->program->arrays.items[variable.subject]->is_complex;
    return is_complex ? PART_COUNT : 1;
}

Node *read_whole(Front *front, Variable variable, const Location *location) {
    Node *real = read_part(front, variable, location);
    if (count_parts(front, variable) == 1)
        return real;
    return graph_complex(front->graph, real,
                         read_part(front, variable_part(variable, PART_IMAGINARY), location));
}

Node *part_for(Front *front, Variable variable, Node *value, int part) {
    if (node_is_complex(value) && count_parts(front, variable) == 1 && !node_is_spectral(value))
        fail_at(front->arena, front->cursor.location,
                "'%s' is real, but this value is complex; take re, im or abs of it%s",
                variable_name(front, variable),
                variable.is_scalar ? "" : ", or declare the field with ': complex'");
    return complex_part(front->graph, value, (ComplexPart)part);
}
