"""Carry the edge of a shadow across the scene. Keys smear it, and a dissolve only fades it out here and in there.

Light is the logarithm of brightness, on squares of 2 x 2 cells.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import Planes, lerp, placement, whole, widened_rows
from mdcore.compute.jit import inline, kernel
from mdcore.compute.lanes import add, level, mul, shift_down, to_word
from mdcore.compute.proxy import Proxy
from mdcore.trend.planes import Field, Picture, Plane, box, enlarged, median, reduced, soft, standing_out, warp

F = np.float32

SQUARE = 2
BLACK = 4
"""8-bit levels added first, since the logarithm of black is all noise."""

ROUGH = 0.015
"""Light is smooth. A difference that varies this much from square to square is a different thing."""

FLICKER_SIZE = 10
"""In squares. Whatever is broader, and not in the running median, is flicker."""

FILL = 1.5
"""In squares: the blur that fills in behind passers-by."""

DOUBT = 0.6
"""Times the median squared jerk of some frames, this is about the variance of their median times their number."""

GAIN_BITS = 10


def light_of(smooth: Picture) -> Plane:
    return cv2.log(reduced(cv2.cvtColor(smooth, cv2.COLOR_RGBA2GRAY).astype(F), SQUARE) + BLACK)


def _spread(change: Plane, sigma: float) -> Plane:
    """A blur of the part of a change that is light."""
    roughness = box((change - box(change, 3)) ** 2, 3) / F(ROUGH**2)
    weight = 1 / (1 + roughness * roughness)
    return soft(change * weight, sigma) / (soft(weight, sigma) + F(0.03))


def steady_light(smooth: Picture, running_median: Picture) -> Plane:
    """A frame's light without its flicker."""
    light = light_of(smooth)
    return light - _spread(light - light_of(running_median), FLICKER_SIZE)


def missing_light(trend: Picture, lights: list[Plane], ways: list[Field], steps: list[int]) -> Plane:
    """What the frames agree that `trend` lacks. `lights` are from `steady_light`, and `ways` lead to their frames."""
    if len(steps) < 3:
        return np.zeros_like(lights[0])
    base, order = light_of(trend), np.argsort(steps)
    changes = np.array([_spread(warp(lights[i], reduced(ways[i], SQUARE) / SQUARE) - base, FILL) for i in order])
    distances = np.abs(np.sort(steps))
    centred = distances <= max(min(distances[0], distances[-1]), np.sort(distances)[2])
    change = soft(median(changes[centred]), 0.7)
    # Dappled light differs from frame to frame, and its median is not to be believed.
    doubt = median(np.diff(changes, 2, axis=0) ** 2) * F(DOUBT / centred.sum())
    return change * standing_out(soft(change * change, 4), soft(doubt, 4))


def relit(picture: Picture, light: Plane) -> Picture:
    gain = enlarged(np.exp(light), SQUARE, picture.shape)
    return cv2.multiply(picture, cv2.merge([gain] * 4), dtype=cv2.CV_8U)


def relight(trend: Proxy, light: Plane, cell: int) -> None:
    cells = placement(trend.shape[0], SQUARE * cell), placement(trend.shape[1], SQUARE * cell)
    _relight(whole(np.exp(light), 1 << GAIN_BITS)[None], *cells, trend)


@inline
def _gained(word: int, channel: int, gain: int) -> int:
    return shift_down(add(mul(level(word, channel), gain), 1 << GAIN_BITS - 1), GAIN_BITS)


@kernel
def _relight(gains: Planes, down: NDArray, across: NDArray, trend: Proxy) -> None:
    carried = np.empty((2, 1, trend.shape[1]), np.int16)
    for y in range(trend.shape[0]):
        (above, below), part, row = widened_rows(gains, y, down, across, carried), down[2, y], trend[y]
        for x in range(row.size):
            word, gain = row[x], lerp(above[0, x], below[0, x], part)
            row[x] = to_word(_gained(word, 0, gain), _gained(word, 1, gain), _gained(word, 2, gain))
