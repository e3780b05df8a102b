#include "lang/translate.h"

#include <string.h>

#include "ir/rounding.h"
#include "ir/snapshots.h"
#include "lang/front.h"
#include "lang/load.h"
#include "lang/parser.h"

// Passes recurse over the graph, and later ones make it a few times deeper than the user did.
enum { WRITTEN_DEPTH_LIMIT = 1000, EXPANDED_DEPTH_LIMIT = 6000 };

typedef struct {
    Front *front;
    const Declaration *declaration;
    Scope scope;
} Body;

static Front *create_front(Arena *arena, const Settings *settings) {
    Program *program = ARENA_NEW(arena, Program);
    program->graph = (Graph){.arena = arena, .depth_limit = WRITTEN_DEPTH_LIMIT};
    program->real = TYPE_F64;
    program_add_scalar(program, "t");
    program_add_scalar(program, "istep");
    program_add_scalar(program, "iterations");
    Map empty = {.arena = arena};
    Front front = {arena, program, &program->graph, settings, .symbols_by_name = empty};
    front.records = front.expansions = front.tables = front.hoisted = front.warned = empty;
    front.transforms = front.solvers = empty;
    return arena_copy(arena, &front, sizeof front);
}

static Routine *start_routine(Front *front, RoutineKind kind, Name name) {
    Routine *routine = ARENA_NEW(front->arena, Routine);
    *routine = (Routine){kind, name.text, .location = name.location};
    LIST_APPEND(front->arena, front->program->routines, routine);
    front->cursor = (Cursor){&routine->body, name.location, .is_init = kind == ROUTINE_INIT};
    start_new_block(front);
    return routine;
}

static void start_init(Front *front, Name name) {
    start_routine(front, ROUTINE_INIT, name);
    int count = program_field_arrays(front->program);
    Variable *fields = ARENA_ARRAY(front->arena, Variable, count);
    for (int i = 0; i < count; i++)
        fields[i].subject = i;
    const int *order = order_by_rules(front, fields, count);
    for (int i = 0; i < count; i++)
        emit_held_points(front, order[i]);
}

static void translate_body(void *context) {
    const Body *body = context;
    translate_actions(body->front, body->scope, &body->declaration->body);
}

// A proc may be valid only under a caller's `where`, so its failure is kept for later.
static void translate_proc(Body *body) {
    Front *front = body->front;
    Routine *routine = start_routine(front, ROUTINE_PROC, body->declaration->name);
    Error *error = ARENA_NEW(front->arena, Error);
    if (!arena_try(front->arena, error, translate_body, body)) {
        routine->failure = error->message;
        routine->body.count = 0;
    }
}

static void refuse_failed_procs(Front *front) {
    for (int i = 0; i < front->program->routines.count; i++) {
        const Routine *routine = front->program->routines.items[i];
        const Symbol *proc = map_get_string(&front->symbols_by_name, routine->name);
        if (routine->failure && !proc->was_masked)
            arena_fail(front->arena, "%s", routine->failure);
    }
}

// Returns the first of its arrays.
static int emit_result(Front *front, Name name, Node *value) {
    Program *program = front->program;
    AxisSet axes = node_is_spectral(value) ? spectral_axes(front, value) : value->axes;
    if (axis_count(axes) > MAX_ARRAY_AXES)
        fail_at(front->arena, name.location,
                "'%s' spans %s, but an output spans at most three axes", name.text,
                axis_names(front, axes));
    Array array = {name.text,
                   NO_FIELD,
                   NO_SOURCE,
                   true,
                   program_real_storage(program),
                   natural_points(front, axes, value),
                   .is_complex = node_is_complex(value)};
    if (node_is_spectral(value)) {
        check_spectral_axes(front, axes, name.location, "a spectral output");
        array.domain = spectral_domain(value);
    }
    if (array.domain == DOMAIN_HALF_SPECTRUM)
        array.box = box_of_half_spectrum(array.box);
    int first = program->arrays.count;
    int parts = array.is_complex ? PART_COUNT : 1;
    for (array.part = PART_REAL; (int)array.part < parts; array.part++)
        program_add_array(program, array);
    for (int part = 0; part < parts; part++)
        emit_store(
            front, first + part, &array.box,
            for_points_of(front, &array, complex_part(front->graph, value, (ComplexPart)part)));
    return first;
}

static void translate_output(Front *front, Scope scope, const Declaration *declaration) {
    Name name = declaration->name;
    Routine *routine = start_routine(front, ROUTINE_NUMBER, name);
    Node *value = evaluate_value(front, scope, declaration->value);
    if (!value->axes && !node_is_spectral(value)) {
        routine->result = settle_number(front, value, name.location, "an output");
        return;
    }
    routine->kind = ROUTINE_GRID;
    routine->result_array = emit_result(front, name, value);
}

static void translate_run_part(Front *front, Scope scope, RoutineKind kind,
                               const Expression *syntax, const char *what) {
    if (!syntax)
        return;
    Routine *routine = start_routine(front, kind, (Name){"run", syntax->location});
    routine->result = translate_number(front, scope, syntax, what);
}

static void translate_routines(Front *front, Scope scope, const Declaration *declaration) {
    Body body = {front, declaration, scope};
    const RunSyntax *run = &declaration->run;
    if (declaration->kind == DECLARE_OUTPUT) {
        translate_output(front, scope, declaration);
    } else if (declaration->kind == DECLARE_RUN) {
        translate_run_part(front, scope, ROUTINE_STEP_LIMIT, run->steps, "the number of steps");
        translate_run_part(front, scope, ROUTINE_END_TIME, run->end_time, "the end time");
        translate_run_part(front, scope, ROUTINE_UNTIL, run->until, "the test of until");
    } else if (declaration->kind == DECLARE_PROC && declaration->routine == ROUTINE_PROC) {
        translate_proc(&body);
    } else if (declaration->kind == DECLARE_PROC) {
        if (declaration->routine == ROUTINE_INIT)
            start_init(front, declaration->name);
        else
            start_routine(front, ROUTINE_STEP, declaration->name);
        translate_body(&body);
    }
}

// Checks that `real`, `run`, `init` and `step` appear at most once, and takes the precision.
static void scan_singletons(Front *front, Spec spec) {
    Map seen = {.arena = front->arena};
    for (int i = 0; i < spec.count; i++) {
        const Declaration *declaration = spec.items[i];
        const char *word = declaration->kind == DECLARE_REAL ? "real" : declaration->name.text;
        bool is_init_or_step =
            declaration->kind == DECLARE_PROC && declaration->routine != ROUTINE_PROC;
        if (declaration->kind != DECLARE_REAL && declaration->kind != DECLARE_RUN &&
            !is_init_or_step)
            continue;
        const Location *first = map_get_string(&seen, word);
        if (first)
            fail_at(front->arena, declaration->name.location,
                    "'%s' appears twice, but may appear only once; the first is at %s:%d", word,
                    first->source->name, location_line(first));
        map_put_string(&seen, word, declaration->name.location);
        if (declaration->kind == DECLARE_REAL && !strcmp(declaration->name.text, "f32"))
            front->program->real = TYPE_F32;
    }
    if (front->settings->real != TYPE_NUMBER)
        front->program->real = front->settings->real;
}

static void set_start_time(Front *front) {
    const Override *override = find_override(front, "t");
    if (override)
        front->program->scalars.items[SCALAR_TIME].initial = override->values[0];
}

static bool declares_t(Spec spec) {
    for (int i = 0; i < spec.count; i++)
        if (spec.items[i]->kind == DECLARE_CONST && !strcmp(spec.items[i]->name.text, "t"))
            return true;
    return false;
}

Program *translate_spec(Arena *arena, Spec spec, const Settings *settings) {
    Front *front = create_front(arena, settings);
    Program *program = front->program;
    Scope *scopes = ARENA_ARRAY(arena, Scope, spec.count);
    scan_singletons(front, spec);
    if (!declares_t(spec))
        set_start_time(front);
    for (int i = 0; i < spec.count; i++) {
        scopes[i].visible = front->symbols.count;
        declare(front, spec.items[i]);
    }
    front->has_declarations = true;
    settle_rules(front);
    for (int i = 0; i < spec.count; i++)
        translate_routines(front, scopes[i], spec.items[i]);
    if (!program_routine(program, ROUTINE_INIT))
        start_init(front, (Name){"init", NULL});
    refuse_failed_procs(front);

    program->graph.depth_limit = EXPANDED_DEPTH_LIMIT;
    drop_needless_snapshots(program);
    fix_rounding(program, settings->has_fma);
    return program;
}

Override translate_override(Arena *arena, const char *name, const char *text) {
    const Source *source = source_from_text(arena, arena_format(arena, "--set %s", name), text);
    Expression *expression = parse_whole_expression(arena, source);
    Front *front = create_front(arena, &(Settings){0});
    declare(front,
            &(Declaration){DECLARE_CONST, {name, expression->location}, .value = expression});
    const Node *value = front->symbols.items[0]->value;
    NumberList numbers = {0};
    constant_numbers(arena, value, &numbers);
    return (Override){name, numbers.items, numbers.count, value->op == OP_LIST};
}
