"""Reads plots back with Pillow, and writes the kinds of PNG file that Pillow cannot."""

import struct
import zlib

import numpy as np
from PIL import Image


class Plot:
    """A picture, with its panel and its bar found by their black frames."""

    def __init__(self, path: str) -> None:
        self.rgb = np.array(Image.open(path).convert("RGB")).astype(int)
        black = self.rgb.sum(2) == 0
        sides = np.flatnonzero(black[50:100].all(0))
        framed = []
        for left, right in zip(sides[::2], sides[1::2]):
            top, bottom = np.flatnonzero(black[:, left:right].all(1))
            framed.append(self.rgb[top + 1 : bottom, left + 1 : right])
        self.panel = framed[0]
        self.bar = framed[-1][::-1, 0]
        self.beside = self.rgb[:, sides[1] :]

    def shares(self, nx: int, ny: int) -> np.ndarray:
        """Where each cell's colour lies on the bar, from 0 to 1, or NaN if it is red."""
        height, width, _ = self.panel.shape
        columns = ((np.arange(nx) + 0.5) * width / nx).astype(int)
        rows = ((np.arange(ny) + 0.5) * height / ny).astype(int)
        cells = self.panel[::-1][rows][:, columns].transpose(1, 0, 2)
        places = abs(cells[:, :, None] - self.bar).sum(3).argmin(2)
        is_red = cells[..., 0] > cells[..., 1] + 150
        return np.where(is_red, np.nan, places / (len(self.bar) - 1))

    def inks(self) -> list:
        """The colours of the legend, from the top."""
        coloured = [tuple(pixel) for pixel in self.beside[np.ptp(self.beside, 2) > 0]]
        return [ink for ink in dict.fromkeys(coloured) if coloured.count(ink) > 60]

    def line(self, ink: tuple) -> np.ndarray:
        """Which pixels of the panel have that colour, by x and then by y upwards."""
        return (self.panel == ink).all(2)[::-1].T


def spanned(values: np.ndarray) -> np.ndarray:
    return (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values))


def expect(path: str, shares: np.ndarray) -> None:
    np.testing.assert_allclose(Plot(path).shares(*shares.shape), shares, atol=0.008, err_msg=path)


GREY, RGB, PALETTE, GREY_ALPHA, RGB_ALPHA = 0, 2, 3, 4, 6

# The first row and column of each interlaced pass, and the steps between its rows and columns.
PASSES = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2),
          (1, 0, 2, 1)]


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_header(width: int, height: int, depth: int, kind: int, interlaced: bool) -> bytes:
    fields = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", fields)


def png_bytes(samples: np.ndarray, depth: int, kind: int, interlaced: bool, extra: bytes) -> bytes:
    """`samples` is indexed by row from the top, by column and by channel."""
    data = b""
    for row, column, row_step, column_step in PASSES if interlaced else [(0, 0, 1, 1)]:
        for line in samples[row::row_step, column::column_step]:
            bits = line.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
            data += b"\0" + np.packbits(bits).tobytes() if line.size else b""
    header = png_header(samples.shape[1], len(samples), depth, kind, interlaced)
    return header + extra + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b"")
