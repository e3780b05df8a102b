// The grammar of expressions and ranges.
#include <string.h>

#include "base/numbers.h"
#include "lang/decimal_comma.h"
#include "lang/parser.h"

typedef enum { LEVEL_OR, LEVEL_AND, LEVEL_EQUALITY, LEVEL_ORDER, LEVEL_SUM, LEVEL_PRODUCT } Level;

typedef struct {
    const char *symbol;
    Level level;
    Op op;
    bool swaps;
} Infix;

static const Infix INFIXES[] = {
    {"||", LEVEL_OR, OP_OR, false},           {"&&", LEVEL_AND, OP_AND, false},
    {"==", LEVEL_EQUALITY, OP_EQUAL, false},  {"!=", LEVEL_EQUALITY, OP_NOT_EQUAL, false},
    {"<", LEVEL_ORDER, OP_LESS, false},       {"<=", LEVEL_ORDER, OP_LESS_EQUAL, false},
    {">", LEVEL_ORDER, OP_LESS, true},        {">=", LEVEL_ORDER, OP_LESS_EQUAL, true},
    {"+", LEVEL_SUM, OP_ADD, false},          {"-", LEVEL_SUM, OP_SUBTRACT, false},
    {"*", LEVEL_PRODUCT, OP_MULTIPLY, false}, {"/", LEVEL_PRODUCT, OP_DIVIDE, false},
    {"%", LEVEL_PRODUCT, OP_MODULO, false},
};

static Expression *new_expression(Parser *parser, ExpressionKind kind, const Token *token) {
    Expression *expression = ARENA_NEW(parser->arena, Expression);
    expression->kind = kind;
    expression->location = &token->location;
    return expression;
}

static Expression *new_operation(Parser *parser, Op op, const Token *token,
                                 Expression *const *operands, int count) {
    Expression *expression = new_expression(parser, EXPRESSION_OPERATION, token);
    expression->op = op;
    for (int i = 0; i < count; i++)
        LIST_APPEND(parser->arena, expression->items, operands[i]);
    return expression;
}

// expressions = expression {"," expression}
static ExpressionList parse_list(Parser *parser, bool has_any_length) {
    ExpressionList list = {0};
    LIST_APPEND(parser->arena, list, parse_expression(parser));
    while (parser_sees(parser, ",")) {
        const Token *comma = parser->token++;
        Expression *item = parse_expression(parser);
        item->comma = comma;
        LIST_APPEND(parser->arena, list, item);
    }
    if (parser_sees(parser, ";") && parser->token[1].kind == TOKEN_NUMBER)
        fail_at(parser->arena, &parser->token->location, "items are separated by ',', not ';'%s",
                decimal_comma_hint(list));
    warn_of_decimal_comma(parser, list, has_any_length);
    return list;
}

ExpressionList parse_expressions(Parser *parser) {
    return parse_list(parser, false);
}

// arguments = "(" [expressions] ["for" range] ["where" expression] ["over" names] ")"
static void parse_arguments(Parser *parser, Expression *call) {
    call->kind = EXPRESSION_CALL;
    bool has_any_length = !strcmp(call->name, "min") || !strcmp(call->name, "max");
    if (!parser_sees(parser, ")"))
        call->items = parse_list(parser, has_any_length);
    if (parser_accept(parser, "for"))
        call->range = parse_range(parser);
    if (parser_accept(parser, "where"))
        call->condition = parse_expression(parser);
    if (parser_accept(parser, "over"))
        call->over = parse_names(parser);
    parser_expect(parser, ")");
}

// primary = number | name [arguments] | "(" expression ")" | "[" expressions "]"
static Expression *parse_primary(Parser *parser) {
    const Token *token = parser->token;
    Expression *expression = new_expression(parser, EXPRESSION_NUMBER, token);
    if (token->kind == TOKEN_NUMBER) {
        expression->number = parser->token++->number;
    } else if (token->kind == TOKEN_NAME) {
        expression->kind = EXPRESSION_NAME;
        expression->name = parse_name(parser).text;
        if (parser_accept(parser, "("))
            parse_arguments(parser, expression);
    } else if (parser_accept(parser, "(")) {
        expression = parse_expression(parser);
        parser_expect(parser, ")");
    } else if (parser_accept(parser, "[")) {
        expression->kind = EXPRESSION_LIST;
        expression->items = parse_expressions(parser);
        parser_expect(parser, "]");
    } else {
        parser_refuse(parser, "an expression");
    }
    return expression;
}

// postfix = primary {"[" expressions "]"}
static Expression *parse_postfix(Parser *parser) {
    const Token *start = parser->token;
    Expression *expression = parse_primary(parser);
    while (parser_accept(parser, "[")) {
        Expression *brackets = new_expression(parser, EXPRESSION_BRACKETS, start);
        brackets->base = expression;
        brackets->items = parse_expressions(parser);
        parser_expect(parser, "]");
        expression = brackets;
    }
    return expression;
}

// unary = ("-" | "+" | "!") unary | postfix [("^" | "**") unary]
static Expression *parse_unary(Parser *parser) {
    const Token *token = parser->token;
    Expression *expression;
    parser_enter(parser);
    if (parser_accept(parser, "+")) {
        expression = parse_unary(parser);
    } else if (parser_accept(parser, "-") || parser_accept(parser, "!")) {
        Expression *operand = parse_unary(parser);
        expression =
            new_operation(parser, token_is(token, "-") ? OP_NEGATE : OP_NOT, token, &operand, 1);
    } else {
        expression = parse_postfix(parser);
        token = parser->token;
        if (parser_accept(parser, "^") || parser_accept(parser, "**"))
            expression = new_operation(parser, OP_POW, token,
                                       (Expression *[]){expression, parse_unary(parser)}, 2);
    }
    parser_leave(parser);
    return expression;
}

static const Infix *next_infix(const Parser *parser) {
    for (int i = 0; i < COUNT_OF(INFIXES); i++)
        if (parser_sees(parser, INFIXES[i].symbol))
            return &INFIXES[i];
    return NULL;
}

// Operators of level `loosest` and tighter, each level from left to right.
static Expression *parse_infix(Parser *parser, int loosest) {
    Expression *left = parse_unary(parser);
    const Infix *previous = NULL;
    for (const Infix *infix = next_infix(parser); infix && (int)infix->level >= loosest;
         infix = next_infix(parser)) {
        const Token *token = parser->token++;
        if (previous && previous->level == infix->level && op_is_comparison(infix->op))
            fail_at(parser->arena, &token->location,
                    "comparisons do not chain; write a %s b && b %s c", previous->symbol,
                    infix->symbol);
        Expression *operands[2];
        operands[infix->swaps] = left;
        operands[!infix->swaps] = parse_infix(parser, (int)infix->level + 1);
        left = new_operation(parser, infix->op, token, operands, 2);
        previous = infix;
    }
    return left;
}

// expression = infix ["?" expression ":" expression]
Expression *parse_expression(Parser *parser) {
    Expression *operands[3] = {parse_infix(parser, LEVEL_OR)};
    const Token *token = parser->token;
    if (!parser_accept(parser, "?"))
        return operands[0];
    parser_enter(parser);
    operands[1] = parse_expression(parser);
    parser_expect(parser, ":");
    operands[2] = parse_expression(parser);
    parser_leave(parser);
    return new_operation(parser, OP_SELECT, token, operands, 3);
}

// range = name "<" sum | sum "<=" name ("<" | "<=") sum
const Range *parse_range(Parser *parser) {
    static const char FORMS[] = "a range: q < N, A <= q < B or A <= q <= B";
    Range *range = ARENA_NEW(parser->arena, Range);
    if (parser->token->kind != TOKEN_NAME || !token_is(parser->token + 1, "<")) {
        range->first = parse_infix(parser, LEVEL_SUM);
        if (!parser_accept(parser, "<=") || parser->token->kind != TOKEN_NAME)
            parser_refuse(parser, FORMS);
    }
    range->name = parse_name(parser);
    range->includes_limit = parser_accept(parser, "<=");
    if (!range->includes_limit && !parser_accept(parser, "<"))
        parser_refuse(parser, FORMS);
    range->limit = parse_infix(parser, LEVEL_SUM);
    return range;
}

// destination = name ["[" (range | expression) "]"]
Destination parse_destination(Parser *parser) {
    Destination destination = {.name = parse_name(parser)};
    if (!parser_accept(parser, "["))
        return destination;
    const Token *start = parser->token;
    parse_infix(parser, LEVEL_SUM);
    bool is_range = parser_sees(parser, "<") || parser_sees(parser, "<=");
    parser->token = start;
    if (is_range)
        destination.range = parse_range(parser);
    else
        destination.component = parse_expression(parser);
    if (parser_sees(parser, ",") || (parser_sees(parser, "]") && token_is(parser->token + 1, "[")))
        fail_at(parser->arena, destination.name.location,
                "only a component can be picked here, not points; to assign some points, use "
                "where, as in where ix == 0 { ... }");
    parser_expect(parser, "]");
    return destination;
}

Expression *parse_whole_expression(Arena *arena, const Source *source) {
    Parser parser = parser_start(arena, source, NULL);
    Expression *expression = parse_expression(&parser);
    if (parser.token->kind != TOKEN_END)
        parser_refuse(&parser, "the end of the value");
    return expression;
}
