// Colours are chosen in Ottosson's Oklab, where equal distances look about equally large. The
// coefficients in `to_light` are that space's definition.
#include "formats/colours.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    double red, green, blue;
} Light;

static double cube(double value) {
    return value * value * value;
}

static Light to_light(double lightness, double chroma, double degrees) {
    double a = chroma * cos(degrees * M_PI / 180);
    double b = chroma * sin(degrees * M_PI / 180);
    double long_cones = cube(lightness + 0.3963377774 * a + 0.2158037573 * b);
    double middle_cones = cube(lightness - 0.1055613458 * a - 0.0638541728 * b);
    double short_cones = cube(lightness - 0.0894841775 * a - 1.2914855480 * b);
    return (Light){
        4.0767416621 * long_cones - 3.3077115913 * middle_cones + 0.2309699292 * short_cones,
        -1.2684380046 * long_cones + 2.6097574011 * middle_cones - 0.3413193965 * short_cones,
        -0.0041960863 * long_cones - 0.7034186147 * middle_cones + 1.7076147010 * short_cones};
}

static bool screen_can_show(Light light) {
    return fmin(light.red, fmin(light.green, light.blue)) >= 0 &&
           fmax(light.red, fmax(light.green, light.blue)) <= 1;
}

static uint8_t encoded(double light) {
    double signal = light < 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * signal);
}

// A colour that is too vivid gives up chroma, since clipping it would change its lightness.
static Colour nearest_colour(double lightness, double chroma, double degrees) {
    Light light = to_light(lightness, chroma, degrees);
    while (!screen_can_show(light)) {
        chroma *= 0.99;
        light = to_light(lightness, chroma, degrees);
    }
    return (Colour){encoded(light.red), encoded(light.green), encoded(light.blue)};
}

// The chroma dips in the middle, where a screen has no vivid blue-green.
Colour colour_of_share(double share) {
    double lightness = 0.24 + 0.71 * share;
    double chroma = 0.12 + 0.05 * share - 0.045 * sin(M_PI * share);
    return nearest_colour(lightness, chroma, 305 - 200 * share);
}

// Turns by the golden angle never come back to a hue.
Colour colour_of_line(int number) {
    static const double LIGHTNESS[] = {0.50, 0.64, 0.58, 0.44, 0.72};
    return nearest_colour(LIGHTNESS[number % 5], 0.17, 258 + 137.5 * number);
}
