"""Find lasting changes that come too quickly for the keys: a new storey, a rising tide, a nudged camera.

The running median is followed there. The places are chosen once for each key and span, since a choice made afresh for
each frame would pop.
"""

import cv2
import numpy as np

from mdcore.trend.planes import Field, Picture, Plane, dilated, mismatch, ramp, ranked, soft, warp
from mdcore.trend.running import PATCH, Median, shapes
from mdcore.trend.small import Small
from mdcore.trend.taming import Ground, contrast_of, unexplained

F = np.float32

GRAIN = 2
"""The error that grain leaves."""

FAR_BETTER, VOTES = (5, 12), (0.18, 0.35)
"""The median takes over if it explains this share of the frames this many times better than the steady picture does."""

FADE_SIZE = 25
"""In cells. A steady change of light that is broader than this is no reason to leave the keys."""

BETTER, ELBOW_ROOM = (2, 5), 15
"""A moving thing that is explained this many times better keeps a square of this many cells from the median."""

CHANGED = (0.5, 0.8)
"""Two keys show different things if they differ by this share of their contrast."""

STIFF, BROAD = 6, 4
"""In cells: the blur of a warp that bends nothing, and of the errors that tell whether a key is like any frame."""

UNLIKE, FAINT, UNLIKE_SHARE = (0.7, 1.7), 20, (0.03, 0.15)
"""A key is mangled where its error is this many times the jitter plus this much, in this share of the cells around."""


def lasting_places(
    steady: Picture, moving: Plane, smalls: list[Small], fields: list[Field], medians: list[Median], steps: list[int]
) -> Plane:
    """1 where frames agree far better with their running medians than with the `steady` picture at step 0.

    That is blurred like `Small.smooth`, and `fields` lead from it. The lists cover the frames at `steps`, which ascend.
    """
    fade = soft(cv2.subtract(medians[-1].picture, medians[0].picture, dtype=cv2.CV_32F), FADE_SIZE)
    # Passers-by may be in half of the frames.
    usual = 2 * ranked(np.array([running.error for running in medians]), len(medians) // 4) + F(GRAIN)
    votes, against = np.zeros_like(usual), np.zeros_like(usual)
    for small, field, running, step in zip(smalls, fields, medians, steps, strict=True):
        expected = cv2.addWeighted(steady, 1, fade, step / max(1, steps[-1] - steps[0]), 0, dtype=cv2.CV_8U)
        error = mismatch(warp(small.smooth, field), expected, PATCH)
        votes += ramp(error / np.maximum(running.error, usual), *FAR_BETTER)
        against += ramp(running.error / (error + F(5 * GRAIN)), *BETTER)
    return ramp(soft((votes - dilated(against * moving, ELBOW_ROOM)) / len(steps), 2), *VOTES)


def mangled_places(steady: Picture, smalls: list[Small], fields: list[Field], medians: list[Median]) -> Plane:
    """1 where nothing jitters, and yet `steady` is like none of the frames: following a waterline has torn it."""
    ours, frames = shapes(steady), zip(smalls[::2], fields[::2], strict=True)
    likenesses = [warp(small.smooth, soft(field, STIFF)) for small, field in frames]
    error = np.min([soft(mismatch(ours, shapes(other), PATCH), BROAD) for other in likenesses], axis=0)
    jitter = ranked(np.array([running.jitter for running in medians]), len(medians) * 2 // 5)
    return ramp(soft(ramp(error / (jitter + F(FAINT)), *UNLIKE), 5), *UNLIKE_SHARE)


def changed_places(keys: tuple[Small, Small], grounds: tuple[Ground, Ground]) -> Plane:
    """1 where both keys show a fixed thing, but not the same one."""
    apart = ramp(unexplained(keys[0].even, keys[1].even) / (contrast_of(keys[0].even) + 3), *CHANGED)
    changed = ramp(soft(apart * np.minimum(grounds[0].fixed, grounds[1].fixed), 2), 0.2, 0.5)
    return soft(changed * (1 - dilated(np.maximum(grounds[0].moving, grounds[1].moving), ELBOW_ROOM)), 1)
