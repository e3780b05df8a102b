#include "emit/printer.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "ir/fold.h"

Printer printer_create(Program *program, const Kernel *kernel, bool *used_tables,
                       LoadPrinter *load) {
    Arena *arena = program->graph.arena;
    Printer printer = {program, &program->graph, arena, kernel, .lanes = 1};
    printer.head = printer.tail = (Text){.arena = arena};
    printer.names = printer.row_pointers = (Map){.arena = arena};
    printer.used_tables = used_tables;
    printer.load = load;
    return printer;
}

const char *type_name(Type type) {
    static const char *const NAMES[] = {"f64", "truth", "i64", "f32", "f64"};
    return NAMES[type];
}

static bool is_narrow_index(const Printer *printer, const Node *node) {
    if (!printer->narrowing || node->type != TYPE_INDEX)
        return false;
    Interval interval = interval_of(printer->narrowing, node);
    return interval.low >= -INT32_MAX && interval.high <= INT32_MAX;
}

// Whether the node and all its indices are narrow.
static bool has_narrow_operands(const Printer *printer, const Node *node) {
    for (int i = 0; i < node->count; i++)
        if (node->operands[i]->type == TYPE_INDEX && !is_narrow_index(printer, node->operands[i]))
            return false;
    return is_narrow_index(printer, node);
}

// The fewest digits that give the same number back.
static const char *real_literal(Arena *arena, Type type, double number) {
    char digits[40];
    for (int precision = type == TYPE_F32 ? 6 : 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if ((type == TYPE_F32 ? strtof(digits, NULL) : strtod(digits, NULL)) == number)
            break;
    }
    return arena_format(arena, signbit(number) ? "(%s%s%s)" : "%s%s%s", digits,
                        strpbrk(digits, ".e") ? "" : ".0", type == TYPE_F32 ? "f" : "");
}

const char *literal(Arena *arena, Type type, Value value) {
    long long integer = value.integer;
    if (type_is_integer(type) && (integer < -INT32_MAX || integer > INT32_MAX))
        return arena_format(arena, "(i64)%#llxULL", (unsigned long long)integer);
    if (type_is_integer(type))
        return arena_format(arena, integer < 0 ? "(%lld)" : "%lld", integer);
    if (isfinite(value.real))
        return real_literal(arena, type, value.real);
    const char *name = isnan(value.real) ? "NOT_A_NUMBER"
                       : value.real < 0  ? "-INFINITE"
                                         : "INFINITE";
    return arena_format(arena, "(%s)%s", type_name(type), name);
}

const char *identity_literal(const Printer *printer, Type type, Reduction reduction) {
    return literal(printer->arena, type, (Value){.real = reduction_identity(reduction)});
}

const char *reduction_name(Reduction reduction) {
    return reduction == REDUCE_MIN ? "min" : reduction == REDUCE_MAX ? "max" : "add";
}

// Letters, digits and underscores only, whatever the user wrote.
static const char *identifier(Arena *arena, char prefix, int number, const char *name) {
    char *text = arena_format(arena, "%c%d_%.24s", prefix, number, name);
    for (char *letter = text; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    return text;
}

const char *index_name(const Printer *printer, int axis) {
    return identifier(printer->arena, 'i', axis, printer->program->axes[axis].name);
}

const char *array_name(const Printer *printer, int array) {
    return identifier(printer->arena, 'a', array, printer->kernel->arrays.items[array].name);
}

const char *declare_value(Printer *printer, bool in_body, const char *type,
                          const char *expression) {
    const char *name = arena_format(printer->arena, "t%d", printer->name_count++);
    text_format(in_body ? &printer->body->text : &printer->head, "%*sconst %s %s = %s;\n",
                in_body ? 8 : 4 + 4 * printer->depth, "", type, name, expression);
    return name;
}

const char *declare_like(Printer *printer, const Node *node, const char *expression) {
    const char *type = is_narrow_index(printer, node) ? "i32" : type_name(node->type);
    if (is_vector(printer, node))
        type = arena_format(printer->arena, "v%s", type);
    return declare_value(printer, changes_along_row(printer, node), type, expression);
}

const char *print_for_lanes(Printer *printer, const Node *node) {
    const char *value = print_value(printer, node);
    if (printer->lanes == 1 || is_vector(printer, node))
        return value;
    const char *splat = map_get(&printer->names, node, TAG_SPLAT);
    if (splat)
        return splat;
    const char *type = type_name(node->type);
    splat = declare_value(printer, false, arena_format(printer->arena, "v%s", type),
                          node->type == TYPE_BOOL
                              ? arena_format(printer->arena, "SPLAT_TRUTH(%s)", value)
                              : arena_format(printer->arena, "SPLAT(%s, %s)", type, value));
    map_put(&printer->names, node, TAG_SPLAT, splat);
    return splat;
}

typedef struct {
    int64_t index;
    Map known;
} Lane;

static const Value *value_in_lane(Printer *printer, Lane *lane, const Node *node) {
    const Value *known = node_is_constant(node) ? &node->value : map_get(&lane->known, node, 0);
    if (known)
        return known;
    Value operands[3] = {{.integer = lane->index}};
    if (node->op != OP_INDEX && node->op <= OP_STORED)
        return NULL;
    for (int i = 0; i < node->count; i++) {
        const Value *operand = value_in_lane(printer, lane, node->operands[i]);
        if (!operand)
            return NULL;
        operands[i] = *operand;
    }
    if (node->op != OP_INDEX)
        operands[0] = operator_apply(node->op, node->type, node->operands[0]->type, operands);
    known = arena_copy(printer->arena, operands, sizeof(Value));
    map_put(&lane->known, node, 0, known);
    return known;
}

// Every vector starts at a multiple of the lanes.
static bool repeats_in_each_vector(const Printer *printer, const Node *node, Value *values) {
    int axis;
    int64_t offset;
    if (node->op != OP_MODULO || node->type != TYPE_INDEX ||
        !node_is_offset_index(node->operands[0], &axis, &offset) ||
        printer->lanes % node->operands[1]->value.integer != 0)
        return false;
    for (int i = 0; i < printer->lanes; i++)
        values[i].integer = modulo(i + offset, node->operands[1]->value.integer);
    return true;
}

bool lane_values(Printer *printer, const Node *node, Value *values) {
    const Body *body = printer->body;
    const Box *box = &printer->kernel->box;
    if (body->kind != BODY_EDGE || node->axes != printer->row || (node->flags & NODE_READS))
        return false;
    for (int i = 0; i < printer->lanes; i++) {
        Lane lane = {
            clamp(body->start + i, box->low[printer->row_axis], box->high[printer->row_axis] - 1),
            {.arena = printer->arena}};
        const Value *value = value_in_lane(printer, &lane, node);
        if (!value)
            return false;
        values[i] = *value;
    }
    return true;
}

static const char *vector_literal(Printer *printer, Type type, const Value *values) {
    Text text = {.arena = printer->arena};
    text_format(&text, "(v%s){", type_name(type));
    for (int i = 0; i < printer->lanes; i++) {
        Value value = type == TYPE_BOOL ? (Value){.integer = -values[i].integer} : values[i];
        text_format(&text, "%s%s", i ? ", " : "", literal(printer->arena, type, value));
    }
    text_append(&text, "}");
    return text_string(&text);
}

static const char *index_vector(Printer *printer) {
    const Box *box = &printer->kernel->box;
    int axis = printer->row_axis;
    const char *lanes =
        arena_format(printer->arena, "LANE_NUMBERS(i64) + %s", index_name(printer, axis));
    if (printer->body->kind == BODY_MIDDLE)
        return lanes;
    return arena_format(printer->arena,
                        "vmin_i64(vmax_i64(%s, SPLAT(i64, %lld)), SPLAT(i64, %lld))", lanes,
                        (long long)box->low[axis], (long long)box->high[axis] - 1);
}

// Many processors cannot convert vectors of 64-bit integers, so an index is converted as a scalar.
static const char *converted_index(Printer *printer, const Node *node) {
    int axis;
    int64_t offset;
    if (printer->body->kind != BODY_MIDDLE ||
        !node_is_offset_index(node->operands[0], &axis, &offset))
        return NULL;
    Interval interval = interval_of(printer->body->ranges, node->operands[0]);
    if (fmax(-interval.low, interval.high) > (node->type == TYPE_F32 ? 0x1p24 : 0x1p53))
        return NULL;
    const char *type = type_name(node->type);
    return arena_format(printer->arena, "LANE_NUMBERS(%s) + (%s)(%s + %lld)", type, type,
                        index_name(printer, axis), (long long)offset);
}

static const char *conversion(Printer *printer, const Node *node) {
    Arena *arena = printer->arena;
    bool vector = is_vector(printer, node);
    Type from = node->operands[0]->type;
    const char *to = type_name(node->type);
    const char *index =
        vector && !type_is_integer(node->type) ? converted_index(printer, node) : NULL;
    if (index)
        return index;
    const char *value = print_value(printer, node->operands[0]);
    if (node->type == TYPE_BOOL)
        return arena_format(arena, vector ? "CONVERT(truth, %s != 0)" : "%s != 0", value);
    if (node->type == TYPE_INDEX && from != TYPE_BOOL)
        return arena_format(arena, "%sindex_%s(%s)", vector ? "v" : "", type_name(from), value);
    if (vector && from == TYPE_BOOL)
        return arena_format(arena, "vselect_%s(%s, SPLAT(%s, 1), SPLAT(%s, 0))", to, value, to, to);
    return arena_format(arena, vector ? "CONVERT(%s, %s)" : "(%s)%s", to, value);
}

const char *print_for_storage(Printer *printer, const Node *node, Storage storage) {
    if (node->op == OP_STORED && node->subject == (int)storage)
        node = node->operands[0];
    const char *value = print_for_lanes(printer, node);
    if (!strcmp(storage_name(storage), type_name(node->type)))
        return value;
    const char *prefix = printer->lanes > 1 ? "v" : "";
    return declare_value(printer, printer->row != 0,
                         arena_format(printer->arena, "%s%s", prefix, storage_name(storage)),
                         arena_format(printer->arena, "%sto_%s_%s(%s)", prefix,
                                      storage_name(storage), type_name(node->type), value));
}

const char *widened(Printer *printer, const Node *node, Storage storage, const char *stored) {
    const char *type = type_name(node->type);
    if (!is_vector(printer, node) || !strcmp(type, storage_name(storage)))
        return stored;
    if (storage == STORAGE_U8)
        stored = arena_format(printer->arena, "widen_bytes(%s)", stored);
    return arena_format(printer->arena, "CONVERT(%s, %s)", type, stored);
}

static const char *infix_symbol(Op op) {
    static const char *const SYMBOLS[OP_COUNT] = {
        [OP_ADD] = "+",         [OP_SUBTRACT] = "-", [OP_MULTIPLY] = "*",   [OP_DIVIDE] = "/",
        [OP_LESS] = "<",        [OP_EQUAL] = "==",   [OP_NOT_EQUAL] = "!=", [OP_AND] = "&",
        [OP_LESS_EQUAL] = "<=", [OP_OR] = "|"};
    return SYMBOLS[op];
}

static const char *call(Printer *printer, const char *function, const char *const *operands,
                        int count, const char *suffix) {
    Text text = {.arena = printer->arena};
    text_format(&text, "%s(", function);
    for (int i = 0; i < count; i++)
        text_format(&text, "%s%s%s", i ? ", " : "", operands[i], suffix);
    text_append(&text, ")");
    return text_string(&text);
}

static const char *scalar_function(Printer *printer, const Node *node) {
    const Operator *entry = &OPERATORS[node->op];
    if (node->op == OP_TABLE) {
        printer->used_tables[2 * node->subject + (node->type == TYPE_F32)] = true;
        return arena_format(printer->arena, "table%d_%s", node->subject, type_name(node->type));
    }
    if (entry->library_name && node->op != OP_MODULO)
        return arena_format(printer->arena, "%s%s", entry->library_name,
                            node->type == TYPE_F32 ? "f" : "");
    return arena_format(printer->arena, "%s_%s", entry->name,
                        has_narrow_operands(printer, node) ? "i32" : type_name(node->type));
}

static const char *function_call(Printer *printer, const Node *node, const char *const *operands) {
    Arena *arena = printer->arena;
    const Operator *entry = &OPERATORS[node->op];
    const char *type = type_name(node->type);
    if (!is_vector(printer, node))
        return call(printer, scalar_function(printer, node), operands, node->count, "");
    bool has_instruction =
        node->op == OP_FMA || node->op == OP_SQRT || node->op == OP_FLOOR || node->op == OP_CEIL;
    if (has_instruction && node->type == printer->program->real)
        return call(printer, arena_format(arena, "%s_of_reals", entry->name), operands, node->count,
                    "");
    if (node->op == OP_ABS || (!entry->library_name && node->op != OP_TABLE))
        return call(printer, arena_format(arena, "v%s_%s", entry->name, type), operands,
                    node->count, "");
    return arena_format(
        arena, "EACH_LANE(%s, %s)", type,
        call(printer, scalar_function(printer, node), operands, node->count, "[lane]"));
}

// Compares lane numbers with a scalar, since vectors of indices may be wider than a register.
static const char *compared_index(Printer *printer, const Node *node) {
    if (!op_is_comparison(node->op) || printer->body->kind != BODY_MIDDLE)
        return NULL;
    bool is_index_second = changes_along_row(printer, node->operands[1]);
    const Node *bound = node->operands[!is_index_second];
    int axis;
    int64_t offset;
    if (changes_along_row(printer, bound) ||
        !node_is_offset_index(node->operands[is_index_second], &axis, &offset))
        return NULL;
    const char *sides[2];
    sides[is_index_second] = "LANE_NUMBERS(truth)";
    sides[!is_index_second] =
        arena_format(printer->arena, "nearest_lane(%s - (%s + %lld))", print_value(printer, bound),
                     index_name(printer, axis), (long long)offset);
    return arena_format(printer->arena, "CONVERT(truth, %s %s %s)", sides[0],
                        infix_symbol(node->op), sides[1]);
}

static const char *operation(Printer *printer, const Node *node) {
    Arena *arena = printer->arena;
    bool vector = is_vector(printer, node);
    const char *comparison = vector ? compared_index(printer, node) : NULL;
    if (comparison)
        return comparison;
    const char *operands[3] = {"", "", ""};
    for (int i = 0; i < node->count; i++)
        operands[i] = vector ? print_for_lanes(printer, node->operands[i])
                             : print_value(printer, node->operands[i]);
    bool widens = infix_symbol(node->op) && node->type == TYPE_INDEX &&
                  !is_narrow_index(printer, node) && is_narrow_index(printer, node->operands[0]);
    if (widens)
        operands[0] = arena_format(arena, "(i64)%s", operands[0]);
    if (infix_symbol(node->op))
        return arena_format(
            arena, vector && op_is_comparison(node->op) ? "CONVERT(truth, %s %s %s)" : "%s %s %s",
            operands[0], infix_symbol(node->op), operands[1]);
    if (node->op == OP_NEGATE)
        return arena_format(arena, "-%s", operands[0]);
    if (node->op == OP_NOT)
        return arena_format(arena, vector ? "~%s" : "!%s", operands[0]);
    if (node->op == OP_SELECT && !vector && (node->type != TYPE_INDEX || printer->narrowing))
        return arena_format(arena, "%s ? %s : %s", operands[0], operands[1], operands[2]);
    if (node->op != OP_STORED)
        return function_call(printer, node, operands);
    Storage storage = (Storage)node->subject;
    return widened(printer, node, storage,
                   arena_format(arena, "%sto_%s_%s(%s)", vector ? "v" : "", storage_name(storage),
                                type_name(node->type), operands[0]));
}

static const char *print_new_value(Printer *printer, const Node *node) {
    Value values[MOST_LANES];
    if (is_vector(printer, node) &&
        (lane_values(printer, node, values) || repeats_in_each_vector(printer, node, values)))
        return declare_like(printer, node, vector_literal(printer, node->type, values));
    switch (node->op) {
    case OP_CONSTANT:
        return literal(printer->arena, node->type, node->value);
    case OP_INDEX:
        return is_vector(printer, node) ? declare_like(printer, node, index_vector(printer))
                                        : index_name(printer, node->subject);
    case OP_PARAMETER:
        return declare_like(printer, node,
                            arena_format(printer->arena, "parameters[%d].as_%s", node->subject,
                                         type_name(node->type)));
    case OP_LOAD:
        return printer->load(printer, node);
    case OP_CONVERT:
        return declare_like(printer, node, conversion(printer, node));
    default:
        return declare_like(printer, node, operation(printer, node));
    }
}

const char *known_name(const Printer *printer, const Node *node, int64_t tag) {
    const char *name = NULL;
    for (; printer && !name; printer = printer->outer)
        name = map_get(&printer->names, node, tag);
    return name;
}

const char *print_value(Printer *printer, const Node *node) {
    bool is_in_body = changes_along_row(printer, node);
    Map *names = is_in_body ? &printer->body->names : &printer->names;
    const char *name = is_in_body ? map_get(names, node, 0) : known_name(printer, node, 0);
    if (!name) {
        name = print_new_value(printer, node);
        map_put(names, node, 0, name);
    }
    return name;
}
