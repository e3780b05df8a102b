#include "lang/lexer.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"

enum { LONGEST_NAME = 255, NO_BREAK_SPACE = 0xa0, BYTE_ORDER_MARK = 0xfeff };

typedef struct {
    Arena *arena;
    const Source *source;
    const Reporter *reporter;
    const char *cursor;
    bool line_has_code, is_inline;
} Lexer;

static Location here(const Lexer *lexer) {
    return (Location){lexer->source, (size_t)(lexer->cursor - lexer->source->text)};
}

static _Noreturn void refuse(const Lexer *lexer, const char *message) {
    Location location = here(lexer);
    fail_at(lexer->arena, &location, "%s", message);
}

// Returns the bytes of the UTF-8 character at `text`, or 0 if it is not one.
static int decode(const char *text, uint32_t *character) {
    unsigned char first = (unsigned char)text[0];
    int bytes = utf8_character_length(text);
    *character = bytes == 1 ? first : first & (0x7fU >> bytes);
    for (int i = 1; i < bytes; i++)
        *character = *character << 6 | ((unsigned char)text[i] & 0x3f);
    return bytes;
}

// Returns the bytes of the letter at `text`, or 0: Latin, Greek, Cyrillic or East Asian.
static int letter_bytes(const char *text) {
    static const uint32_t RANGES[][2] = {
        {'A', 'Z'},     {'_', '_'},     {'a', 'z'},       {0xb5, 0xb5},     {0xc0, 0xd6},
        {0xd8, 0xf6},   {0xf8, 0x24f},  {0x388, 0x3f5},   {0x400, 0x481},   {0x1e00, 0x1fbc},
        {0x386, 0x386}, {0x48a, 0x52f}, {0x3041, 0x30ff}, {0x4e00, 0x9fff}, {0xac00, 0xd7a3}};
    uint32_t character;
    int bytes = decode(text, &character);
    for (int i = 0; i < COUNT_OF(RANGES); i++)
        if (character >= RANGES[i][0] && character <= RANGES[i][1])
            return bytes;
    return 0;
}

static bool is_digit(char byte) {
    return isdigit((unsigned char)byte);
}

static const char *skip_digits(const char *text) {
    return text + strspn(text, "0123456789");
}

// The end of the number that starts at `text`, or `text`.
static const char *number_end(const char *text) {
    if (!is_digit(text[0]) && !(text[0] == '.' && is_digit(text[1])))
        return text;
    const char *end = skip_digits(text);
    if (*end == '.')
        end = skip_digits(end + 1);
    if (*end != 'e' && *end != 'E')
        return end;
    const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent) : end;
}

static void skip_line_comment(Lexer *lexer) {
    const char *end = lexer->cursor + strcspn(lexer->cursor, "\r\n");
    if (*lexer->cursor == '#' && lexer->is_inline)
        refuse(lexer,
               "'#' would hide the rest of a spec that is written inside SJ_SPEC; use /* */");
    if (*lexer->cursor == '/' && lexer->line_has_code) {
        const char *first = lexer->cursor + 2 + strspn(lexer->cursor + 2, " \t");
        const char *after = number_end(first);
        Location location = here(lexer);
        if (after != first && after + strspn(after, " \t") == end)
            warn_at(lexer->reporter, &location,
                    "'//' starts a comment; for floor division write floor(a / b)");
    }
    lexer->cursor = end;
}

static void skip_past(Lexer *lexer, size_t opening, const char *closing, const char *complaint) {
    const char *end = strstr(lexer->cursor + opening, closing);
    if (!end)
        refuse(lexer, complaint);
    lexer->cursor = end + strlen(closing);
}

static void skip_space(Lexer *lexer) {
    for (;;) {
        const char *text = lexer->cursor;
        uint32_t character;
        int bytes = decode(text, &character);
        if (*text == '#' || (text[0] == '/' && text[1] == '/')) {
            skip_line_comment(lexer);
        } else if (text[0] == '/' && text[1] == '*') {
            skip_past(lexer, 2, "*/", "this comment has no closing */");
        } else if (*text == INLINE_PLACE_START) {
            skip_past(lexer, 1, "\002", "unexpected control character U+0001");
            lexer->is_inline = true;
        } else if (bytes && (isspace((unsigned char)*text) || character == NO_BREAK_SPACE ||
                             character == BYTE_ORDER_MARK)) {
            lexer->line_has_code &= *text != '\n' && *text != '\r';
            lexer->is_inline &= *text != '\n';
            lexer->cursor += bytes;
        } else {
            return;
        }
    }
}

static const char *take(Lexer *lexer, const char *end) {
    const char *text = arena_string(lexer->arena, lexer->cursor, (size_t)(end - lexer->cursor));
    lexer->cursor = end;
    return text;
}

static void read_name(Lexer *lexer, Token *token) {
    const char *end = lexer->cursor;
    while (is_digit(*end) || letter_bytes(end))
        end += is_digit(*end) ? 1 : letter_bytes(end);
    if (end - lexer->cursor > LONGEST_NAME)
        fail_at(lexer->arena, &token->location, "this name is longer than the limit of %d bytes",
                LONGEST_NAME);
    token->kind = TOKEN_NAME;
    token->text = take(lexer, end);
}

static void read_number(Lexer *lexer, Token *token) {
    token->kind = TOKEN_NUMBER;
    token->text = take(lexer, number_end(lexer->cursor));
    token->number = strtod(token->text, NULL);
    if (isinf(token->number))
        fail_at(lexer->arena, &token->location, "this number is too large for f64");
    if (*lexer->cursor == '.')
        refuse(lexer, "unexpected '.' after a number");
}

// A backslash escapes a quote or another backslash, and otherwise stands for itself.
static void read_string(Lexer *lexer, Token *token) {
    Text text = {.arena = lexer->arena};
    const char *cursor = lexer->cursor + 1;
    for (; *cursor != '"'; cursor++) {
        if (*cursor == '\0' || *cursor == '\n' || *cursor == '\r')
            refuse(lexer, "this text has no closing quote");
        cursor += cursor[0] == '\\' && (cursor[1] == '"' || cursor[1] == '\\');
        text_append_bytes(&text, cursor, 1);
    }
    token->kind = TOKEN_STRING;
    token->text = text_string(&text);
    lexer->cursor = cursor + 1;
}

static _Noreturn void refuse_character(const Lexer *lexer) {
    uint32_t character;
    int bytes = decode(lexer->cursor, &character);
    Location location = here(lexer);
    if (!bytes)
        refuse(lexer, "this is not UTF-8 text; save the file as UTF-8");
    if (character < ' ' || character == 0x7f)
        fail_at(lexer->arena, &location, "unexpected control character U+%04X", character);
    if (bytes == 1)
        fail_at(lexer->arena, &location, "unexpected character '%c'", *lexer->cursor);
    fail_at(lexer->arena, &location,
            "unexpected character '%.*s' (U+%04X); operators, quotes and spaces are plain "
            "ASCII, and a name has only letters, digits and _",
            bytes, lexer->cursor, character);
}

static void read_symbol(Lexer *lexer, Token *token) {
    static const char *const SYMBOLS[] = {"**", "&&", "||", "==", "!=", "<=", ">=", "+=", "-=",
                                          "*=", "/=", "->", "+",  "-",  "*",  "/",  "%",  "^",
                                          "!",  "<",  ">",  "=",  "?",  ":",  ",",  ";",  ".",
                                          "(",  ")",  "[",  "]",  "{",  "}"};
    for (int i = 0; i < COUNT_OF(SYMBOLS); i++) {
        size_t length = strlen(SYMBOLS[i]);
        if (strncmp(lexer->cursor, SYMBOLS[i], length) == 0) {
            token->kind = TOKEN_SYMBOL;
            token->text = SYMBOLS[i];
            lexer->cursor += length;
            return;
        }
    }
    refuse_character(lexer);
}

const Token *tokenize(Arena *arena, const Source *source, const Reporter *reporter) {
    Lexer lexer = {arena, source, reporter, .cursor = source->text};
    LIST(Token) tokens = {0};
    Location last_end = here(&lexer);
    for (skip_space(&lexer); *lexer.cursor; skip_space(&lexer)) {
        Token token = {.location = here(&lexer)};
        if (letter_bytes(lexer.cursor))
            read_name(&lexer, &token);
        else if (number_end(lexer.cursor) != lexer.cursor)
            read_number(&lexer, &token);
        else if (*lexer.cursor == '"')
            read_string(&lexer, &token);
        else
            read_symbol(&lexer, &token);
        lexer.line_has_code = true;
        last_end = here(&lexer);
        LIST_APPEND(arena, tokens, token);
    }
    LIST_APPEND(arena, tokens, (Token){TOKEN_END, "", 0, last_end});
    return tokens.items;
}
