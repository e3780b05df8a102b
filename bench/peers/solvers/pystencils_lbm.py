"""Lattice Boltzmann kernels from lbmpy, with its periodic copies between the steps."""

import itertools
from collections.abc import Iterator

import lbmpy
import numpy as np
from lbmpy.advanced_streaming import Timestep, get_communication_slices
from lbmpy.advanced_streaming.utility import get_accessor, get_timesteps, is_inplace

from peers.schemes import RELAXATION_RATE, VELOCITIES
from peers.solver import Array, Fields, Variant
from peers.solvers.pystencils_kernels import (
    Kernel,
    allocate,
    compile_kernel,
    compile_plane_copy,
    components_last,
    field,
)
from peers.workloads import Problem

Index = tuple[int | slice, ...]


class LbmpySolver:
    def __init__(self, problem: Problem, variant: Variant) -> None:
        components = problem.workload.components
        self.variant = variant
        self._problem = problem
        self._stencil = lbmpy.LBStencil(f"D{problem.rank}Q{components}")
        self._pattern = variant["streaming"]
        self._timesteps = get_timesteps(self._pattern)
        self.least_steps = len(self._timesteps)

        self._source = allocate(problem, components)
        self._target = self._source if is_inplace(self._pattern) else allocate(problem, components)
        self._kernels = [self._compile(timestep) for timestep in self._timesteps]
        self._copies = [self._periodic_copies(timestep.next()) for timestep in self._timesteps]
        self._copy_plane = compile_plane_copy(problem) if problem.rank == 3 else None

    def load(self, fields: Fields) -> None:
        for view, values in zip(self._populations(), fields["f"]):
            view[...] = values

    def run(self, steps: int) -> None:
        phases = itertools.cycle(zip(self._copies, self._kernels))
        for copies, kernel in itertools.islice(phases, steps):
            source = components_last(self._source.padded)
            for origin, destination in copies:
                self._copy(source[(*origin, ...)], source[(*destination, ...)])
            kernel(source=source, target=components_last(self._target.padded))
            self._source, self._target = self._target, self._source

    def answer(self) -> Fields:
        return {"f": np.stack(list(self._populations()))}

    def _copy(self, origin: Array, destination: Array) -> None:
        """lbmpy leaves all these to NumPy, whose one thread is too slow for whole faces."""
        if self._copy_plane and origin.ndim == 2:
            self._copy_plane(origin=origin, destination=destination)
        else:
            destination[...] = origin

    def _compile(self, timestep: Timestep) -> Kernel:
        # The spec's equilibrium is the discrete polynomial, which in D3Q19 is not lbmpy's default.
        method = lbmpy.LBMConfig(
            stencil=self._stencil,
            method=lbmpy.Method.SRT,
            relaxation_rate=RELAXATION_RATE,
            compressible=True,
            zero_centered=False,
            continuous_equilibrium=False,
            streaming_pattern=self._pattern,
            timestep=timestep,
        )
        optimisation = lbmpy.LBMOptimisation(
            symbolic_field=field("source", self._source),
            symbolic_temporary_field=field("target", self._target),
            split=self.variant.get("split", False),
            cse_pdfs=self.variant.get("cse") == "pdfs",
            cse_global=self.variant.get("cse") == "global",
        )
        rule = lbmpy.create_lb_update_rule(lbm_config=method, lbm_optimisation=optimisation)
        return compile_kernel(rule, self._problem, self.variant)

    def _periodic_copies(self, after: Timestep) -> list[tuple[Index, Index]]:
        by_direction = get_communication_slices(
            self._stencil, streaming_pattern=self._pattern, prev_timestep=after
        )
        return list(itertools.chain.from_iterable(by_direction.values()))

    def _populations(self) -> Iterator[Array]:
        """Where the last timestep of a cycle leaves each of the spec's components."""
        accessor = get_accessor(self._pattern, self._timesteps[-1])
        writes = accessor.write(field("source", self._source), self._stencil)
        for velocity in VELOCITIES[self._problem.rank]:
            access = writes[self._stencil.index(velocity)]
            starts = (1 + int(offset) for offset in access.offsets)
            window = (slice(start, start + n) for start, n in zip(starts, self._problem.shape))
            yield self._source.padded[(int(access.index[0]), *window)]
