// Enters a spec's declarations, in order. Bodies and rules are translated after all of them.
#include "lang/front.h"

// The body is checked for unknown names now, since a def that is never used is never expanded.
static void declare_def(Front *front, const Declaration *declaration) {
    Scope scope = current_scope(front);
    declare_symbol(front, SYMBOL_DEF, declaration->name)->declaration = declaration;
    for (int i = 0; i < declaration->parameters.count; i++) {
        Name parameter = declaration->parameters.items[i];
        if (find_local(scope, parameter.text))
            fail_at(front->arena, parameter.location, "the argument '%s' is declared twice",
                    parameter.text);
        scope = scope_with(front, scope, parameter.text, NULL);
    }
    if (declaration->kind == DECLARE_DEF)
        check_names(front, scope, declaration->value);
}

// `init` and `step` are keywords only in their place, so another name may take theirs.
static void declare_proc(Front *front, const Declaration *declaration) {
    Name name = declaration->name;
    if (declaration->routine == ROUTINE_PROC ||
        !find_symbol(front, current_scope(front), name.text))
        declare_symbol(front, SYMBOL_PROC, name)->declaration = declaration;
}

void declare(Front *front, const Declaration *declaration) {
    front->graph->location = declaration->name.location;
    switch (declaration->kind) {
    case DECLARE_CONST:
        declare_const(front, declaration);
        break;
    case DECLARE_SCALAR:
        declare_scalar(front, declaration);
        break;
    case DECLARE_AXIS:
        declare_axis(front, declaration);
        break;
    case DECLARE_FIELD:
        declare_field(front, declaration);
        break;
    case DECLARE_BOUNDARY:
        declare_boundary(front, current_scope(front), declaration);
        break;
    case DECLARE_DEF:
    case DECLARE_OUTPUT:
        declare_def(front, declaration);
        break;
    case DECLARE_PROC:
        declare_proc(front, declaration);
        break;
    default:
        break;
    }
}
