// The colours of pictures and charts.
#ifndef SJ_FORMATS_COLOURS_H
#define SJ_FORMATS_COLOURS_H

#include <stdint.h>

typedef struct {
    uint8_t red, green, blue; // in sRGB
} Colour;

// From dark violet at 0, through blue and green, to light yellow at 1. The lightness rises evenly.
Colour colour_of_share(double share);

// For lines on white, counted from 0. Those with close numbers differ most.
Colour colour_of_line(int number);

#endif
