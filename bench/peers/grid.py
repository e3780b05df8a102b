"""Arrays with ghost cells, laid out as well as stenjit lays out its own."""

import itertools
import math
import mmap

import numpy as np

from peers.solver import Array
from peers.workloads import Problem

LINE_BYTES = 64
PAGE_LINES = 64
# Successive grids start this many lines further into a page, against cache aliasing.
STAGGER_LINES = 13

_grid_numbers = itertools.count()


def odd_lines(elements: int, line: int) -> int:
    """Rounds up to an odd number of cache lines, a stride that uses every set of a cache."""
    return (math.ceil(elements / line) | 1) * line


def huge_page_zeros(elements: int, dtype: str) -> Array:
    size = elements * np.dtype(dtype).itemsize
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    memory.madvise(mmap.MADV_HUGEPAGE)
    array = np.frombuffer(memory, dtype)
    array.fill(0)
    return array


def aligned_zeros(shape: tuple[int, ...], dtype: str, aligned_index: int) -> Array:
    """An array in which element `aligned_index` of every row starts a cache line."""
    item_bytes = np.dtype(dtype).itemsize
    line = LINE_BYTES // item_bytes
    strides = [1]
    for extent in reversed(shape):
        strides.insert(0, odd_lines(extent * strides[0], line))
    stagger = next(_grid_numbers) * STAGGER_LINES % PAGE_LINES
    start = stagger * line + -aligned_index % line
    memory = huge_page_zeros(start + strides[0] + line, dtype)
    byte_strides = [stride * item_bytes for stride in strides[1:]]
    return np.lib.stride_tricks.as_strided(memory[start:], shape, byte_strides)


def copy(target: Array, source: Array) -> None:
    """Treats each short row as one element, or NumPy would spend its time starting loops."""
    if target.strides[0] == target.itemsize:
        row = np.dtype((np.void, len(target) * target.itemsize))
        target, source = target.swapaxes(0, -1).view(row), source.swapaxes(0, -1).view(row)
    target[...] = source


class Grid:
    """`padded` and `interior` are views of it, with the components first."""

    def __init__(self, problem: Problem, ghosts: tuple[int, ...], components: int) -> None:
        self.ghosts = ghosts
        extents = (size + 2 * ghost for size, ghost in zip(problem.shape, ghosts))
        self.padded = aligned_zeros((components, *extents), problem.dtype, ghosts[-1])
        inside = (slice(ghost, ghost + size) for size, ghost in zip(problem.shape, ghosts))
        self.interior = self.padded[(slice(None), *inside)]

    def wrap(self, component: int, width: int) -> None:
        """Fills `width` layers of one component's ghost cells periodically."""
        for axis, ghost in enumerate(self.ghosts):
            layers = self.padded[component].swapaxes(0, axis)
            end = len(layers) - ghost
            copy(layers[ghost - width : ghost], layers[end - width : end])
            copy(layers[end : end + width], layers[ghost : ghost + width])
