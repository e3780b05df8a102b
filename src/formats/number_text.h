// Numbers as the command prints them.
#ifndef SJ_FORMATS_NUMBER_TEXT_H
#define SJ_FORMATS_NUMBER_TEXT_H

typedef struct {
    char text[32];
} NumberText;

// Both read back as the same f64. Every NaN is "nan".
NumberText number_short(double value); // with no more digits than that takes
NumberText number_full(double value);  // with 17 digits

// Reads back as the same f32, whether directly or by way of an f64.
NumberText number_short_f32(float value);

#endif
