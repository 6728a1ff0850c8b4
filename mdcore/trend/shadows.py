"""Carry the edge of a shadow across the scene. Keys smear it, and a dissolve only fades it out here and in there.

Light is the logarithm of brightness, on squares of 2 x 2 cells.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import Planes, lerp, placement, to_fixed, widened_rows
from mdcore.compute.guide import Guide
from mdcore.compute.images import Field, Plane, Rgba, blur, box_blur, downsampled, median, upsampled, warp, wiener_gain
from mdcore.compute.int32 import add, level, mul, shift_down, to_word
from mdcore.compute.jit import inline, kernel

F = np.float32

SQUARE = 2
BLACK = 4
"""8-bit levels added first, since the logarithm of black is all noise."""

ROUGH = 0.015
"""Light is smooth. A difference that varies this much from square to square is a different thing."""

FLICKER_SIZE = 10
"""In squares. Whatever is broader, and not in the running median, is flicker."""

FILL_SIGMA = 1.5
"""In squares: the blur that fills in behind passers-by."""

MEDIAN_VARIANCE = 0.6
"""Times the median squared jerk of some frames, this is about the variance of their median times their number."""

GAIN_BITS = 10


def light_of(smooth: Rgba) -> Plane:
    return cv2.log(downsampled(cv2.cvtColor(smooth, cv2.COLOR_RGBA2GRAY).astype(F), SQUARE) + BLACK)


def _spread(change: Plane, sigma: float) -> Plane:
    """A blur of the part of a change that is light."""
    roughness = box_blur((change - box_blur(change, 3)) ** 2, 3) / F(ROUGH**2)
    weight = 1 / (1 + roughness * roughness)
    return blur(change * weight, sigma) / (blur(weight, sigma) + F(0.03))


def steady_light(smooth: Rgba, running_median: Rgba) -> Plane:
    """A frame's light without its flicker."""
    light = light_of(smooth)
    return light - _spread(light - light_of(running_median), FLICKER_SIZE)


def missing_light(trend: Rgba, lights: list[Plane], flows: list[Field], steps: list[int]) -> Plane:
    """What the frames agree that `trend` lacks. `lights` are from `steady_light`, and `flows` lead to their frames."""
    if len(steps) < 3:
        return np.zeros_like(lights[0])
    base, order = light_of(trend), np.argsort(steps)
    changes = np.array(
        [_spread(warp(lights[i], downsampled(flows[i], SQUARE) / SQUARE) - base, FILL_SIGMA) for i in order]
    )
    distances = np.abs(np.sort(steps))
    centred = distances <= max(min(distances[0], distances[-1]), np.sort(distances)[2])
    change = blur(median(changes[centred]), 0.7)
    # Dappled light differs from frame to frame, and its median is not to be believed.
    variance = median(np.diff(changes, 2, axis=0) ** 2) * F(MEDIAN_VARIANCE / centred.sum())
    return change * wiener_gain(blur(change * change, 4), blur(variance, 4))


def relit(picture: Rgba, light: Plane) -> Rgba:
    gain = upsampled(np.exp(light), SQUARE, picture.shape)
    return cv2.multiply(picture, cv2.merge([gain] * 4), dtype=cv2.CV_8U)


def apply_shadows(trend: Guide, light: Plane, cell: int) -> None:
    cells = placement(trend.shape[0], SQUARE * cell), placement(trend.shape[1], SQUARE * cell)
    _apply_shadows(to_fixed(np.exp(light), 1 << GAIN_BITS)[None], *cells, trend)


@inline
def _gained(word: int, channel: int, gain: int) -> int:
    return shift_down(add(mul(level(word, channel), gain), 1 << GAIN_BITS - 1), GAIN_BITS)


@kernel
def _apply_shadows(gains: Planes, down: NDArray, across: NDArray, trend: Guide) -> None:
    row_cache = np.empty((2, 1, trend.shape[1]), np.int16)
    for y in range(trend.shape[0]):
        (above, below), part, row = widened_rows(gains, y, down, across, row_cache), down[2, y], trend[y]
        for x in range(row.size):
            word, gain = row[x], lerp(above[0, x], below[0, x], part)
            row[x] = to_word(_gained(word, 0, gain), _gained(word, 1, gain), _gained(word, 2, gain))
