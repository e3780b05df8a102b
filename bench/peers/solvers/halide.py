"""Halide, called from Python once for each pass over memory."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import halide as hl
import numpy as np

from peers.grid import Grid
from peers.solver import Fields, Variant
from peers.solvers.halide_pipeline import Pass, Schedule, flip, ghosts
from peers.solvers.halide_schedules import SCHEDULES
from peers.workloads import Problem

COPYING_THREADS = ThreadPoolExecutor(int(os.environ["HL_NUM_THREADS"]))


class Buffers:
    """A grid, with each component as Halide sees it in an input and in an output."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.inputs = [hl.Buffer(component) for component in grid.padded]
        self.outputs = [hl.Buffer(component) for component in grid.interior]
        for buffer in self.inputs:
            buffer.set_min([-ghost for ghost in flip(grid.ghosts)])


class HalideSolver:
    def __init__(self, problem: Problem, variant: Variant) -> None:
        workload = problem.workload
        schedule = Schedule(**variant)
        self.variant = variant
        self.least_steps = max(schedule.depth // workload.sweeps_per_step, 1)
        self._workload = workload
        self._depth = schedule.depth

        def allocate(components: int = workload.components) -> Buffers:
            return Buffers(Grid(problem, ghosts(problem, schedule), components))

        self._fields = {name: allocate() for name in workload.fields}
        # A single sweep can write over the earlier level, since it reads that only in place.
        self._in_place = len(workload.levels) > 1 and schedule.depth == 1
        self._spares = [] if self._in_place else [allocate() for _ in workload.levels]
        layout = self._fields[workload.levels[0]].grid
        self._pass = Pass(problem, schedule, layout).compile(with_change=False)
        self._change = 0.0
        if workload.change:
            self._changes = allocate(components=1)
            self._last_pass = Pass(problem, schedule, layout).compile(with_change=True)

    def load(self, fields: Fields) -> None:
        for name, buffers in self._fields.items():
            buffers.grid.interior[...] = fields[name]
            self._wrap(buffers)

    def run(self, steps: int) -> None:
        sweeps_per_step = self._workload.sweeps_per_step
        for sweeps in range(self._depth, steps * sweeps_per_step + 1, self._depth):
            if self._workload.change and sweeps % sweeps_per_step == 0:
                self._advance(self._last_pass, self._changes.outputs)
                self._change = self._changes.grid.interior.max()
            else:
                self._advance(self._pass, [])

    def answer(self) -> Fields:
        answer = {name: self._fields[name].grid.interior for name in self._workload.levels}
        if self._workload.change:
            answer[self._workload.change] = np.array([self._change])
        return answer

    def _advance(self, pipeline: hl.Callable, further_outputs: list[hl.Buffer]) -> None:
        levels = [self._fields[name] for name in self._workload.levels]
        written = levels[-1:] if self._in_place else self._spares
        inputs = [buffer for field in self._fields.values() for buffer in field.inputs]
        outputs = [buffer for level in written for buffer in level.outputs]
        pipeline(*inputs, *outputs, *further_outputs)
        self._wrap(written[0])
        self._fields.update(zip(self._workload.levels, written + levels))
        self._spares = levels

    def _wrap(self, buffers: Buffers) -> None:
        if self._workload.periodic:
            wrap = partial(buffers.grid.wrap, width=self._depth * self._workload.radius)
            list(COPYING_THREADS.map(wrap, range(self._workload.components)))


def fits(problem: Problem, schedule: Schedule) -> bool:
    workload = problem.workload
    # The change is taken at the end of a pass, so with one a pass cannot straddle steps.
    sweeps = workload.sweeps_per_step * (1 if workload.change else problem.steps)
    # For a partial tile of fused sweeps, Halide would ask for more than the ghost cells hold.
    extents = zip(problem.shape, schedule.tile)
    whole_tiles = all(size % min(extent or size, size) == 0 for size, extent in extents)
    return schedule.depth == 1 or (whole_tiles and sweeps % schedule.depth == 0)


def variants(problem: Problem) -> list[Variant]:
    offered = SCHEDULES[problem.workload.name]
    return [variant for variant in offered if fits(problem, Schedule(**variant))]


def build(problem: Problem, variant: Variant) -> HalideSolver:
    return HalideSolver(problem, variant)
