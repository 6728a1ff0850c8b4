"""A frame at one pixel per cell."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.images import Rgba, blur, words
from mdcore.compute.int32 import add, byte, least, level, narrow, to_word
from mdcore.compute.jit import kernel
from mdcore.compute.patch import PATCH

NODE = 4
"""Cells between the nodes of the flow's mesh. Each lies in the middle of its square of cells."""

RIM = PATCH
"""Cells of repeated edge around each level of a pyramid."""

PYRAMID_LEVELS, SMALLEST_LEVEL = 5, 12


@dataclass(frozen=True)
class LowResFrame:
    colour: Rgba
    smooth: Rgba
    """The same, blurred just enough to hide grain."""
    pyramid: list[Rgba]
    """Normalised and in several sizes, for the flow."""

    @property
    def normalised(self) -> Rgba:
        return self.pyramid[0][RIM:, RIM:][: self.colour.shape[0], : self.colour.shape[1]]


def normalise(picture: NDArray[np.uint8], sigma: float, lift: int) -> NDArray[np.uint8]:
    """With the local brightness divided out, so that flicker and shadows do not mislead.

    `lift` is added first, so that noise in the blacks is not blown up.
    """
    lifted = picture.astype(np.float32) + lift
    return cv2.convertScaleAbs(lifted / blur(lifted, sigma), alpha=128)


def pyramid(picture: Rgba) -> list[Rgba]:
    """Each is half the size of the one before, and padded to whole nodes and a rim."""
    halves = [picture]
    while len(halves) < PYRAMID_LEVELS and min(halves[-1].shape[:2]) >= 2 * SMALLEST_LEVEL:
        halves.append(cv2.pyrDown(halves[-1]))
    return [
        cv2.copyMakeBorder(h, RIM, RIM + -len(h) % NODE, RIM, RIM + -h.shape[1] % NODE, cv2.BORDER_REPLICATE)
        for h in halves
    ]


def low_res_frame(colour: Rgba) -> LowResFrame:
    structure = normalise(colour, sigma=5, lift=32)
    structure[..., 3] = 0
    return LowResFrame(colour, blur(colour, 1), pyramid(structure))


def to_cells(guide: Guide, cell: int) -> Rgba:
    out = np.empty((-(-guide.shape[0] // cell), -(-guide.shape[1] // cell), 4), np.uint8)
    _to_cells(guide, cell, words(out))
    return out


@kernel
def _to_cells(guide: Guide, cell: int, out: NDArray) -> None:
    rows, columns = guide.shape
    count, half = out.shape[1], np.float32(0.5)
    down, across = np.empty((3, count * cell), np.int32), np.empty((3, count), np.int32)
    widths = np.minimum(cell, columns - np.arange(count) * cell).astype(np.float32)
    red, green, blue = down[0], down[1], down[2]
    for row in range(out.shape[0]):
        height = min(cell, rows - row * cell)
        down[:] = 0
        for y in range(row * cell, row * cell + height):
            line = guide[y]
            for x in range(columns):
                red[x], green[x] = add(red[x], level(line[x], 0)), add(green[x], level(line[x], 1))
                blue[x] = add(blue[x], level(line[x], 2))
        across[:] = 0
        for x in range(cell):
            for column in range(count):
                at = np.uint64(column * cell + x)
                across[0, column] += red[at]
                across[1, column] += green[at]
                across[2, column] += blue[at]
        for column in range(count):
            word, area = 0, np.float32(4 * height) * widths[column]
            for channel in range(3):
                word |= least(255, narrow(np.float32(across[channel, column]) / area + half)) << 8 * channel
            out[row, column] = word


@kernel
def as_guide(colours: NDArray) -> Guide:
    """From the `words` of a picture, with a pixel for each cell."""
    out = np.empty_like(colours)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = to_word(4 * byte(colours[y, x], 0), 4 * byte(colours[y, x], 1), 4 * byte(colours[y, x], 2))
    return out
