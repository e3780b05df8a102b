"""The start-up problem in either release of pystencils, with the quickest options to compile."""

import numpy as np
import pystencils as ps

from peers.first_result.problem import DIFFUSION, STEPS, fill_ghosts, hot_spot, print_heat


def with_openmp() -> ps.CreateKernelConfig:
    if ps.__version__.startswith("1."):
        return ps.CreateKernelConfig(cpu_openmp=True)
    config = ps.CreateKernelConfig()
    config.cpu.openmp.enable = True
    return config


def main() -> None:
    present = np.pad(hot_spot(), 1)
    following = np.zeros_like(present)
    old, new = ps.fields("old, new: [2D]", old=present, new=following)
    laplacian = old[-1, 0] + old[1, 0] + old[0, -1] + old[0, 1] - 4 * old.center
    update = ps.Assignment(new.center, old.center + DIFFUSION * laplacian)
    kernel = ps.create_kernel([update], config=with_openmp()).compile()
    for _ in range(STEPS):
        fill_ghosts(present)
        kernel(old=present, new=following)
        present, following = following, present
    print_heat(present[1:-1, 1:-1])


if __name__ == "__main__":
    main()
