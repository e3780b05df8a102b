"""The start-up problem in Halide, whose just-in-time compiler keeps no cache."""

import halide as hl
import numpy as np

from peers.first_result.problem import DIFFUSION, STEPS, fill_ghosts, hot_spot, print_heat


def compile_step() -> hl.Callable:
    old = hl.ImageParam(hl.Float(64), 2)
    new, x, y = hl.Func(), hl.Var(), hl.Var()
    centre = old[y + 1, x + 1]
    neighbours = old[y, x + 1] + old[y + 2, x + 1] + old[y + 1, x] + old[y + 1, x + 2]
    new[y, x] = centre + hl.f64(DIFFUSION) * (neighbours - 4 * centre)
    # A step is too short to repay waking Halide's threads.
    new.vectorize(y, hl.get_host_target().natural_vector_size(hl.Float(64)))
    return new.compile_to_callable([old])


def main() -> None:
    step = compile_step()
    present = np.pad(hot_spot(), 1)
    following = np.zeros_like(present)
    for _ in range(STEPS):
        fill_ghosts(present)
        step(present, following[1:-1, 1:-1])
        present, following = following, present
    print_heat(present[1:-1, 1:-1])


if __name__ == "__main__":
    main()
