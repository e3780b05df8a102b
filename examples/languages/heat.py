"""The heat equation on a view of a NumPy array, through ctypes.

The argument is the path of libstenjit.so, unless the loader can find it.
"""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_void_p

import numpy as np
from numpy.typing import NDArray

SJ_F64 = 0
SJ_HOST = 0
RATE = 0.2
STEPS = 100
SPEC = b"""
axis x = 8 cells periodic
axis y = 8 cells periodic
scalar rate = 0
field T
step { T += rate * laplace(T) }
"""


def load(path: str) -> ctypes.CDLL:
    """Declares the types, without which ctypes would cut pointers down to an int."""
    library = ctypes.CDLL(path)
    sizes = POINTER(c_int64)
    library.sj_open_text.argtypes = [c_char_p]
    library.sj_open_text.restype = c_void_p
    library.sj_set.argtypes = [c_void_p, c_char_p, c_double]
    library.sj_bind.argtypes = [c_void_p, c_char_p, c_void_p, c_int, c_int, c_int, sizes, sizes]
    library.sj_run.argtypes = [c_void_p, c_int64]
    library.sj_error.argtypes = [c_void_p]
    library.sj_error.restype = c_char_p
    library.sj_close.argtypes = [c_void_p]
    library.sj_close.restype = None
    return library


def bind(library: ctypes.CDLL, program: int, name: bytes, array: NDArray[np.float64]) -> None:
    """The array must outlive the program. NumPy's strides count bytes, and stenjit's elements."""
    if array.dtype != np.float64 or not array.flags.aligned or not array.flags.writeable:
        raise ValueError("the array must be of float64, aligned and writeable")
    sizes = c_int64 * array.ndim
    shape = sizes(*array.shape)
    strides = sizes(*(stride // array.itemsize for stride in array.strides))
    library.sj_bind(program, name, array.ctypes.data, SJ_F64, SJ_HOST, array.ndim, shape, strides)


def diffuse(library: ctypes.CDLL, temperature: NDArray[np.float64]) -> None:
    program = library.sj_open_text(SPEC)
    try:
        library.sj_set(program, b"nx", temperature.shape[0])
        library.sj_set(program, b"ny", temperature.shape[1])
        library.sj_set(program, b"rate", RATE)
        bind(library, program, b"T", temperature)
        if library.sj_run(program, STEPS) != 0:
            raise RuntimeError(library.sj_error(program).decode())
    finally:
        library.sj_close(program)


def main() -> int:
    library = load(sys.argv[1] if len(sys.argv) > 1 else "libstenjit.so.0")
    nx, ny = 48, 32
    kx, ky = 2 * np.pi / nx, 4 * np.pi / ny
    mode = np.outer(np.sin(kx * np.arange(nx)), np.cos(ky * np.arange(ny)))
    inside = np.pad(mode, 1)[1:-1, 1:-1]
    diffuse(library, inside)

    # Each step multiplies a Fourier mode by the same number.
    gain = 1 - 4 * RATE * (np.sin(kx / 2) ** 2 + np.sin(ky / 2) ** 2)
    error = np.abs(inside - gain**STEPS * mode).max()
    print(f"largest difference from the exact solution: {error:.1e}")
    return 0 if error < 1e-13 else 1


if __name__ == "__main__":
    sys.exit(main())
