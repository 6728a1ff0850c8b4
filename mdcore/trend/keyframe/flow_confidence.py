"""What to make of optical flow where it cannot be believed."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Plane, blur, linstep, local_contrast, local_rms, median, scaled, warp
from mdcore.frames.low_res import LowResFrame

F = np.float32

SAME_STRUCTURE = 0.35
"""In contrasts: two patches show the same thing if they differ by less than this, besides noise."""

STATIC_SHARE = (0.2, 0.35)
"""In shares of the frames: a place is static if so many show it unmoved. Passers-by take the rest."""

CONVINCING = (2.2, 1.5)
"""In a static place, a frame's flow must leave this many times less error than standing still does."""

GUESSWORK = (0.55, 0.8)
"""In contrasts: flow that leaves this much error has found no true match."""

STIFF = 12
"""In cells: the blur of a flow that is not to bend anything."""


class MotionMasks(NamedTuple):
    """What kind of place each cell is, from 0 to 1."""

    static: Plane
    unmatched: Plane
    """Things that flow cannot tell apart."""


def pin_static(
    reference: LowResFrame, frames: list[LowResFrame], fields: list[Field], near: NDArray[np.bool_], noise: float
) -> MotionMasks:
    """Hold the flows from `reference` at rest on static things, in place. The frames `near` say what is unmatched.

    Flow is dragged along by shadows, passers-by and whatever is newly built, which would make walls wobble.
    """
    ours, contrast = reference.normalised, local_contrast(reference.normalised)
    at_rest = np.array([local_rms(ours, frame.normalised) for frame in frames])
    moved = np.array([local_rms(ours, warp(it.normalised, field)) for it, field in zip(frames, fields, strict=True)])
    static = linstep(blur((at_rest < contrast * F(SAME_STRUCTURE) + F(noise)).mean(0, dtype=F), 2), *STATIC_SHARE)
    for field, before, after in zip(fields, at_rest, moved, strict=True):
        no_better, poor = linstep(before / (after + F(0.1)), *CONVINCING), linstep(after / (contrast + 1), *GUESSWORK)
        field[:] = scaled(field, 1 - static * np.maximum(no_better, poor))
    unmatched = linstep(blur(median(moved[near]), 3) / (blur(contrast, 3) + 1), *GUESSWORK)
    return MotionMasks(static, unmatched * (1 - static))


def regularise(fields: list[Field], unmatched: Plane) -> None:
    """Among leaves that it cannot tell apart flow makes matches up, which would bend them. Smooth it in place."""
    if not unmatched.any():
        return
    weight, share = F(1.05) - unmatched, blur(unmatched, 3)
    weights, own, around = (cv2.merge([plane] * 2) for plane in (weight, 1 - share, share / blur(weight, STIFF)))
    for field in fields:
        field[:] = field * own + blur(field * weights, STIFF) * around
