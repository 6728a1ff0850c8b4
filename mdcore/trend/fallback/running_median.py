"""The running median. It keeps every change that goes one way, so it stands in where the keys are too slow."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import blended
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, Rgba, blur, dilated, local_mse, median, upsampled_weight
from mdcore.frames.low_res import LowResFrame
from mdcore.trend.merge import warped_median
from mdcore.trend.shadows import steady_light

F = np.float32

ERROR_PATCH = 5
"""Errors are in squared levels over this many cells square."""

SHAPE_SIZE, SWAY_ROOM = 5, 21
"""In cells: anything broader than the first may be flicker, and a leaf sways within a square of the second."""

MEDIAN_FRAMES = 13
"""Near the end of a shot the median takes fewer, since it lags unless it sees as many on either side."""

CENTRE_REACH = 0.6
FEWEST_IN_CENTRE = 11
"""Frames are judged by a median of this share of the time scale each way, and of enough to outvote a crowd."""

SAME, CLEARLY = 40, 4
"""A frame shows a known state if its error is under the first, and this many times less than against its median."""

PLAIN = 30
"""A patch whose texture has less power than this matches some state by chance whenever the light flickers."""


@dataclass(frozen=True)
class RunningMedian:
    """All but the picture is about the frame that it is centred on."""

    picture: Rgba
    error: Plane
    jitter: Plane
    """The largest error nearby that flicker does not account for."""
    light: Plane


def centre_reach(time_scale: int) -> int:
    """No frame that `centred` picks is further away than this."""
    return max(int(time_scale * CENTRE_REACH), min(FEWEST_IN_CENTRE - 1, time_scale))


def centred(steps: NDArray, time_scale: int) -> NDArray[np.bool_]:
    """Which frames to take a median of. It keeps a lasting change sharp in time if it sees as many on either side."""
    balanced = min(-steps[0], steps[-1], time_scale * CENTRE_REACH)
    fewest = min(len(steps), FEWEST_IN_CENTRE, time_scale + 1)
    return np.abs(steps) <= max(balanced, np.sort(np.abs(steps))[fewest - 1])


def high_pass(picture: Rgba) -> Rgba:
    return cv2.addWeighted(picture, 1, blur(picture, SHAPE_SIZE), -1, 128)


def running_median(own: LowResFrame, low_res_frames: list[LowResFrame]) -> RunningMedian:
    picture = median(np.array([low_res.smooth for low_res in low_res_frames]))
    jitter = dilated(local_mse(high_pass(own.smooth), high_pass(picture), ERROR_PATCH), SWAY_ROOM)
    return RunningMedian(
        picture, local_mse(own.smooth, picture, ERROR_PATCH), jitter, steady_light(own.smooth, picture)
    )


def out_of_step(own: LowResFrame, states: list[Rgba], still: Plane) -> Plane:
    """1 where passers-by have tipped a frame's median, `states[0]`, and the frame clearly shows another of `states`."""
    errors = [local_mse(own.smooth, state, 3) for state in states]
    least = np.min(errors, axis=0)
    textured = local_mse(own.smooth, blur(own.smooth, 3), 9) > PLAIN
    return still * (textured & (least < SAME) & (least * F(CLEARLY) + F(SAME) < errors[0]))


def follow(trend: Guide, share: Plane, own_share: Plane, frames: list[Guide], steps: list[int], cell: int) -> Guide:
    """Move `trend` by `share` towards the median of `frames`, which are in order of nearness, or towards the first."""
    wanted = upsampled_weight(share, cell, trend.shape)
    count = min(MEDIAN_FRAMES, max(FEWEST_IN_CENTRE, 2 * min(-min(steps), max(steps)) + 1))
    middle = warped_median(frames[:count], None, cell, wanted)
    return blended(trend, blended(middle, frames[0], upsampled_weight(own_share, cell, trend.shape)), wanted)
