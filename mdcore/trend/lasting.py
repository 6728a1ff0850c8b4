"""Follow a lasting change that comes too quickly for the keys: a new storey, a rising tide, a nudged camera.

A median over time keeps every change that goes one way, so it stands in for the trend there. Those places are chosen
at the keys, since a choice made afresh for each frame would pop.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from mdcore.compute.proxy import Proxy
from mdcore.trend.light import steady_light
from mdcore.trend.merge import warped_median
from mdcore.trend.planes import Picture, Plane, blended, enlarged_share, median, mismatch, ramp, ranked, soft
from mdcore.trend.small import Small
from mdcore.trend.taming import Ground, contrast_of, unexplained

F = np.float32

PATCH, GRAIN = 5, 2
"""Errors are in squared levels over this many cells square, and grain leaves this much."""

FAR_BETTER, VOTES = (4, 10), (0.15, 0.3)
"""The median takes over if it explains this share of the frames this many times better than the key does."""

FADE_SIZE = 25
"""In cells. A steady change of light that is broader than this is no reason to leave the keys."""

BETTER, ELBOW_ROOM = (2, 5), 15
"""A moving thing that the key explains this many times better keeps a square of this many cells from the median."""

CHANGED = (0.5, 0.8)
"""Two keys show different things if they differ by this share of their contrast."""

MEDIAN_FRAMES, FEWEST_FRAMES = 13, 9
"""Near the end of a shot the median takes fewer, since it lags unless it sees as many on either side."""

SAME, CLEARLY = 40, 4
"""A frame shows a known state if its error is under the first, and this many times less than against its median."""


@dataclass(frozen=True)
class Median:
    picture: Picture
    error: Plane
    light: Plane
    """The last two are of the frame that it is centred on."""


def running_median(own: Small, smalls: list[Small]) -> Median:
    picture = median(np.array([small.smooth for small in smalls]))
    return Median(picture, mismatch(own.smooth, picture, PATCH), steady_light(own.smooth, picture))


def _around(plane: Plane) -> Plane:
    return cv2.dilate(plane, np.ones((ELBOW_ROOM, ELBOW_ROOM), np.uint8))


def lasting_places(
    steady: Picture, ground: Ground, aligned: list[Picture], medians: list[Median], steps: list[int]
) -> Plane:
    """1 where the frames around a key agree far better with their running medians than with its `steady` picture.

    The pictures are blurred like `Small.smooth`. The lists cover the frames at `steps`, which ascend.
    """
    fade = soft(cv2.subtract(medians[-1].picture, medians[0].picture, dtype=cv2.CV_32F), FADE_SIZE)
    # Passers-by may be in half of the frames.
    usual = 2 * ranked(np.array([running.error for running in medians]), len(medians) // 4) + F(GRAIN)
    votes, against = np.zeros_like(usual), np.zeros_like(usual)
    for picture, running, step in zip(aligned, medians, steps, strict=True):
        expected = cv2.addWeighted(steady, 1, fade, step / max(1, steps[-1] - steps[0]), 0, dtype=cv2.CV_8U)
        error = mismatch(picture, expected, PATCH)
        votes += ramp(error / np.maximum(running.error, usual), *FAR_BETTER)
        against += ramp(running.error / (error + F(5 * GRAIN)), *BETTER)
    return ramp(soft((votes - _around(against * ground.moving)) / len(steps), 2), *VOTES)


def changed_places(keys: tuple[Small, Small], grounds: tuple[Ground, Ground]) -> Plane:
    """1 where both keys show a fixed thing, but not the same one."""
    apart = ramp(unexplained(keys[0].even, keys[1].even) / (contrast_of(keys[0].even) + 3), *CHANGED)
    changed = ramp(soft(apart * np.minimum(grounds[0].fixed, grounds[1].fixed), 2), 0.2, 0.5)
    return soft(changed * (1 - _around(np.maximum(grounds[0].moving, grounds[1].moving))), 1)


def out_of_step(own: Small, states: list[Picture], still: Plane) -> Plane:
    """1 where passers-by have tipped a frame's median, `states[0]`, and the frame clearly shows another of `states`."""
    errors = [mismatch(own.smooth, state, 3) for state in states]
    least = np.min(errors, axis=0)
    return still * ((least < SAME) & (least * F(CLEARLY) + F(SAME) < errors[0]))


def follow(trend: Proxy, share: Plane, own_share: Plane, frames: list[Proxy], steps: list[int], cell: int) -> Proxy:
    """Move `trend` by `share` towards the median of `frames`, which are in order of nearness, or towards the first."""
    wanted = enlarged_share(share, cell, trend.shape)
    count = min(MEDIAN_FRAMES, max(FEWEST_FRAMES, 2 * min(-min(steps), max(steps)) + 1))
    middle = warped_median(frames[:count], None, cell, wanted)
    return blended(trend, blended(middle, frames[0], enlarged_share(own_share, cell, trend.shape)), wanted)
