// The parser's state and its steps, shared by the files that hold the grammar.
#ifndef SJ_LANG_PARSER_H
#define SJ_LANG_PARSER_H

#include "lang/lexer.h"
#include "lang/syntax.h"

typedef struct {
    Arena *arena;
    const Reporter *reporter;
    const Token *first;
    const Token *token; // the next one
    int nesting;
} Parser;

Parser parser_start(Arena *arena, const Source *source, const Reporter *reporter);

// Whether a token is this word or symbol.
bool token_is(const Token *token, const char *text);
bool parser_sees(const Parser *parser, const char *text);
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
_Noreturn void parser_refuse(const Parser *parser, const char *expected);

// Each `enter` is matched by a `leave`. Too many at once are refused.
void parser_enter(Parser *parser);
void parser_leave(Parser *parser);

Name parse_name(Parser *parser);
NameList parse_names(Parser *parser);
Expression *parse_expression(Parser *parser);
ExpressionList parse_expressions(Parser *parser);
const Range *parse_range(Parser *parser);
Destination parse_destination(Parser *parser);
ActionList parse_block(Parser *parser);

// Includes are left as they are.
Spec parse_spec(Arena *arena, const Source *source, const Reporter *reporter);
Expression *parse_whole_expression(Arena *arena, const Source *source);

#endif
