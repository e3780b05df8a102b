// Compiling routines, and claiming their memory, ahead of the calls that need them.
#include <string.h>

#include "api/handle.h"

typedef struct {
    sj_program *handle;
    const char *const *saved;
    int saved_count;
    bool wants_all;
    LIST(int) numbers;
} Selection;

static void select_routines(void *context) {
    Selection *selection = context;
    Build *build = selection->handle->build;
    for (int i = 0; i < build->program->routines.count; i++) {
        const Routine *routine = build->program->routines.items[i];
        bool is_wanted = selection->wants_all ||
                         (routine->kind != ROUTINE_PROC && routine->kind != ROUTINE_GRID);
        for (int j = 0; j < selection->saved_count; j++)
            is_wanted |=
                routine->kind == ROUTINE_GRID && !strcmp(routine->name, selection->saved[j]);
        if (is_wanted)
            LIST_APPEND(&build->arena, selection->numbers, i);
    }
}

static sj_status prepare(Selection selection, Purpose purpose) {
    sj_program *handle = selection.handle;
    if (need_machine(handle, false) &&
        arena_try(&handle->build->arena, &handle->error, select_routines, &selection))
        need_routines(handle, (RoutineSet){selection.numbers.items, selection.numbers.count},
                      purpose);
    return agreed_status(handle);
}

sj_status sj_prepare(sj_program *program) {
    prepare((Selection){program, .wants_all = true}, COMPILE_FOR_RUN);
    return program_finish_compiling(program);
}

sj_status program_compile_all(sj_program *program) {
    return prepare((Selection){program, .wants_all = true}, COMPILE_FOR_CACHE);
}

bool compile_for_report(sj_program *handle) {
    return prepare((Selection){handle, .wants_all = true}, COMPILE_FOR_REPORT) == SJ_OK;
}

sj_status program_prepare_run(sj_program *program, const char *const *saved, int saved_count,
                              bool may_start_quickly) {
    return prepare((Selection){program, saved, saved_count, .wants_all = false},
                   may_start_quickly ? COMPILE_FOR_QUICK_START : COMPILE_FOR_RUN);
}
