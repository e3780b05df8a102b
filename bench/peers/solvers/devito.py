"""Devito, with its `advanced` optimisations, OpenMP and its own tuner for block sizes."""

import itertools

import devito
import numpy as np
import sympy
from devito.core import autotuning
from devito.types import Symbol

from peers.grid import LINE_BYTES, odd_lines
from peers.schemes import Expression, Offset
from peers.solver import Fields, Variant
from peers.workloads import Problem

devito.configuration["language"] = "openmp"
devito.configuration["log-level"] = "ERROR"
# Two steps for each block shape in place of five, which is plenty on grids as large as these.
autotuning.options["squeezer"] = 1

# A second-order scheme can write over its earlier level, which measured faster than three slots.
TIME_SLOTS = 2


class Algebra:
    """Also collects the temporaries, and which components are read at which offsets."""

    def __init__(self, grid: devito.Grid, functions: dict[str, list[Expression]]) -> None:
        self.rank = grid.dim
        self.temporaries: list[devito.Eq] = []
        self.reads: set[tuple[int, Offset]] = set()
        self._grid = grid
        self._functions = functions

    def read(self, field: str, offset: Offset, component: int = 0) -> Expression:
        self.reads.add((component, offset))
        axes = zip(self._grid.dimensions, offset)
        shifts = {axis: axis + distance * axis.spacing for axis, distance in axes}
        return self._functions[field][component].subs(shifts)

    def number(self, value: float) -> Expression:
        # With SymPy's default of 15 digits, the generated code would not hold the same number.
        return sympy.Float(value, 17)

    def shared(self, value: Expression) -> Expression:
        symbol = Symbol(name=f"shared{len(self.temporaries)}", dtype=self._grid.dtype)
        axes = (self._grid.time_dim, *self._grid.dimensions)
        self.temporaries.append(devito.Eq(symbol, value, implicit_dims=axes))
        return symbol


def ghost_sides(reads: set[tuple[int, Offset]]) -> list[tuple[int, Offset]]:
    """The faces, edges and corners beyond the grid that each component is read in."""
    return sorted(
        {
            (component, side)
            for component, offset in reads
            for side in itertools.product(*({0, distance} for distance in offset))
            if any(side)
        }
    )


def periodic_copy(function: devito.TimeFunction, side: Offset) -> devito.Eq:
    """Devito has no periodic grids, so equations fill the first layer of the halo."""
    grid = function.grid
    ghost, image = [grid.stepping_dim], [grid.stepping_dim]
    for axis, size, direction in zip(grid.dimensions, grid.shape, side):
        ghost.append({-1: -1, 0: axis, 1: size}[direction])
        image.append({-1: size - 1, 0: axis, 1: 0}[direction])
    return devito.Eq(function[tuple(ghost)], function[tuple(image)])


class DevitoSolver:
    def __init__(self, problem: Problem, variant: Variant) -> None:
        workload = problem.workload
        self.least_steps = 1
        self._workload = workload
        self._sweeps_made = 0
        self._grid = devito.Grid(problem.shape, dtype=np.dtype(problem.dtype).type)
        self._evolving = self._declare(
            devito.TimeFunction,
            workload.levels[0],
            time_order=len(workload.levels),
            save=devito.Buffer(TIME_SLOTS),
        )
        self._constants = {
            name: self._declare(devito.Function, name) for name in workload.constants
        }
        options = dict(variant.get("options", {}))
        self._operator = devito.Operator(self._equations(), opt=("advanced", options))
        if workload.change:
            self._change = devito.Function(
                name="change", shape=(1,), dimensions=(devito.Dimension("only"),), grid=self._grid
            )
            self._measure = devito.Operator(self._change_equation(), opt="advanced")
        if "block" not in variant:
            variant = variant | {"block": self._autotune(variant["autotune"])}
        self.variant = variant

    def load(self, fields: Fields) -> None:
        self._sweeps_made = 0
        for age, name in enumerate(self._workload.levels):
            for function, values in zip(self._evolving, fields[name]):
                function.data[-age % TIME_SLOTS] = values
        for name, functions in self._constants.items():
            for function, values in zip(functions, fields[name]):
                function.data[:] = values

    def run(self, steps: int) -> None:
        if not self._workload.change:
            self._sweep(steps * self._workload.sweeps_per_step)
            return
        for _ in range(steps):
            self._sweep(self._workload.sweeps_per_step)
            self._change.data[0] = 0
            self._measure.apply(time_m=self._sweeps_made - 1, time_M=self._sweeps_made - 1)

    def answer(self) -> Fields:
        answer = {}
        for age, name in enumerate(self._workload.levels):
            slot = (self._sweeps_made - age) % TIME_SLOTS
            answer[name] = np.stack([np.asarray(item.data[slot]) for item in self._evolving])
        if self._workload.change:
            answer[self._workload.change] = np.array(self._change.data)
        return answer

    def _declare(self, kind: type, name: str, **options: object) -> list[devito.Function]:
        return [
            kind(
                name=f"{name}{component}",
                grid=self._grid,
                space_order=(2 * self._workload.radius, self._halo(component)),
                **options,
            )
            for component in range(self._workload.components)
        ]

    def _halo(self, component: int) -> tuple[tuple[int, int], ...]:
        """Aligns each row, and keeps rows and components from sharing the sets of a cache."""
        radius, size = self._workload.radius, self._grid.shape[-1]
        line = LINE_BYTES // np.dtype(self._grid.dtype).itemsize
        planes = [(radius, radius)] * (self._grid.dim - 2)
        rows = (radius + component, radius)
        columns = (line, odd_lines(line + size + radius, line) - line - size)
        return (*planes, rows, columns)

    def _equations(self) -> list[devito.Eq]:
        history = [self._evolving, [function.backward for function in self._evolving]]
        algebra = Algebra(self._grid, dict(zip(self._workload.levels, history)) | self._constants)
        values = self._workload.scheme(algebra)
        sides = ghost_sides(algebra.reads) if self._workload.periodic else []
        copies = [periodic_copy(self._evolving[component], side) for component, side in sides]
        updates = [devito.Eq(item.forward, value) for item, value in zip(self._evolving, values)]
        return copies + algebra.temporaries + updates

    def _change_equation(self) -> devito.Eq:
        changes = [devito.Abs(function.forward - function) for function in self._evolving]
        return devito.ReduceMax(self._change[0], devito.Max(*changes))

    def _block_parameters(self) -> list[str]:
        names = (parameter.name for parameter in self._operator.parameters)
        return sorted(name for name in names if name.endswith("_blk0_size"))

    def _autotune(self, level: str) -> list[int]:
        # The first step touches the memory, which would count against the first shape tried.
        self._operator.apply(time_m=0, time_M=0)
        arguments = self._operator.arguments(time_m=0, time_M=0, autotune=(level, "destructive"))
        return [int(arguments[name]) for name in self._block_parameters()]

    def _sweep(self, count: int) -> None:
        first = self._sweeps_made
        block = dict(zip(self._block_parameters(), self.variant["block"]))
        self._operator.apply(time_m=first, time_M=first + count - 1, **block)
        self._sweeps_made += count


def variants(problem: Problem) -> list[Variant]:
    """The tuner's choice, beside block shapes that it does not try or can miss in the noise."""
    # Its many shapes take long on the slow lattice Boltzmann kernels, and gain nothing there.
    level = "basic" if problem.workload.is_lattice_boltzmann else "aggressive"
    rows, columns = problem.shape[-2:]
    if problem.rank == 3:
        long_blocks = [{"block": [min(96, rows), min(width, rows)]} for width in (16, 32)]
        return [{"autotune": level}, *long_blocks]
    # In two dimensions, Devito blocks nothing unless it may block the innermost axis.
    options = {"blockinner": True}
    return [
        {"block": []},
        {"options": options, "autotune": level},
        {"options": options, "block": [min(64, rows), columns]},
    ]


def build(problem: Problem, variant: Variant) -> DevitoSolver:
    return DevitoSolver(problem, variant)
