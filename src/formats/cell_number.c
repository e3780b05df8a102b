#include "formats/cell_number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static const char DIGITS[] = "0123456789";
static const char GROUPING_BYTES[] = ".,' \u00a0\u202f\u2019";
static const char MINUS_SIGN[] = "\u2212";

// The text is a copy of the cell, which is respelled for strtod as it is read.
typedef struct {
    char *next;
    CellNumber *number;
} NumberParser;

static bool take_any(NumberParser *parser, const char *choices) {
    bool is_taken = *parser->next && strchr(choices, *parser->next);
    parser->next += is_taken;
    return is_taken;
}

static int take_digits(NumberParser *parser) {
    int count = 0;
    for (; isdigit((unsigned char)*parser->next); parser->next++)
        count++;
    return count;
}

// sign: ["+"] ["-" | "−"], since some versions of NumPy write 1+-2j
static double parse_sign(NumberParser *parser) {
    take_any(parser, "+");
    if (strncmp(parser->next, MINUS_SIGN, strlen(MINUS_SIGN)) != 0)
        return take_any(parser, "-") ? -1 : 1;
    parser->next += strlen(MINUS_SIGN);
    return -1;
}

// word: "infinity" | "inf" | "nan", in either case
static bool parse_word(NumberParser *parser, double *value) {
    static const char *const WORDS[] = {"infinity", "inf", "nan"};
    for (int i = 0; i < COUNT_OF(WORDS); i++) {
        if (strncasecmp(parser->next, WORDS[i], strlen(WORDS[i])) == 0) {
            *value = strtod(WORDS[i], NULL);
            parser->next += strlen(WORDS[i]);
            return true;
        }
    }
    return false;
}

// exponent: [("e" | "E" | "d" | "D") ["+" | "-"] digits]
static bool parse_exponent(NumberParser *parser, int *exponent) {
    enum { BEYOND_ANY_RANGE = 9999 };
    *exponent = 0;
    if (!take_any(parser, "eEdD"))
        return true;
    parser->next[-1] = 'e';
    *exponent = (int)clamp(strtol(parser->next, NULL, 10), -BEYOND_ANY_RANGE, BEYOND_ANY_RANGE);
    take_any(parser, "+-");
    return take_digits(parser) > 0;
}

// decimal: [digits] [("." | ",") [digits]] exponent, with a digit somewhere
static bool parse_decimal(NumberParser *parser, double *value) {
    CellNumber *number = parser->number;
    const char *start = parser->next;
    int whole_digits = take_digits(parser);
    char *mark = parser->next;
    bool has_mark = take_any(parser, ".,");
    int decimals = take_digits(parser);
    const char *digits_end = parser->next;
    int exponent;
    if (whole_digits + decimals == 0 || (has_mark && *mark == ',' && decimals == 0) ||
        !parse_exponent(parser, &exponent))
        return false;
    if (has_mark) {
        number->mark = *mark;
        number->may_be_grouped = decimals == 3 && whole_digits >= 1 && whole_digits <= 3 &&
                                 *start != '0' && parser->next == digits_end;
        *mark = '.';
    }
    number->last_place = exponent - decimals;
    number->tail_bytes = (int)(parser->next - mark);
    *value = strtod(start, NULL);
    bool is_lost = *value == 0 && start + strspn(start, "0.") < digits_end;
    number->is_out_of_range |= isinf(*value) || is_lost;
    return true;
}

// term: sign (word | decimal)
static bool parse_term(NumberParser *parser, double *value) {
    double sign = parse_sign(parser);
    bool is_word = isalpha((unsigned char)*parser->next);
    if (!(is_word ? parse_word(parser, value) : parse_decimal(parser, value)))
        return false;
    *value = copysign(*value, sign);
    return true;
}

// sum: term | term unit | term term unit, where the unit is i or j and the second term has a sign
static bool parse_sum(NumberParser *parser) {
    CellNumber *number = parser->number;
    if (!parse_term(parser, &number->real))
        return false;
    if (take_any(parser, "ij")) {
        number->imaginary = number->real;
        number->real = 0;
        number->is_complex = true;
        return true;
    }
    number->is_complex = *parser->next == '+' || *parser->next == '-';
    return !number->is_complex ||
           (parse_term(parser, &number->imaginary) && take_any(parser, "ij"));
}

// number: sum | "(" sum ")". Only a complex one may have brackets: to an accountant, (5) is -5.
bool cell_number_parse(Cell cell, CellNumber *number) {
    *number = (CellNumber){0};
    if (cell.length > NUMBER_LIMIT_BYTES)
        return false;
    char text[NUMBER_LIMIT_BYTES + 1];
    memcpy(text, cell.text, (size_t)cell.length);
    text[cell.length] = '\0';
    NumberParser parser = {text, number};
    bool has_brackets = take_any(&parser, "(");
    if (!parse_sum(&parser) || (has_brackets && !(number->is_complex && take_any(&parser, ")"))))
        return false;
    return *parser.next == '\0';
}

bool cell_resembles_number(Cell cell) {
    int start = 0;
    while (start < cell.length && !isalnum((unsigned char)cell.text[start]))
        start++;
    // Bytes outside ASCII may be a minus or a currency, but also the Greek name in α1.
    bool is_greek = cell.length > 0 && (cell.text[0] == '\xce' || cell.text[0] == '\xcf');
    CellNumber number;
    return (!is_greek && start < cell.length && strchr(DIGITS, cell.text[start])) ||
           cell_number_parse(cell, &number);
}

static int count_bytes(Cell cell, const char *choices) {
    int count = 0;
    for (int i = 0; i < cell.length; i++)
        count += strchr(choices, cell.text[i]) != NULL;
    return count;
}

const char *cell_number_fault(Cell cell) {
    int digits = count_bytes(cell, DIGITS);
    if (digits == 0)
        return "is not a number; write a number, nan or inf";
    if (cell.length > NUMBER_LIMIT_BYTES)
        return "is too long for a number; write fewer digits";
    if (cell_ends_with(cell, "%"))
        return "is a percentage; write it as a plain number";
    int marks = count_bytes(cell, GROUPING_BYTES);
    if (marks > 0 && digits + marks + count_bytes(cell, "+-") == cell.length)
        return "is not one plain number; write numbers without thousands separators, and "
               "separate all cells in one way";
    return "is not a plain number; write it like -1234.5 or 1.2e3, with no unit or other text";
}
