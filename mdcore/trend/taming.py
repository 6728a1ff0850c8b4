"""What to make of optical flow where it cannot be believed."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.trend.planes import Field, Picture, Plane, box, median, mismatch, ramp, soft, warp
from mdcore.trend.small import Small

F = np.float32

SAME_STRUCTURE, GRAIN = 0.35, 1.5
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

STIFFNESS = 12
"""In cells: the blur of such flow."""

PATCH_AREA, PATCH_SHARE = 15, (0.7, 0.4)
"""A lost place is isolated if less than this share is lost within this many cells."""


@dataclass(frozen=True)
class Ground:
    """What kind of place each cell is, from 0 to 1."""

    fixed: Plane
    still: Plane
    """Fixed, and free of flicker too."""
    moving: Plane
    """A thing that flow follows."""
    lost: Plane
    """Things that flow cannot tell apart."""


def unexplained(first: Picture, second: Picture) -> Plane:
    """The root mean square difference around each cell."""
    return np.sqrt(np.maximum(box(mismatch(first, second, 7), 3), 0))


def contrast_of(picture: Picture) -> Plane:
    return unexplained(picture, soft(picture, 3))


def pin(
    reference: Small, smalls: list[Small], fields: list[Field], merged: slice, near: NDArray[np.bool_], quiet: Plane
) -> Ground:
    """Hold the flows from `reference` at rest on fixed things, in place.

    Flow is dragged along by shadows, passers-by and whatever is newly built, which would make walls wobble. A place is
    judged by the frames `merged`, and by medians of those `near`.
    """
    ours, contrast = reference.even, contrast_of(reference.even)
    at_rest = np.array([unexplained(ours, small.even) for small in smalls])
    moved = np.array([unexplained(ours, warp(s.even, f)) for s, f in zip(smalls, fields, strict=True)])
    usual, same = median(moved[near]), contrast * F(SAME_STRUCTURE)
    moving = ramp(soft(median(at_rest[near]), 2) / (soft(usual, 2) + 1), *MOVING)
    # A growing tip is in a place that was quiet before it came.
    still, settled = quiet * (1 - moving), _settled(smalls[merged]) * (1 - moving)
    fixed = np.max([_often(at_rest[merged] < same + F(GRAIN), FIXED_SHARE), still, settled], axis=0)
    free = 1 - _often(at_rest[near] < same, RIGID_SHARE)
    for field, error_at_rest, error_moved in zip(fields, at_rest, moved, strict=True):
        _hold(field, error_at_rest, error_moved, contrast, fixed, free)
    lost = ramp(soft(usual, 3) / (soft(contrast, 3) + 1), *GUESSWORK) * (1 - fixed)
    return Ground(fixed, still, moving, lost)


def _often(true: NDArray[np.bool_], share: tuple[float, float]) -> Plane:
    return ramp(soft(true.mean(0, dtype=F), 2), *share)


def _settled(smalls: list[Small]) -> Plane:
    """1 where frames often agree with each other, whatever the reference happens to show there."""
    pairs = zip(smalls[::2], smalls[SETTLED_STEP::2], strict=False)
    same = [unexplained(a.even, b.even) < contrast_of(a.even) * F(SETTLED_STRUCTURE) + F(GRAIN) for a, b in pairs]
    return _often(np.array(same), FIXED_SHARE) if same else np.zeros(smalls[0].even.shape[:2], F)


@kernel
def _hold(field: Field, at_rest: Plane, moved: Plane, contrast: Plane, fixed: Plane, free: Plane) -> None:
    for y in range(len(field)):
        for x in range(field.shape[1]):
            no_better = (F(CONVINCING[1]) - at_rest[y, x] / (moved[y, x] + F(0.1))) / F(CONVINCING[1] - CONVINCING[0])
            poor = (moved[y, x] / (contrast[y, x] + F(1)) - F(POOR[0])) / F(POOR[1] - POOR[0])
            kept = min(free[y, x], F(1) - fixed[y, x] * min(max(no_better, poor, F(0)), F(1)))
            field[y, x, 0] *= kept
            field[y, x, 1] *= kept


def stiffen(fields: list[Field], lost: Plane) -> None:
    """Among leaves that it cannot tell apart flow makes matches up, which would bend them. Smooth it in place."""
    if not lost.any():
        return
    weight = F(1.05) - lost
    share = soft(lost, 3)
    weights, own, around = (cv2.merge([plane] * 2) for plane in (weight, 1 - share, share / soft(weight, STIFFNESS)))
    for field in fields:
        field[:] = field * own + soft(field * weights, STIFFNESS) * around


def isolated(lost: Plane) -> Plane:
    """The small patches only, such as where two stems cross."""
    return lost * ramp(soft(lost, PATCH_AREA), *PATCH_SHARE)
