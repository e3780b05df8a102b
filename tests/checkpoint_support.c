#include "checkpoint_support.h"

#include <stdio.h>

#include "numpy.h"

const char RESTLESS_SPEC[] = "axis x = 13 nodes from 0 to 1\n"
                             "axis y = 10 cells periodic\n"
                             "scalar gain = 0.1\n"
                             "field u, old\n"
                             "field v[2] staggered x : f32\n"
                             "field hits : i32\n"
                             "field mask : u8\n"
                             "field line over y\n"
                             "field wave : complex\n"
                             "boundary u { x.lo: value t   x.hi: gradient gain }\n"
                             "init { u = random(1);  mask = random(2) > 0.2;  gain *= 2 }\n"
                             "step {\n"
                             "  let lap = u[ix - 1] + u[ix + 1] + u[iy - 1] + u[iy + 1] - 4 * u\n"
                             "  u, old = u + gain * mask * lap + 0.01 * (random(3) - old), u\n"
                             "  v[0], v[1] = v[1] + avg(u, x), 0.5 * v[0]\n"
                             "  hits += u > old\n"
                             "  line += u[3, iy]\n"
                             "  wave += u + I * (istep + line)\n"
                             "  gain = 0.2 / (1 + abs(maxval(u)))\n"
                             "  t += gain\n"
                             "}\n"
                             "output top = maxval(u)\n"
                             "run 30 steps\n";

void expect_same_arrays(const char *path, const char *other) {
    char both[256];
    snprintf(both, sizeof both, "%s %s", path, other);
    run_numpy_with(
        CHECKPOINT_READER
        "(scalars, arrays), (others, copies) = map(read_checkpoint, sys.argv[1].split())\n"
        "assert scalars == others and list(arrays) == list(copies), (scalars, others)\n"
        "for name, array in arrays.items():\n"
        "    assert array.any() and array.tobytes() == copies[name].tobytes(), name\n",
        both);
}
