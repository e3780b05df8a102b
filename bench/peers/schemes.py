"""The arithmetic of the specs in bench/, written once for the expression types of every peer."""

import itertools
from collections.abc import Callable, Iterable
from functools import reduce
from operator import add
from typing import Any, Protocol

Expression = Any
Offset = tuple[int, ...]

DIFFUSION = 0.1
EIGHTH_ORDER_WEIGHTS = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
RELAXATION_RATE = 1.2
JACOBI_SPACING = 1 / 64

# The lattice velocities by the grid's rank, in the order of the specs' components.
VELOCITIES: dict[int, tuple[Offset, ...]] = {
    2: ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)),
    3: (
        (0, 0, 0),
        (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1),
        (1, 1, 0), (-1, -1, 0), (1, -1, 0), (-1, 1, 0),
        (1, 0, 1), (-1, 0, -1), (1, 0, -1), (-1, 0, 1),
        (0, 1, 1), (0, -1, -1), (0, 1, -1), (0, -1, 1),
    ),
}
# By the grid's rank, and then by a velocity's squared length.
LATTICE_WEIGHTS = {2: (4 / 9, 1 / 9, 1 / 36), 3: (1 / 3, 1 / 18, 1 / 36)}


class Algebra(Protocol):
    """Makes a peer's expressions for one point of the grid."""

    rank: int

    def read(self, field: str, offset: Offset, component: int = 0) -> Expression: ...

    def number(self, value: float) -> Expression: ...

    def shared(self, value: Expression) -> Expression:
        """Stands for a value that is used several times."""


# Gives each component of the evolving field after one sweep.
Scheme = Callable[[Algebra], list[Expression]]


def total(terms: Iterable[Expression]) -> Expression:
    return reduce(add, terms)


def signed_total(signs: Iterable[int], terms: Iterable[Expression]) -> Expression:
    """The terms times signs of -1, 0 or 1, of which at least one is 1."""
    pairs = list(zip(signs, terms))
    added = total(term for sign, term in pairs if sign > 0)
    subtracted = [term for sign, term in pairs if sign < 0]
    return added - total(subtracted) if subtracted else added


def opposite(offset: Offset) -> Offset:
    return tuple(-distance for distance in offset)


def centre(algebra: Algebra, field: str, component: int = 0) -> Expression:
    return algebra.read(field, (0,) * algebra.rank, component)


def pair(algebra: Algebra, field: str, axis: int, distance: int, component: int = 0) -> Expression:
    ahead = tuple(distance if other == axis else 0 for other in range(algebra.rank))
    return algebra.read(field, ahead, component) + algebra.read(field, opposite(ahead), component)


def ring(algebra: Algebra, field: str, distance: int) -> Expression:
    return total(pair(algebra, field, axis, distance) for axis in range(algebra.rank))


def heat(algebra: Algebra) -> list[Expression]:
    kept = algebra.number(1 - 2 * algebra.rank * DIFFUSION) * centre(algebra, "T")
    return [kept + algebra.number(DIFFUSION) * ring(algebra, "T", 1)]


def wave(algebra: Algebra) -> list[Expression]:
    here = centre(algebra, "u")
    laplacian = algebra.number(algebra.rank * EIGHTH_ORDER_WEIGHTS[0]) * here
    for distance, weight in enumerate(EIGHTH_ORDER_WEIGHTS[1:], start=1):
        laplacian = laplacian + algebra.number(weight) * ring(algebra, "u", distance)
    return [algebra.number(2) * here - centre(algebra, "old") + centre(algebra, "v") * laplacian]


def lattice_boltzmann(algebra: Algebra) -> list[Expression]:
    velocities = VELOCITIES[algebra.rank]
    streamed = [
        algebra.read("f", opposite(velocity), component)
        for component, velocity in enumerate(velocities)
    ]
    gains = equilibrium_gains(algebra, streamed)
    retained = algebra.number(1 - RELAXATION_RATE)
    return [retained * value + gains[velocity] for velocity, value in zip(velocities, streamed)]


def equilibrium_gains(algebra: Algebra, streamed: list[Expression]) -> dict[Offset, Expression]:
    """The relaxation rate times each equilibrium. Opposite velocities share their terms."""
    number, shared = algebra.number, algebra.shared
    velocities = VELOCITIES[algebra.rank]
    density = shared(total(streamed))
    volume = shared(number(1) / density)
    flow = [shared(volume * signed_total(signs, streamed)) for signs in zip(*velocities)]
    at_rest = shared(number(1) - number(1.5) * total(speed * speed for speed in flow))
    scales = [
        shared(number(RELAXATION_RATE * weight) * density)
        for weight in LATTICE_WEIGHTS[algebra.rank]
    ]

    gains = {velocities[0]: scales[0] * at_rest}
    for velocity in velocities[1::2]:
        scale = scales[sum(map(abs, velocity))]
        along = shared(signed_total(velocity, flow))
        even = shared(scale * (at_rest + number(4.5) * along * along))
        odd = shared(number(3) * scale * along)
        gains[velocity] = even + odd
        gains[opposite(velocity)] = even - odd
    return gains


def vector_jacobi(algebra: Algebra) -> list[Expression]:
    return [jacobi_component(algebra, 0), jacobi_component(algebra, 1)]


def jacobi_component(algebra: Algebra, component: int) -> Expression:
    other = 1 - component
    corners = list(itertools.product((-1, 1), repeat=2))
    cross = signed_total(
        (x * y for x, y in corners), (algebra.read("V", corner, other) for corner in corners)
    )
    coupling = 1 / (JACOBI_SPACING**2 + 6)
    return (
        algebra.number(JACOBI_SPACING**2 * coupling) * centre(algebra, "G", component)
        + algebra.number(2 * coupling) * pair(algebra, "V", component, 1, component)
        + algebra.number(coupling) * pair(algebra, "V", other, 1, component)
        + algebra.number(coupling / 4) * cross
    )
