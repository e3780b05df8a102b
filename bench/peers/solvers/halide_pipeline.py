"""A Halide pipeline that makes several sweeps in one pass over memory, and its schedule.

Halide lists axes innermost first. Everything here lists them as NumPy does, and `flip` converts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import TypeVar

import halide as hl

from peers.grid import LINE_BYTES, Grid
from peers.schemes import Expression, Offset
from peers.solver import Array
from peers.workloads import Problem

Item = TypeVar("Item")
# One Func for each field, whose value is a tuple of the components.
Sources = dict[str, hl.Func]


@dataclass(frozen=True)
class Schedule:
    # Sweeps in a pass.
    depth: int
    # A parallel task's extent on each axis, where 0 is the whole axis.
    tile: Sequence[int]
    # Slide a window along a tile's outermost axis, in place of one sweep of it after another.
    slide: bool = False
    # Rows that are unrolled into the vector loop.
    rows: int = 1


def flip(items: Sequence[Item]) -> list[Item]:
    return list(reversed(items))


def element_type(problem: Problem) -> hl.Type:
    return hl.Float(32 if problem.dtype == "float32" else 64)


def lanes(problem: Problem) -> int:
    return hl.get_host_target().natural_vector_size(element_type(problem))


def round_up(count: int, multiple: int) -> int:
    return math.ceil(count / multiple) * multiple


def ghosts(problem: Problem, schedule: Schedule) -> tuple[int, ...]:
    """How far beyond the grid a pass may read, since each sweep rounds its region up."""
    radius, depth = problem.workload.radius, schedule.depth
    line = LINE_BYTES // element_type(problem).bytes()
    planes = [depth * radius] * (problem.rank - 2)
    rows = depth * (radius + schedule.rows - 1)
    columns = round_up(depth * round_up(radius, lanes(problem)), line)
    return (*planes, rows, columns)


def fix_strides(parameter: hl.OutputImageParam, array: Array) -> None:
    """Compiles for this very layout, as stenjit does."""
    for dimension, stride in enumerate(flip(array.strides)):
        parameter.dim(dimension).set_stride(stride // array.itemsize)
    parameter.set_host_alignment(LINE_BYTES)


def fix_bounds(parameter: hl.OutputImageParam, array: Array, ghosts: Sequence[int]) -> None:
    for dimension, (ghost, extent) in enumerate(zip(flip(ghosts), flip(array.shape))):
        parameter.dim(dimension).set_bounds(-ghost, extent)


class Algebra:
    def __init__(self, problem: Problem, axes: list[hl.Var], sources: Sources) -> None:
        self.rank = problem.rank
        self._problem = problem
        self._axes = axes
        self._sources = sources

    def read(self, field: str, offset: Offset, component: int = 0) -> Expression:
        point = [axis + distance for axis, distance in zip(self._axes, offset)]
        return components_at(self._sources[field], point)[component]

    def number(self, value: float) -> Expression:
        return hl.cast(element_type(self._problem), hl.f64(float(value)))

    def shared(self, value: Expression) -> Expression:
        return value


def components_at(function: hl.Func, point: Sequence[Expression]) -> list[Expression]:
    value = function[tuple(flip(point))]
    if function.outputs() == 1:
        return [value]
    return [value[component] for component in range(function.outputs())]


class Pass:
    """Its inputs are each component of each field, with ghost cells.

    Its outputs are each component of the time levels that it computes, the newest first, and then
    the change at each point if that is asked for.
    """

    def __init__(self, problem: Problem, schedule: Schedule, layout: Grid) -> None:
        self._problem = problem
        self._schedule = schedule
        self._layout = layout
        self._axes = [hl.Var(f"axis{number}") for number in range(problem.rank)]
        self._inputs: list[hl.ImageParam] = []

    def compile(self, with_change: bool) -> hl.Callable:
        stages, output = self._define_sweeps(with_change)
        for buffer in output.output_buffers():
            fix_strides(buffer, self._layout.interior[0])
        fix_bounds(output.output_buffers()[0], self._layout.interior[0], [0] * self._problem.rank)
        task = self._tile(output)
        self._vectorize(output, hl.TailStrategy.GuardWithIf)
        for stage in stages:
            self._schedule_stage(stage, output, task)
        return output.compile_to_callable(self._inputs, hl.get_host_target())

    def _function(self, values: list[Expression]) -> hl.Func:
        function = hl.Func()
        function[tuple(flip(self._axes))] = tuple(values) if len(values) > 1 else values[0]
        return function

    def _input(self) -> Expression:
        image = hl.ImageParam(element_type(self._problem), self._problem.rank)
        fix_strides(image, self._layout.padded[0])
        fix_bounds(image, self._layout.padded[0], self._layout.ghosts)
        self._inputs.append(image)
        return image[tuple(flip(self._axes))]

    def _define_sweeps(self, with_change: bool) -> tuple[list[hl.Func], hl.Func]:
        workload = self._problem.workload
        sources = {
            name: self._function([self._input() for _ in range(workload.components)])
            for name in workload.fields
        }
        stages = []
        for _ in range(self._schedule.depth - 1):
            values = workload.scheme(Algebra(self._problem, self._axes, sources))
            stages.append(self._function([self._zero_outside(value) for value in values]))
            history = [stages[-1], *(sources[name] for name in workload.levels)]
            sources = sources | dict(zip(workload.levels, history))

        values = workload.scheme(Algebra(self._problem, self._axes, sources))
        before = components_at(sources[workload.levels[0]], self._axes)
        if with_change:
            changes = [hl.abs(new - old) for new, old in zip(values, before)]
            values.append(reduce(hl.max, changes))
        elif len(workload.levels) > 1 and stages:
            values += before
        return stages, self._function(values)

    def _zero_outside(self, value: Expression) -> Expression:
        """A periodic grid needs no test, since its ghost cells are as deep as the pass reads."""
        if self._problem.workload.periodic:
            return value
        tests = [(axis >= 0) & (axis < size) for axis, size in zip(self._axes, self._problem.shape)]
        return hl.select(reduce(and_, tests), value, hl.cast(element_type(self._problem), 0))

    def _schedule_stage(self, stage: hl.Func, output: hl.Func, task: hl.Var) -> None:
        stage.store_at(output, task).store_in(hl.MemoryType.Heap)
        stage.compute_at(output, self._axes[0] if self._schedule.slide else task)
        if self._schedule.slide:
            self._fold(stage)
        # Whole aligned vectors add redundant points, but measured no slower than shifted ones.
        stage.align_bounds(self._axes[-1], lanes(self._problem))
        self._vectorize(stage, hl.TailStrategy.RoundUp)

    def _fold(self, stage: hl.Func) -> None:
        """Left to itself, Halide folds only some windows of a chain, and takes thrice as long."""
        stride = self._schedule.rows if self._problem.rank == 2 else 1
        reach = round_up(self._problem.workload.radius, stride)
        if stride > 1:
            stage.align_bounds(self._axes[0], stride)
        stage.fold_storage(self._axes[0], stride + 2 * reach)

    def _tile(self, output: hl.Func) -> hl.Var:
        """Gives the parallel loop over tiles. The axes then name the loops within a tile."""
        outer = [hl.Var() for _ in self._axes]
        extents = zip(self._axes, outer, self._problem.shape, self._schedule.tile)
        for axis, tiles, size, extent in extents:
            output.bound(axis, 0, size)
            output.split(axis, tiles, axis, min(extent or size, size), hl.TailStrategy.GuardWithIf)
        output.reorder(*flip(outer + self._axes))
        task = outer[-1]
        for tiles in flip(outer[:-1]):
            output.fuse(task, tiles, task)
        output.parallel(task)
        return task

    def _vectorize(self, function: hl.Func, tail: hl.TailStrategy) -> None:
        lane, row = hl.Var(), hl.Var()
        function.split(self._axes[-1], self._axes[-1], lane, lanes(self._problem), tail)
        function.vectorize(lane)
        if self._schedule.rows > 1:
            function.split(self._axes[-2], self._axes[-2], row, self._schedule.rows, tail)
            function.reorder(lane, row, *flip(self._axes)).unroll(row)
