"""The table of workloads. Sizes, precisions and step counts come from the specs, at run time."""

import math
from dataclasses import dataclass

from peers import schemes


@dataclass(frozen=True)
class Workload:
    name: str
    scheme: schemes.Scheme
    # The evolving field, and then its earlier time level if the scheme reads one.
    levels: tuple[str, ...]
    constants: tuple[str, ...] = ()
    components: int = 1
    radius: int = 1
    # A grid that is not periodic has zeros around it.
    periodic: bool = False
    sweeps_per_step: int = 1
    # The scalar that holds the largest change made by a step's last sweep.
    change: str | None = None

    @property
    def fields(self) -> tuple[str, ...]:
        return self.levels + self.constants

    @property
    def is_lattice_boltzmann(self) -> bool:
        return self.scheme is schemes.lattice_boltzmann


@dataclass(frozen=True)
class Problem:
    """A workload, and what its spec says about it."""

    workload: Workload
    shape: tuple[int, ...]
    dtype: str
    steps: int

    @property
    def rank(self) -> int:
        return len(self.shape)

    def rate(self, steps: int, seconds: float) -> float:
        """Billions of cell updates a second."""
        return 1e-9 * math.prod(self.shape) * self.workload.sweeps_per_step * steps / seconds


WORKLOADS = (
    Workload("heat2d", schemes.heat, ("T",)),
    Workload("heat3d", schemes.heat, ("T",)),
    Workload("wave3d", schemes.wave, ("u", "old"), constants=("v",), radius=4),
    Workload("d2q9", schemes.lattice_boltzmann, ("f",), components=9, periodic=True),
    Workload("d3q19", schemes.lattice_boltzmann, ("f",), components=19, periodic=True),
    Workload(
        "vector_jacobi",
        schemes.vector_jacobi,
        ("V",),
        constants=("G",),
        components=2,
        periodic=True,
        sweeps_per_step=20,
        change="change",
    ),
)
