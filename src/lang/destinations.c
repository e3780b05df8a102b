// Finds the variables that the left side of an assignment, or the like, names.
#include <string.h>

#include "lang/front.h"

static void add_variable(Front *front, Variable variable, Scope scope, VariableList *variables,
                         ScopeList *scopes) {
    LIST_APPEND(front->arena, *variables, variable);
    if (scopes)
        LIST_APPEND(front->arena, *scopes, scope);
}

static Variable component(Front *front, const Field *field, int64_t index,
                          const Location *location) {
    if (index < 0 || index >= field->component_count)
        fail_at(front->arena, location, "'%s' has no component %lld: it has %d, counted from 0",
                field->name, (long long)index, field->component_count);
    return (Variable){.subject = field->first_array + (int)index * field->parts};
}

static void resolve_components(Front *front, Scope scope, const Field *field,
                               const Destination *destination, VariableList *variables,
                               ScopeList *scopes) {
    const Location *location = destination->name.location;
    if (destination->component) {
        int64_t index = evaluate_whole(front, scope, destination->component, "a component");
        add_variable(front, component(front, field, index, location), scope, variables, scopes);
        return;
    }
    if (!destination->range)
        fail_at(front->arena, location, "'%s' has components; name them, as in %s[q < %d]",
                field->name, field->name, field->component_count);
    Turns turns = evaluate_range(front, scope, destination->range);
    for (int64_t turn = turns.first; turn < turns.limit; turn++)
        add_variable(front, component(front, field, turn, location),
                     scope_of_turn(front, scope, destination->range, turn), variables, scopes);
}

static _Noreturn void refuse_destination(Front *front, Scope scope, Name name) {
    const Symbol *symbol = find_symbol(front, scope, name.text);
    const char *what = "built in";
    if (find_local(scope, name.text))
        what = "a let or a loop's name";
    else if (symbol && symbol->kind == SYMBOL_VALUE)
        what = "a const, or belongs to an axis";
    else if (symbol)
        what = symbol->kind == SYMBOL_DEF ? "a def or an output" : "a proc";
    else if (!built_in_value(front, name))
        refuse_name(front, scope, name);
    fail_at(front->arena, name.location, "'%s' is %s; only a field or a scalar can be assigned",
            name.text, what);
}

void resolve_destination(Front *front, Scope scope, const Destination *destination,
                         VariableList *variables, ScopeList *scopes) {
    Name name = destination->name;
    const Symbol *symbol = find_symbol(front, scope, name.text);
    Symbol time = {.kind = SYMBOL_SCALAR, .subject = SCALAR_TIME};
    if (!symbol && !strcmp(name.text, "t"))
        symbol = &time;
    if (!symbol || find_local(scope, name.text) || symbol->kind == SYMBOL_VALUE ||
        symbol->kind == SYMBOL_DEF || symbol->kind == SYMBOL_PROC)
        refuse_destination(front, scope, name);
    Variable variable = {symbol->kind == SYMBOL_SCALAR, symbol->subject};
    if (symbol->kind == SYMBOL_FIELD) {
        const Field *field = &front->program->fields.items[symbol->subject];
        if (field->has_components) {
            resolve_components(front, scope, field, destination, variables, scopes);
            return;
        }
        variable.subject = field->first_array;
    }
    if (destination->component || destination->range)
        fail_at(front->arena, name.location,
                "'%s' has no components; to assign some of a field's points, use where, as in "
                "where ix == 0 { ... }",
                name.text);
    add_variable(front, variable, scope, variables, scopes);
}

VariableList resolve_arrays(Front *front, Scope scope, const Destination *destination,
                            const char *cause) {
    Name name = destination->name;
    const Symbol *symbol = find_symbol(front, scope, name.text);
    bool is_local = find_local(scope, name.text) != NULL;
    if (!symbol && !is_local)
        refuse_name(front, scope, name);
    if (is_local || (symbol->kind != SYMBOL_FIELD && symbol->kind != SYMBOL_COMPONENT))
        fail_at(front->arena, name.location, "'%s' is not a field, so %s", name.text, cause);
    VariableList named = {0};
    if (symbol->kind != SYMBOL_FIELD || destination->component || destination->range) {
        resolve_destination(front, scope, destination, &named, NULL);
    } else {
        const Field *field = &front->program->fields.items[symbol->subject];
        for (int i = 0; i < field->component_count; i++)
            LIST_APPEND(front->arena, named, component(front, field, i, name.location));
    }
    VariableList arrays = {0};
    for (int i = 0; i < named.count; i++) {
        if (front->program->arrays.items[named.items[i].subject]->domain != DOMAIN_GRID)
            fail_at(front->arena, name.location, "'%s' is a spectrum, so %s", name.text, cause);
        for (int part = 0; part < count_parts(front, named.items[i]); part++)
            LIST_APPEND(front->arena, arrays, variable_part(named.items[i], part));
    }
    return arrays;
}
