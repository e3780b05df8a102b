#include "lang/decimal_comma.h"

#include <ctype.h>
#include <string.h>

static const char HINT[] =
    "; a decimal point is written '.', not ',', and thousands are not set off";

static char byte_after(const Token *comma) {
    return comma->location.source->text[comma->location.offset + 1];
}

// Whether a whole number lies right before the comma, which is not the first token, and a digit
// right after.
static bool joins_digits(const Token *comma) {
    const Token *before = comma - 1;
    size_t digits = strspn(before->text, "0123456789");
    return token_is(comma, ",") && before->kind == TOKEN_NUMBER &&
           before->location.offset + digits == comma->location.offset &&
           isdigit((unsigned char)byte_after(comma));
}

const char *decimal_comma_hint_here(const Parser *parser) {
    enum { REACH = 3 }; // as from the last comma of `robin 0,5, 1` back to the first
    const Token *token = parser->token;
    for (int back = 0; back < REACH && token - back > parser->first; back++)
        if (joins_digits(token - back))
            return HINT;
    return "";
}

static const Token *first_joining_comma(ExpressionList items) {
    for (int i = 1; i < items.count; i++)
        if (joins_digits(items.items[i]->comma))
            return items.items[i]->comma;
    return NULL;
}

const char *decimal_comma_hint(ExpressionList items) {
    return first_joining_comma(items) ? HINT : "";
}

// Whether the list is spaced as 0,5, 1,5 is: every comma has a space after it, or joins two digits.
// No number has two decimal commas, so 0,1,0 only shows that its writer saves on spaces.
static bool is_spaced_like_decimals(ExpressionList items) {
    bool is_after_join = false;
    for (int i = 1; i < items.count; i++) {
        const Token *comma = items.items[i]->comma;
        bool joins = joins_digits(comma);
        if (joins ? is_after_join : !isspace((unsigned char)byte_after(comma)))
            return false;
        is_after_join = joins;
    }
    return true;
}

void warn_of_decimal_comma(const Parser *parser, ExpressionList items, bool has_any_length) {
    const Token *comma = first_joining_comma(items);
    if (comma && items.count > 2 && (has_any_length || is_spaced_like_decimals(items)))
        warn_at(parser->reporter, &comma->location,
                "%s,%s is read as two numbers; write a decimal point as '.', or put a space after "
                "this comma",
                comma[-1].text, comma[1].text);
}
