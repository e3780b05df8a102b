// Declaring names, finding them, and explaining those that are not found.
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "lang/front.h"

Symbol *declare_symbol(Front *front, SymbolKind kind, Name name) {
    const Symbol *earlier = map_get_string(&front->symbols_by_name, name.text);
    if (earlier)
        fail_at(front->arena, name.location, "'%s' is declared twice; the first is at %s:%d",
                name.text, earlier->name.location->source->name,
                location_line(earlier->name.location));
    Symbol *symbol = ARENA_NEW(front->arena, Symbol);
    *symbol = (Symbol){kind, name, .order = front->symbols.count};
    map_put_string(&front->symbols_by_name, name.text, symbol);
    LIST_APPEND(front->arena, front->symbols, symbol);
    return symbol;
}

const Local *find_local(Scope scope, const char *name) {
    const Local *local = scope.locals;
    while (local && strcmp(local->name, name) != 0)
        local = local->outer;
    return local;
}

Symbol *find_symbol(const Front *front, Scope scope, const char *name) {
    Symbol *symbol = map_get_string(&front->symbols_by_name, name);
    return symbol && symbol->order < scope.visible ? symbol : NULL;
}

Scope current_scope(const Front *front) {
    return (Scope){NULL, front->symbols.count};
}

Scope scope_with(Front *front, Scope scope, const char *name, Node *value) {
    Local local = {name, value, scope.locals};
    scope.locals = arena_copy(front->arena, &local, sizeof local);
    return scope;
}

void refuse_name(Front *front, Scope scope, Name name) {
    const Symbol *later = map_get_string(&front->symbols_by_name, name.text);
    if (later && later->order == scope.visible)
        fail_at(front->arena, name.location, "'%s' cannot use itself: there is no recursion",
                name.text);
    if (later)
        fail_at(front->arena, name.location,
                "'%s' is used before its declaration on line %d; move that up", name.text,
                location_line(later->name.location));
    Suggestion suggestion = {.typed = name.text};
    for (const Local *local = scope.locals; local; local = local->outer)
        suggestion_consider(&suggestion, local->name);
    for (int i = 0; i < scope.visible; i++)
        suggestion_consider(&suggestion, front->symbols.items[i]->name.text);
    for (int i = 0; built_in_name(i); i++)
        suggestion_consider(&suggestion, built_in_name(i));
    suggestion_consider(&suggestion, "istep");
    suggestion_consider(&suggestion, "iterations");
    suggestion_consider(&suggestion, "pi");
    fail_at(front->arena, name.location, "unknown name '%s'%s", name.text,
            suggestion_text(&suggestion));
}

int resolve_axis(Front *front, Scope scope, Name name) {
    Expression expression = {EXPRESSION_NAME, name.location, .name = name.text};
    const Symbol *symbol =
        find_local(scope, name.text) ? NULL : find_symbol(front, scope, name.text);
    bool can_be_axis = !symbol || symbol->kind == SYMBOL_VALUE || symbol->kind == SYMBOL_DEF;
    Node *value = can_be_axis ? evaluate(front, scope, &expression) : NULL;
    if (!value || value->op != OP_COORDINATE)
        fail_at(front->arena, name.location, "'%s' is not an axis", name.text);
    return value->subject;
}

AxisSet resolve_axes(Front *front, Scope scope, NameList names) {
    AxisSet axes = 0;
    for (int i = 0; i < names.count; i++) {
        int axis = resolve_axis(front, scope, names.items[i]);
        if (has_axis(axes, axis))
            fail_at(front->arena, names.items[i].location, "the axis %s is named twice",
                    front->program->axes[axis].name);
        axes |= axis_bit(axis);
    }
    return axes;
}

const char *axis_names(Front *front, AxisSet axes) {
    Text text = {.arena = front->arena};
    FOR_EACH_AXIS (axis, axes)
        text_format(&text, "%s%s", text.length ? ", " : "", front->program->axes[axis].name);
    return axes ? text_string(&text) : "no axis";
}

static void check_name(Front *front, Scope scope, Name name) {
    if (!find_local(scope, name.text) && !find_symbol(front, scope, name.text) &&
        !built_in_value(front, name) && !is_built_in_function(name.text))
        refuse_name(front, scope, name);
}

void check_names(Front *front, Scope scope, const Expression *expression) {
    if (!expression)
        return;
    front_enter(front, expression->location);
    if (expression->name)
        check_name(front, scope, (Name){expression->name, expression->location});
    for (int i = 0; i < expression->over.count; i++)
        check_name(front, scope, expression->over.items[i]);
    check_names(front, scope, expression->base);
    if (expression->range) {
        check_names(front, scope, expression->range->first);
        check_names(front, scope, expression->range->limit);
        scope = scope_with(front, scope, expression->range->name.text, NULL);
    }
    check_names(front, scope, expression->condition);
    for (int i = 0; i < expression->items.count; i++)
        check_names(front, scope, expression->items.items[i]);
    front_leave(front);
}
