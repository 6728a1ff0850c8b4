"""A frame at one pixel per cell."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.images import Rgba, blur
from mdcore.compute.int32 import level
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
    out = np.zeros((-(-guide.shape[0] // cell), -(-guide.shape[1] // cell), 4), np.uint8)
    _to_cells(guide, cell, out)
    return out


@kernel
def _to_cells(guide: Guide, cell: int, out: Rgba) -> None:
    rows, columns = guide.shape
    sums = np.empty(columns, np.int32)
    for row in range(out.shape[0]):
        height = min(cell, rows - row * cell)
        for channel in range(3):
            for x in range(columns):
                sums[x] = 0
            for y in range(row * cell, row * cell + height):
                for x in range(columns):
                    sums[x] += level(guide[y, x], channel)
            for column in range(out.shape[1]):
                width, block = min(cell, columns - column * cell), 0
                for x in range(width):
                    block += sums[np.uint32(column * cell + x)]
                mean = np.float32(block) / np.float32(4 * width * height)
                out[row, column, channel] = min(255, int(mean + np.float32(0.5)))
