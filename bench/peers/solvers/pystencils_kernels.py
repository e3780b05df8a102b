"""Fields and kernels in either release of pystencils, whose options differ."""

from collections.abc import Callable
from typing import Any

import pystencils as ps

from peers.grid import Grid
from peers.machine import processor_field
from peers.solver import Array, Variant
from peers.workloads import Problem

IS_RELEASE_1 = ps.__version__.startswith("1.")

Kernel = Callable[..., None]


def allocate(problem: Problem, components: int) -> Grid:
    return Grid(problem, (problem.workload.radius,) * problem.rank, components)


def components_last(array: Array) -> Array:
    """The view that pystencils takes. In memory, the components stay apart: its `fzyx` layout."""
    return array.transpose(*range(1, array.ndim), 0)


def field(name: str, grid: Grid) -> ps.Field:
    """A field whose shape and strides are constants in the generated code."""
    return ps.Field.create_from_numpy_array(name, components_last(grid.padded), index_dimensions=1)


def compile_kernel(assignments: Any, problem: Problem, variant: Variant) -> Kernel:
    configure = configure_release_1 if IS_RELEASE_1 else configure_release_2
    return ps.create_kernel(assignments, config=configure(problem, variant)).compile()


def compile_plane_copy(problem: Problem) -> Kernel:
    """Copies between planes of any shape and strides, on all threads."""
    origin, destination = ps.fields(f"origin, destination: {problem.dtype}[2D]")
    config = ps.CreateKernelConfig(cpu_openmp=True) if IS_RELEASE_1 else ps.CreateKernelConfig()
    if not IS_RELEASE_1:
        config.cpu.openmp.enable = True
    copy = ps.Assignment(destination.center, origin.center)
    return ps.create_kernel([copy], config=config).compile()


def instruction_set(narrow: bool) -> str:
    """Given AVX-512, release 1's own choice is the narrow form, with vectors of 256 bits."""
    has_avx512 = "avx512f" in processor_field("flags").split()
    if has_avx512:
        return "avx512vl" if narrow else "avx512"
    return "best"


def configure_release_1(problem: Problem, variant: Variant) -> ps.CreateKernelConfig:
    vectorization = {
        "instruction_set": instruction_set(variant.get("narrow", False)),
        "assume_aligned": True,
        "assume_inner_stride_one": True,
        "assume_sufficient_line_padding": False,
        "nontemporal": variant.get("nontemporal", False),
    }
    return ps.CreateKernelConfig(
        data_type=problem.dtype,
        default_number_float=problem.dtype,
        ghost_layers=problem.workload.radius,
        cpu_openmp=True,
        cpu_blocking=tuple(variant.get("block", ())) or None,
        cpu_vectorize_info=vectorization,
    )


def configure_release_2(problem: Problem, variant: Variant) -> ps.CreateKernelConfig:
    config = ps.CreateKernelConfig(
        target=ps.Target.auto_cpu(),
        default_dtype=problem.dtype,
        ghost_layers=problem.workload.radius,
    )
    config.cpu.openmp.enable = True
    config.cpu.vectorize.enable = True
    config.cpu.vectorize.assume_inner_stride_one = True
    if "block" in variant:
        config.cpu.loop_blocking = tuple(extent or None for extent in variant["block"])
    return config
