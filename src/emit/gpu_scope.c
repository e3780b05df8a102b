#include "emit/gpu_scope.h"

const char *scope_format(const Scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(scope->printer.arena, format, arguments);
    va_end(arguments);
    return text;
}

void print_line(Scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(scope->printer.arena, format, arguments);
    va_end(arguments);
    text_format(&scope->printer.head, "%*s%s\n", 4 + 4 * scope->printer.depth, "", text);
}

Scope *scope_open(Scope *parent, const Box *box, const char *head) {
    Arena *arena = parent->printer.arena;
    print_line(parent, "%s%s{", head, *head ? " " : "");
    Scope *scope = arena_copy(arena, parent, sizeof *parent);
    scope->parent = parent;
    scope->printer.outer = &parent->printer;
    scope->printer.depth++;
    scope->printer.names = (Map){.arena = arena};
    if (box)
        scope->printer.narrowing = ranges_create(parent->printer.graph, box);
    return scope;
}

void scope_close(Scope *scope) {
    scope->parent->printer.head = scope->printer.head;
    scope->parent->printer.name_count = scope->printer.name_count;
    print_line(scope->parent, "}");
}

const char *print_simplified(Scope *scope, Node *node) {
    return print_value(&scope->printer, specialise(scope->printer.narrowing, node));
}

const char *counter_type(double limit) {
    return limit <= INT32_MAX ? "u32" : "u64";
}

// Mapping a thread works out indices beyond the box, so most of the range is kept spare.
const char *index_type(const Scope *scope, int axis) {
    const Box *box = &scope->printer.kernel->box;
    return box->low[axis] > -INT32_MAX / 4 && box->high[axis] < INT32_MAX / 4 ? "i32" : "i64";
}

const char *print_digit(Scope *scope, const char *number, const int64_t *sizes, int count, int i) {
    int64_t above = 1;
    int64_t below = 1;
    for (int j = 0; j < count; j++) {
        above *= j < i ? sizes[j] : 1;
        below *= j > i ? sizes[j] : 1;
    }
    if (sizes[i] == 1)
        return "0";
    if (below > 1)
        number = scope_format(scope, "%s / %lld", number, (long long)below);
    return above > 1 ? scope_format(scope, "%s %% %lld", number, (long long)sizes[i]) : number;
}
