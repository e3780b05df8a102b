"""The schedules that the tuning tries for Halide: the best regions of a wider search."""

from peers.solver import Variant


def tiles(depth: int, *tile: int, rows: int = 1) -> Variant:
    return {"depth": depth, "tile": list(tile), "rows": rows}


def window(depth: int, *tile: int, rows: int = 1) -> Variant:
    return tiles(depth, *tile, rows=rows) | {"slide": True}


SCHEDULES = {
    "heat2d": [
        tiles(1, 64, 0, rows=4),
        tiles(4, 32, 1024, rows=8),
        tiles(8, 64, 512, rows=4),
        tiles(8, 64, 512, rows=8),
        tiles(8, 32, 1024, rows=8),
        tiles(16, 96, 256, rows=8),
        window(8, 512, 512, rows=4),
        window(8, 512, 1024, rows=4),
        window(16, 1024, 512, rows=4),
    ],
    "heat3d": [
        tiles(1, 32, 32, 0, rows=2),
        tiles(2, 8, 16, 0, rows=2),
        window(2, 192, 24, 0, rows=2),
        window(4, 192, 12, 0),
        window(4, 192, 16, 0),
        window(4, 192, 16, 0, rows=2),
        window(4, 192, 32, 192, rows=2),
        window(4, 192, 8, 0),
    ],
    "wave3d": [
        tiles(1, 96, 8, 0),
        tiles(1, 96, 16, 0),
        tiles(1, 96, 16, 0, rows=2),
        tiles(1, 192, 32, 0),
        window(2, 192, 16, 0),
    ],
    "d2q9": [
        tiles(1, 64, 0),
        window(2, 256, 1024),
        window(4, 256, 256),
        window(4, 256, 512),
        window(8, 512, 512),
    ],
    "d3q19": [
        tiles(1, 8, 0, 0),
        window(2, 80, 8, 0),
        window(2, 80, 16, 0),
    ],
    "vector_jacobi": [
        tiles(1, 64, 0, rows=2),
        tiles(5, 32, 512, rows=4),
        window(5, 256, 512, rows=2),
        window(5, 256, 1024, rows=4),
        window(10, 512, 512, rows=2),
        window(10, 512, 512, rows=4),
    ],
}
