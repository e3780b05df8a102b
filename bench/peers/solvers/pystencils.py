"""pystencils, called from Python once for each sweep. Lattice Boltzmann goes to lbmpy."""

from functools import reduce

import numpy as np
import pystencils as ps
import sympy

from peers.schemes import Expression, Offset
from peers.solver import Fields, Solver, Variant
from peers.solvers import pystencils_lbm
from peers.solvers.pystencils_kernels import (
    IS_RELEASE_1,
    Kernel,
    allocate,
    compile_kernel,
    components_last,
    field,
)
from peers.solvers.pystencils_variants import release_1_variants, release_2_variants
from peers.workloads import Problem


class Algebra:
    def __init__(self, rank: int, fields: dict[str, ps.Field]) -> None:
        self.rank = rank
        self.constants: list[ps.Assignment] = []
        self._fields = fields

    def read(self, field: str, offset: Offset, component: int = 0) -> Expression:
        return self._fields[field][offset](component)

    def number(self, value: float) -> Expression:
        # SymPy would multiply a number into a sum, and so lose the scheme's factoring.
        symbol = sympy.Symbol(f"constant{len(self.constants)}")
        self.constants.append(ps.Assignment(symbol, float(value)))
        return symbol

    def shared(self, value: Expression) -> Expression:
        return value


def larger(first: Expression, second: Expression) -> Expression:
    """Release 1 cannot vectorize `Max`."""
    return (first + second + sympy.Abs(first - second)) / 2


class PystencilsSolver:
    def __init__(self, problem: Problem, variant: Variant) -> None:
        workload = problem.workload
        self.variant = variant
        self.least_steps = 1
        self._problem = problem
        self._workload = workload
        self._grids = {name: allocate(problem, workload.components) for name in workload.fields}
        # A sweep writes over the earlier level if there is one, since it reads that only in place.
        self._written = workload.levels[-1] if len(workload.levels) > 1 else "spare"
        if self._written not in self._grids:
            self._grids[self._written] = allocate(problem, workload.components)
        self._sweep = self._compile(with_change=False)
        self._change = 0.0
        if workload.change:
            self._grids["changes"] = allocate(problem, components=1)
            self._last_sweep = self._compile(with_change=True)

    def load(self, fields: Fields) -> None:
        for name in self._workload.fields:
            self._grids[name].interior[...] = fields[name]

    def run(self, steps: int) -> None:
        for _ in range(steps):
            for _ in range(self._workload.sweeps_per_step - 1):
                self._advance(self._sweep)
            if self._workload.change:
                self._advance(self._last_sweep)
                self._change = self._grids["changes"].interior.max()
            else:
                self._advance(self._sweep)

    def answer(self) -> Fields:
        answer = {name: self._grids[name].interior for name in self._workload.levels}
        if self._workload.change:
            answer[self._workload.change] = np.array([self._change])
        return answer

    def _compile(self, with_change: bool) -> Kernel:
        fields = {name: field(name, grid) for name, grid in self._grids.items()}
        algebra = Algebra(self._problem.rank, fields)
        values = self._workload.scheme(algebra)
        results = sympy.symbols(f"result:{len(values)}")
        assignments = algebra.constants + list(map(ps.Assignment, results, values))
        assignments += map(ps.Assignment, fields[self._written].center_vector, results)
        if with_change:
            before = fields[self._workload.levels[0]].center_vector
            changes = [sympy.Abs(new - old) for new, old in zip(results, before)]
            assignments.append(ps.Assignment(fields["changes"](0), reduce(larger, changes)))
        return compile_kernel(assignments, self._problem, self.variant)

    def _advance(self, kernel: Kernel) -> None:
        grids, newest = self._grids, self._workload.levels[0]
        if self._workload.periodic:
            for component in range(self._workload.components):
                grids[newest].wrap(component, self._workload.radius)
        kernel(**{name: components_last(grid.padded) for name, grid in grids.items()})
        grids[newest], grids[self._written] = grids[self._written], grids[newest]


def variants(problem: Problem) -> list[Variant]:
    offered = release_1_variants(problem) if IS_RELEASE_1 else release_2_variants(problem)
    # Streaming in place leaves a readable field only after an even number of steps.
    is_odd = problem.steps % 2 == 1
    return [item for item in offered if not is_odd or item.get("streaming", "pull") == "pull"]


def build(problem: Problem, variant: Variant) -> Solver:
    if problem.workload.is_lattice_boltzmann:
        return pystencils_lbm.LbmpySolver(problem, variant)
    return PystencilsSolver(problem, variant)
