#include "plan/routine_facts.h"

#include <math.h>

typedef struct {
    Program *program;
    bool *is_read, *is_written; // by array
    bool rounds_freely;
} Survey;

static void survey_statement(Statement *statement, void *context) {
    Survey *survey = context;
    NodeList nodes = statement_nodes(&survey->program->graph, statement);
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->op == OP_READ)
            survey->is_read[nodes.items[i]->subject] = true;
        survey->rounds_freely |= nodes.items[i]->op >= OP_CBRT && !node_is_uniform(nodes.items[i]);
    }
    Targets targets = statement_targets(statement);
    for (int i = 0; i < targets.count; i++)
        survey->is_written[targets.items[i]] = true;
    bool combines = statement->kind == STATEMENT_REDUCE || statement->kind == STATEMENT_ACCUMULATE;
    survey->rounds_freely |= (combines && statement->reduction == REDUCE_SUM) ||
                             statement->transform || statement->stiff;
}

static Survey survey_routine(Program *program, const Routine *routine) {
    Arena *arena = program->graph.arena;
    Survey survey = {program, ARENA_ARRAY(arena, bool, program->arrays.count),
                     ARENA_ARRAY(arena, bool, program->arrays.count), false};
    if (routine)
        block_visit(&routine->body, survey_statement, &survey);
    return survey;
}

StepTraffic routine_traffic(Program *program, const Routine *routine) {
    Survey survey = survey_routine(program, routine);
    StepTraffic traffic = {0};
    for (int i = 0; i < program_field_arrays(program); i++) {
        const Array *array = program->arrays.items[i];
        double points = box_points(&array->box);
        traffic.bytes +=
            (survey.is_read[i] + survey.is_written[i]) * points * storage_bytes(array->storage);
        traffic.cells = survey.is_written[i] ? fmax(traffic.cells, points) : traffic.cells;
    }
    return traffic;
}

bool routine_promises_bits(Program *program, const Routine *routine) {
    return !survey_routine(program, routine).rounds_freely;
}

bool program_promises_bits(Program *program) {
    return routine_promises_bits(program, program_routine(program, ROUTINE_INIT)) &&
           routine_promises_bits(program, program_routine(program, ROUTINE_STEP));
}
