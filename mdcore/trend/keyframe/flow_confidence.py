"""What to make of optical flow where it cannot be believed."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import (
    Field,
    Plane,
    blur,
    linstep,
    local_contrast,
    local_rms,
    median,
    warp,
)
from mdcore.compute.jit import kernel
from mdcore.frames.low_res import LowResFrame

F = np.float32

SAME_STRUCTURE, NOISE_RMS = 0.35, 1.5
"""Two patches show the same thing if they differ by less than this share of their contrast, plus this many levels."""

FIXED_SHARE = (0.2, 0.35)
"""A place is fixed if about this share of the frames shows it unmoved. Passers-by and lasting changes take the rest."""

RIGID_SHARE = (0.4, 0.6)
"""What this share of the near frames shows unmoved stays put, however well another frame matches it elsewhere."""

SETTLED_STEP, SETTLED_STRUCTURE = 3, 0.5
"""Frames this far apart are also compared with each other, and may differ by this share of their contrast."""

MOVING = (2, 3)
"""A thing moves if flow explains most frames this many times better than standing still does."""

CONVINCING, POOR = (1.5, 2.2), (0.5, 0.7)
"""In a fixed place, a frame's flow must do this many times better, and leave less than this share of the contrast."""

GUESSWORK = (0.55, 0.8)
"""Flow that leaves this share of the contrast unexplained has found no true match."""

REGULARISING_SIGMA = 12
"""In cells: the blur of such flow."""

ISOLATED_AREA, ISOLATED_SHARE = 15, (0.7, 0.4)
"""An unmatched place is isolated if less than this share is unmatched within this many cells."""


@dataclass(frozen=True)
class MotionMasks:
    """What kind of place each cell is, from 0 to 1."""

    fixed: Plane
    still: Plane
    """Fixed, and free of flicker too."""
    moving: Plane
    """A thing that flow follows."""
    unmatched: Plane
    """Things that flow cannot tell apart."""


def pin_static(
    reference: LowResFrame,
    low_res_frames: list[LowResFrame],
    fields: list[Field],
    merged: slice,
    near: NDArray[np.bool_],
    quiet: Plane,
) -> MotionMasks:
    """Hold the flows from `reference` at rest on fixed things, in place.

    Flow is dragged along by shadows, passers-by and whatever is newly built, which would make walls wobble. A place is
    judged by the frames `merged`, and by medians of those `near`.
    """
    ours, contrast = reference.normalised, local_contrast(reference.normalised)
    at_rest = np.array([local_rms(ours, low_res.normalised) for low_res in low_res_frames])
    moved = np.array([local_rms(ours, warp(s.normalised, f)) for s, f in zip(low_res_frames, fields, strict=True)])
    usual, same = median(moved[near]), contrast * F(SAME_STRUCTURE)
    moving = linstep(blur(median(at_rest[near]), 2) / (blur(usual, 2) + 1), *MOVING)
    # A growing tip is in a place that was quiet before it came.
    still, settled = quiet * (1 - moving), _settled(low_res_frames[merged]) * (1 - moving)
    fixed = np.max([_often(at_rest[merged] < same + F(NOISE_RMS), FIXED_SHARE), still, settled], axis=0)
    free = 1 - _often(at_rest[near] < same, RIGID_SHARE)
    for field, error_at_rest, error_moved in zip(fields, at_rest, moved, strict=True):
        _hold(field, error_at_rest, error_moved, contrast, fixed, free)
    unmatched = linstep(blur(usual, 3) / (blur(contrast, 3) + 1), *GUESSWORK) * (1 - fixed)
    return MotionMasks(fixed, still, moving, unmatched)


def _often(true: NDArray[np.bool_], share: tuple[float, float]) -> Plane:
    return linstep(blur(true.mean(0, dtype=F), 2), *share)


def _settled(low_res_frames: list[LowResFrame]) -> Plane:
    """1 where frames often agree with each other, whatever the reference happens to show there."""
    pairs = zip(low_res_frames[::2], low_res_frames[SETTLED_STEP::2], strict=False)
    same = [
        local_rms(a.normalised, b.normalised) < local_contrast(a.normalised) * F(SETTLED_STRUCTURE) + F(NOISE_RMS)
        for a, b in pairs
    ]
    return _often(np.array(same), FIXED_SHARE) if same else np.zeros(low_res_frames[0].normalised.shape[:2], F)


@kernel
def _hold(field: Field, at_rest: Plane, moved: Plane, contrast: Plane, fixed: Plane, free: Plane) -> None:
    for y in range(len(field)):
        for x in range(field.shape[1]):
            no_better = (F(CONVINCING[1]) - at_rest[y, x] / (moved[y, x] + F(0.1))) / F(CONVINCING[1] - CONVINCING[0])
            poor = (moved[y, x] / (contrast[y, x] + F(1)) - F(POOR[0])) / F(POOR[1] - POOR[0])
            kept = min(free[y, x], F(1) - fixed[y, x] * min(max(no_better, poor, F(0)), F(1)))
            field[y, x, 0] *= kept
            field[y, x, 1] *= kept


def regularise(fields: list[Field], unmatched: Plane) -> None:
    """Among leaves that it cannot tell apart flow makes matches up, which would bend them. Smooth it in place."""
    if not unmatched.any():
        return
    weight = F(1.05) - unmatched
    share = blur(unmatched, 3)
    weights, own, around = (
        cv2.merge([plane] * 2) for plane in (weight, 1 - share, share / blur(weight, REGULARISING_SIGMA))
    )
    for field in fields:
        field[:] = field * own + blur(field * weights, REGULARISING_SIGMA) * around


def isolated(unmatched: Plane) -> Plane:
    """The small patches only, such as where two stems cross."""
    return unmatched * linstep(blur(unmatched, ISOLATED_AREA), *ISOLATED_SHARE)
