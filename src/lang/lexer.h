// Splits a spec into tokens.
#ifndef SJ_LANG_LEXER_H
#define SJ_LANG_LEXER_H

#include "base/source.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; // a string's is without its quotes
    double number;
    Location location;
} Token;

// The last token is TOKEN_END. The thread's locale must be "C".
const Token *tokenize(Arena *arena, const Source *source, const Reporter *reporter);

#endif
