"""The start-up problem in Devito."""

import devito
import numpy as np

from peers.first_result.problem import (
    DIFFUSION,
    SIZE,
    STEPS,
    WALL_TEMPERATURE,
    hot_spot,
    print_heat,
)


def main() -> None:
    grid = devito.Grid((SIZE, SIZE), extent=(SIZE - 1, SIZE - 1), dtype=np.float64)
    field = devito.TimeFunction(name="T", grid=grid, space_order=2)
    field.data[0] = hot_spot()
    t = grid.stepping_dim
    x, y = grid.dimensions
    equations = [
        devito.Eq(field[t, -1, y], field[t, SIZE - 1, y]),
        devito.Eq(field[t, SIZE, y], field[t, 0, y]),
        devito.Eq(field[t, x, -1], 2 * WALL_TEMPERATURE - field[t, x, 0]),
        devito.Eq(field[t, x, SIZE], field[t, x, SIZE - 1]),
        devito.Eq(field.forward, field + DIFFUSION * field.laplace),
    ]
    devito.configuration["log-level"] = "ERROR"
    devito.Operator(equations, language="openmp").apply(time_M=STEPS - 1)
    print_heat(np.asarray(field.data[STEPS % 2]))


if __name__ == "__main__":
    main()
