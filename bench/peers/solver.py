"""What a peer's module in `peers.solvers` provides.

    variants(problem) -> list[Variant]    the ways to run it that are worth timing
    build(problem, variant) -> Solver     compiles and allocates one of them
"""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

# Its shape is (components, axes...), even where there is one component.
Array: TypeAlias = NDArray[Any]
Fields = dict[str, Array]
# It is kept as JSON between runs.
Variant = dict[str, Any]


class Solver(Protocol):
    # What was asked for, plus whatever the tool's own tuner chose.
    variant: Variant
    # A run makes a multiple of this many steps.
    least_steps: int

    def load(self, fields: Fields) -> None: ...

    def run(self, steps: int) -> None: ...

    def answer(self) -> Fields:
        """The time levels, and the workload's change if it has one. They may be views."""


@dataclass(frozen=True)
class Timing:
    # Billions of cell updates a second.
    rate: float
    # Processor time over wall time.
    busy_threads: float

    def __str__(self) -> str:
        return f"{self.rate:.3f} on {self.busy_threads:.1f} threads"


def describe(variant: Variant) -> str:
    return " ".join(f"{key}={value}".replace(" ", "") for key, value in variant.items())
