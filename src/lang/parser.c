#include "lang/parser.h"

#include <string.h>

#include "base/numbers.h"
#include "lang/decimal_comma.h"

enum { NESTING_LIMIT = 200 };

Parser parser_start(Arena *arena, const Source *source, const Reporter *reporter) {
    const Token *tokens = tokenize(arena, source, reporter);
    return (Parser){arena, reporter, .first = tokens, .token = tokens};
}

bool token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_NAME || token->kind == TOKEN_SYMBOL) && !strcmp(token->text, text);
}

bool parser_sees(const Parser *parser, const char *text) {
    return token_is(parser->token, text);
}

bool parser_accept(Parser *parser, const char *text) {
    bool is_there = parser_sees(parser, text);
    parser->token += is_there;
    return is_there;
}

void parser_refuse(const Parser *parser, const char *expected) {
    const Token *token = parser->token;
    if (token->kind == TOKEN_END)
        fail_at(parser->arena, &token->location, "expected %s, but the text ends here", expected);
    const char *quote = token->kind == TOKEN_STRING ? "\"" : "'";
    fail_at(parser->arena, &token->location, "expected %s, but found %s%s%s%s", expected, quote,
            token->text, quote, decimal_comma_hint_here(parser));
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text))
        parser_refuse(parser, arena_format(parser->arena, "'%s'", text));
}

void parser_enter(Parser *parser) {
    if (++parser->nesting > NESTING_LIMIT)
        fail_at(parser->arena, &parser->token->location,
                "this is nested deeper than the limit of %d levels", NESTING_LIMIT);
}

void parser_leave(Parser *parser) {
    parser->nesting--;
}

Name parse_name(Parser *parser) {
    static const char *const RESERVED[] = {"let", "where",  "if",    "else",
                                           "for", "repeat", "until", "over"};
    const Token *token = parser->token;
    if (token->kind != TOKEN_NAME)
        parser_refuse(parser, "a name");
    for (int i = 0; i < COUNT_OF(RESERVED); i++)
        if (token_is(token, RESERVED[i]))
            fail_at(parser->arena, &token->location,
                    "expected a name, but found the reserved word '%s'", token->text);
    parser->token++;
    return (Name){token->text, &token->location};
}

// names = name {"," name}
NameList parse_names(Parser *parser) {
    NameList names = {0};
    do
        LIST_APPEND(parser->arena, names, parse_name(parser));
    while (parser_accept(parser, ","));
    return names;
}
