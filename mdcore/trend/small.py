"""A frame at one pixel per cell."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.compute.lanes import level
from mdcore.compute.proxy import Proxy
from mdcore.trend.matching import RIM, layers
from mdcore.trend.planes import Picture, soft


@dataclass(frozen=True)
class Small:
    colour: Picture
    smooth: Picture
    """The same, blurred just enough to hide grain."""
    layers: list[Picture]
    """Evened and in several sizes, for the flow."""

    @property
    def even(self) -> Picture:
        return self.layers[0][RIM:, RIM:][: self.colour.shape[0], : self.colour.shape[1]]


def evened(picture: NDArray[np.uint8], sigma: float, lift: int) -> NDArray[np.uint8]:
    """With the local brightness divided out, so that flicker and shadows do not mislead.

    `lift` is added first, so that noise in the blacks is not blown up.
    """
    lifted = picture.astype(np.float32) + lift
    return cv2.convertScaleAbs(lifted / soft(lifted, sigma), alpha=128)


def describe(colour: Picture) -> Small:
    even = evened(colour, sigma=5, lift=32)
    even[..., 3] = 0
    return Small(colour, soft(colour, 1), layers(even))


def shrink(proxy: Proxy, cell: int) -> Picture:
    out = np.zeros((-(-proxy.shape[0] // cell), -(-proxy.shape[1] // cell), 4), np.uint8)
    _shrink(proxy, cell, out)
    return out


@kernel
def _shrink(proxy: Proxy, cell: int, out: Picture) -> None:
    rows, columns = proxy.shape
    sums = np.empty(columns, np.int32)
    for row in range(out.shape[0]):
        height = min(cell, rows - row * cell)
        for channel in range(3):
            for x in range(columns):
                sums[x] = 0
            for y in range(row * cell, row * cell + height):
                for x in range(columns):
                    sums[x] += level(proxy[y, x], channel)
            for column in range(out.shape[1]):
                width, block = min(cell, columns - column * cell), 0
                for x in range(width):
                    block += sums[np.uint32(column * cell + x)]
                mean = np.float32(block) / np.float32(4 * width * height)
                out[row, column, channel] = min(255, int(mean + np.float32(0.5)))
