// The heat equation, written inline in C, on a grid that the library owns.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <stenjit.h>

enum { SIZE = 128, STEPS = 1000 };

static const char SPEC[] = SJ_SPEC(
    const n = 64;
    axis x = n cells from 0 to 1;
    axis y = n cells from 0 to 1;
    scalar rate = 0.1;

    field T;
    boundary T: value 0;

    def mode = sin(pi * x) * sin(pi * y);
    init { T = mode; }
    step { T += rate * dx * dx * laplace(T); }
    output amplitude = 4 * mean(T * mode);
);

int main(void) {
    const double rate = 0.2;
    double amplitude;

    sj_program *heat = sj_open_text(SPEC);
    sj_set(heat, "n", SIZE);
    sj_set(heat, "rate", rate);
    sj_run(heat, STEPS);
    if (sj_get(heat, "amplitude", &amplitude) != SJ_OK) {
        fprintf(stderr, "%s\n", sj_error(heat));
        sj_close(heat);
        return EXIT_FAILURE;
    }
    sj_close(heat);

    // The mode is an eigenvector of the five-point Laplacian, so each step scales it alike.
    double decay = 1 - 4 * rate * (1 - cos(acos(-1) / SIZE));
    double exact = pow(decay, STEPS);
    printf("amplitude after %d steps: %.12f (exact: %.12f)\n", STEPS, amplitude, exact);
    return fabs(amplitude - exact) < 1e-11 ? EXIT_SUCCESS : EXIT_FAILURE;
}
