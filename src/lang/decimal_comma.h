// Commas that may have been meant as part of a number, as in 0,5 or 1,000.
#ifndef SJ_LANG_DECIMAL_COMMA_H
#define SJ_LANG_DECIMAL_COMMA_H

#include "lang/parser.h"

// An ending for a message, which is empty unless such a comma may be to blame.
const char *decimal_comma_hint_here(const Parser *parser);
const char *decimal_comma_hint(ExpressionList items);

// Warns of such a comma in a list whose other commas are spaced. If the list may have any length,
// no count of its items will show the mistake, so it warns however they are spaced.
void warn_of_decimal_comma(const Parser *parser, ExpressionList items, bool has_any_length);

#endif
