// A complex wave that is carried along a ring, in a std::vector, with errors as exceptions.
#include <cmath>
#include <complex>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

#include <stenjit.h>

using Complex = std::complex<double>;
using Program = std::unique_ptr<sj_program, decltype(&sj_close)>;

constexpr int SIZE = 64, STEPS = 100;
constexpr double COURANT = 0.5;

static void advect(std::vector<Complex> &wave) {
    Program program(sj_open_text(SJ_SPEC(
        axis x = 8 cells periodic;
        scalar courant = 0;
        field u : complex;
        step { u -= courant * (u - u[ix-1]); }
    )), sj_close);
    const int64_t size = static_cast<int64_t>(wave.size());
    sj_set(program.get(), "nx", static_cast<double>(size));
    sj_set(program.get(), "courant", COURANT);
    sj_bind(program.get(), "u", wave.data(), SJ_C128, SJ_HOST, 1, &size, nullptr);
    if (sj_run(program.get(), STEPS) != SJ_OK)
        throw std::runtime_error(sj_error(program.get()));
}

int main() {
    const double angle = 2 * std::acos(-1.0) / SIZE;
    std::vector<Complex> wave(SIZE);
    for (int i = 0; i < SIZE; i++)
        wave[i] = std::polar(1.0, angle * i);
    advect(wave);

    // Each step multiplies a Fourier mode by the same number.
    const Complex gain = std::pow(1 - COURANT + std::polar(COURANT, -angle), STEPS);
    double error = 0;
    for (int i = 0; i < SIZE; i++)
        error += std::abs(wave[i] - gain * std::polar(1.0, angle * i)) / SIZE;
    std::cout << "mean difference from the exact solution: " << error << '\n';
    return error < 1e-13 ? 0 : 1;
}
