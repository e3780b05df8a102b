// The numbers in the specs that both hand-written variants use.
#ifndef BENCH_COEFFICIENTS_H
#define BENCH_COEFFICIENTS_H

static const double HEAT_RATE = 0.1;
static const double OMEGA = 1.2;

// The Laplacian of eighth order, by distance from the centre.
static const float WAVE[5] = {3 * -205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};

static const int D2Q9_X[9] = {0, 1, -1, 0, 0, 1, -1, 1, -1};
static const int D2Q9_Y[9] = {0, 0, 0, 1, -1, 1, -1, -1, 1};
static const double D2Q9_WEIGHT[9] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                      1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

#endif
