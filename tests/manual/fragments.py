"""The spec that surrounds each fragment in the manual, found by how the fragment starts."""

PLANE = "axis x = 16 cells from 0 to 1;  axis y = 16 cells from 0 to 1;  scalar dt = 1e-4\n"
TORUS = "axis x = 16 cells periodic;  axis y = 16 cells periodic;  scalar dt = 0.1\n"
STEP = "\nstep { FRAGMENT }"

SURROUNDINGS = {
    "field p, f[9]": PLANE + "FRAGMENT\nstep { p += 1 }",
    "boundary u, v": PLANE + "field u, v, T, f[9]\nFRAGMENT\nstep { T += dt * (T[ix-1] + laplace(u + v)) }",
    "T += dt * sdiff": TORUS + "field T, k" + STEP,
    "record = probe": """
        axis x = 16 cells;  axis z = 16 cells
        field p, rate, T
        axis receiver = 4 nodes from 2 to 8;  axis source = 2 cells;  axis entry = 3 nodes
        field record over receiver;  field strength, sx, sz over source;  field table over entry
        """
    + STEP,
    "let before = T": TORUS + "field T;  scalar change = 0" + STEP,
    "integrate dt with method = rk3": TORUS + "field u, v;  const c = 1" + STEP,
    "integrate dt {": TORUS + "field A, B, C;  const k1 = 1, k2 = 1, T = 1, source = 1" + STEP,
    "integrate dt with method = stiff": TORUS
    + """
        field A, B, C, T;  const heating = 1, cooling = 1
        axis entry = 3 nodes;  field rate_table over entry
        init { A = 1;  T = 1;  rate_table = 0.04 }
        """
    + STEP,
    "solve p": TORUS
    + "field p, T, k, a, b, f, g;  field u staggered x;  field v staggered y"
    + STEP,
    "let g[q < 9] = upstream": """
        include "lbm_d2q9.stencil"
        axis x = 8 cells periodic;  axis y = 8 cells
        field f[9];  boundary f: clamp;  const nu = 0.1
        init { f[q < 9] = 1 / 9 }
        """
    + STEP,
    "ddt(c) = -sdiff(flux_mc": 'include "fluxes.stencil"\n'
    + TORUS
    + "field c;  field u staggered x;  field v staggered y\nstep { integrate dt { FRAGMENT } }",
}


def whole_spec(fragment: str) -> str:
    for start, surroundings in SURROUNDINGS.items():
        if fragment.startswith(start):
            return surroundings.replace("FRAGMENT", fragment)
    raise AssertionError("tests/manual/fragments.py has no spec to surround this fragment")
