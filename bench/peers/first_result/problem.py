"""The numbers of bench/start.stencil, which is periodic in x and has walls in y."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

SIZE = 256
STEPS = 1000
DIFFUSION = 0.2
WALL_TEMPERATURE = 1.0

Temperature: TypeAlias = NDArray[np.float64]


def hot_spot() -> Temperature:
    squares = ((np.arange(SIZE) + 0.5) / SIZE - 0.5) ** 2
    return np.exp(-100 * np.add.outer(squares, squares))


def fill_ghosts(padded: Temperature) -> None:
    padded[0] = padded[-2]
    padded[-1] = padded[1]
    padded[:, 0] = 2 * WALL_TEMPERATURE - padded[:, 1]
    padded[:, -1] = padded[:, -2]


def print_heat(temperature: Temperature) -> None:
    print(f"heat = {float(temperature.sum()) / SIZE**2}", flush=True)
