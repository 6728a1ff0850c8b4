"""The running median. It keeps every change that goes one way, so it stands in where the keys are too slow."""

from dataclasses import dataclass

import cv2
import numpy as np

from mdcore.compute.cells import blended
from mdcore.compute.proxy import Proxy
from mdcore.trend.align import FEWEST_IN_CENTRE
from mdcore.trend.light import steady_light
from mdcore.trend.merge import warped_median
from mdcore.trend.planes import Picture, Plane, dilated, enlarged_share, median, mismatch, soft
from mdcore.trend.small import Small

F = np.float32

PATCH = 5
"""Errors are in squared levels over this many cells square."""

SHAPE_SIZE, SWAY_ROOM = 5, 21
"""In cells: anything broader than the first may be flicker, and a leaf sways within a square of the second."""

MEDIAN_FRAMES = 13
"""Near the end of a shot the median takes fewer, since it lags unless it sees as many on either side."""

SAME, CLEARLY = 40, 4
"""A frame shows a known state if its error is under the first, and this many times less than against its median."""

PLAIN = 30
"""A patch whose texture has less power than this matches some state by chance whenever the light flickers."""


@dataclass(frozen=True)
class Median:
    """All but the picture is about the frame that it is centred on."""

    picture: Picture
    error: Plane
    jitter: Plane
    """The largest error nearby that flicker does not account for."""
    light: Plane


def shapes(picture: Picture) -> Picture:
    return cv2.addWeighted(picture, 1, soft(picture, SHAPE_SIZE), -1, 128)


def running_median(own: Small, smalls: list[Small]) -> Median:
    picture = median(np.array([small.smooth for small in smalls]))
    jitter = dilated(mismatch(shapes(own.smooth), shapes(picture), PATCH), SWAY_ROOM)
    return Median(picture, mismatch(own.smooth, picture, PATCH), jitter, steady_light(own.smooth, picture))


def out_of_step(own: Small, states: list[Picture], still: Plane) -> Plane:
    """1 where passers-by have tipped a frame's median, `states[0]`, and the frame clearly shows another of `states`."""
    errors = [mismatch(own.smooth, state, 3) for state in states]
    least = np.min(errors, axis=0)
    textured = mismatch(own.smooth, soft(own.smooth, 3), 9) > PLAIN
    return still * (textured & (least < SAME) & (least * F(CLEARLY) + F(SAME) < errors[0]))


def follow(trend: Proxy, share: Plane, own_share: Plane, frames: list[Proxy], steps: list[int], cell: int) -> Proxy:
    """Move `trend` by `share` towards the median of `frames`, which are in order of nearness, or towards the first."""
    wanted = enlarged_share(share, cell, trend.shape)
    count = min(MEDIAN_FRAMES, max(FEWEST_IN_CENTRE, 2 * min(-min(steps), max(steps)) + 1))
    middle = warped_median(frames[:count], None, cell, wanted)
    return blended(trend, blended(middle, frames[0], enlarged_share(own_share, cell, trend.shape)), wanted)
