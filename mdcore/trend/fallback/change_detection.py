"""Find lasting changes that come too quickly for the keys: a new storey, a rising tide, a nudged camera.

The running median is followed there. The places are chosen once for each key and span, since a choice made afresh for
each frame would pop.
"""

import cv2
import numpy as np

from mdcore.compute.images import (
    Field,
    Plane,
    Rgba,
    blur,
    dilated,
    linstep,
    local_contrast,
    local_mse,
    local_rms,
    ranked,
    warp,
)
from mdcore.frames.low_res import LowResFrame
from mdcore.trend.fallback.running_median import ERROR_PATCH, RunningMedian, high_pass

F = np.float32

NOISE_MSE = 2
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
    steady: Rgba,
    moving: Plane,
    low_res_frames: list[LowResFrame],
    fields: list[Field],
    medians: list[RunningMedian],
    steps: list[int],
) -> Plane:
    """1 where frames agree far better with their running medians than with the `steady` picture at step 0.

    That is blurred like `LowResFrame.smooth`, and `fields` lead from it. The lists cover `steps`, which ascend.
    """
    fade = blur(cv2.subtract(medians[-1].picture, medians[0].picture, dtype=cv2.CV_32F), FADE_SIZE)
    # Passers-by may be in half of the frames.
    usual = 2 * ranked(np.array([running.error for running in medians]), len(medians) // 4) + F(NOISE_MSE)
    votes, against = np.zeros_like(usual), np.zeros_like(usual)
    for low_res, field, running, step in zip(low_res_frames, fields, medians, steps, strict=True):
        expected = cv2.addWeighted(steady, 1, fade, step / max(1, steps[-1] - steps[0]), 0, dtype=cv2.CV_8U)
        error = local_mse(warp(low_res.smooth, field), expected, ERROR_PATCH)
        votes += linstep(error / np.maximum(running.error, usual), *FAR_BETTER)
        against += linstep(running.error / (error + F(5 * NOISE_MSE)), *BETTER)
    return linstep(blur((votes - dilated(against * moving, ELBOW_ROOM)) / len(steps), 2), *VOTES)


def mangled_places(
    steady: Rgba, low_res_frames: list[LowResFrame], fields: list[Field], medians: list[RunningMedian]
) -> Plane:
    """1 where nothing jitters, and yet `steady` is like none of the frames: following a waterline has torn it."""
    ours, frames = high_pass(steady), zip(low_res_frames[::2], fields[::2], strict=True)
    likenesses = [warp(low_res.smooth, blur(field, STIFF)) for low_res, field in frames]
    error = np.min([blur(local_mse(ours, high_pass(other), ERROR_PATCH), BROAD) for other in likenesses], axis=0)
    jitter = ranked(np.array([running.jitter for running in medians]), len(medians) * 2 // 5)
    return linstep(blur(linstep(error / (jitter + F(FAINT)), *UNLIKE), 5), *UNLIKE_SHARE)


def changed_places(keys: tuple[LowResFrame, LowResFrame], fixed: Plane, moving: Plane) -> Plane:
    """1 where both keys show a fixed thing, but not the same one."""
    apart = linstep(
        local_rms(keys[0].normalised, keys[1].normalised) / (local_contrast(keys[0].normalised) + 3), *CHANGED
    )
    changed = linstep(blur(apart * fixed, 2), 0.2, 0.5)
    return blur(changed * (1 - dilated(moving, ELBOW_ROOM)), 1)
