#include "formats/number_text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static NumberText with_digits(double value, int digits) {
    NumberText number = {"nan"};
    if (!isnan(value))
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    return number;
}

NumberText number_short(double value) {
    for (int digits = DBL_DIG; digits < DBL_DECIMAL_DIG; digits++) {
        NumberText number = with_digits(value, digits);
        if (strtod(number.text, NULL) == value)
            return number;
    }
    return number_full(value);
}

NumberText number_short_f32(float value) {
    int fewest = fpclassify(value) == FP_SUBNORMAL ? 1 : FLT_DIG;
    for (int digits = fewest; digits < FLT_DECIMAL_DIG; digits++) {
        NumberText number = with_digits(value, digits);
        if (strtof(number.text, NULL) == value && (float)strtod(number.text, NULL) == value)
            return number;
    }
    return with_digits(value, FLT_DECIMAL_DIG);
}

NumberText number_full(double value) {
    return with_digits(value, DBL_DECIMAL_DIG);
}
