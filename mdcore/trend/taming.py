"""What to make of optical flow where it cannot be believed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.trend.planes import Field, Picture, Plane, box, median, mismatch, ramp, scaled, soft, warp
from mdcore.trend.small import Small

F = np.float32

SAME_STRUCTURE, GRAIN = 0.35, 1.5
"""Two patches show the same thing if they differ by less than this share of their contrast, plus this many levels."""

FIXED_SHARE = (0.2, 0.35)
"""A place is fixed if about this share of the frames shows it unmoved. Passers-by and lasting changes take the rest."""

MOVING = (2, 3)
"""A thing moves if flow explains most frames this many times better than standing still does."""

CONVINCING, POOR = (1.5, 2.2), (0.5, 0.7)
"""In a fixed place, a frame's flow must do this many times better, and leave less than this share of the contrast."""

GUESSWORK = (0.55, 0.8)
"""Flow that leaves this share of the contrast unexplained has found no true match."""

STIFFNESS = 12
"""In cells: the blur of such flow."""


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


def tame(
    reference: Small, smalls: list[Small], fields: list[Field], merged: slice, near: NDArray[np.bool_], quiet: Plane
) -> Ground:
    """Mend the flows from `reference` in place. A place is judged by the frames `merged`, and medians of those `near`.

    Flow is dragged along by shadows, passers-by and whatever is newly built, which would make walls wobble. Among
    leaves that it cannot tell apart it makes matches up, which would bend them.
    """
    ours, contrast = reference.even, contrast_of(reference.even)
    at_rest = np.array([unexplained(ours, small.even) for small in smalls])
    moved = np.array([unexplained(ours, warp(s.even, f)) for s, f in zip(smalls, fields, strict=True)])
    usual = median(moved[near])
    moving = ramp(soft(median(at_rest[near]), 2) / (soft(usual, 2) + 1), *MOVING)
    still = quiet * (1 - moving)  # a growing tip is in a place that was quiet before it came
    unmoved = (at_rest[merged] < contrast * F(SAME_STRUCTURE) + F(GRAIN)).mean(0, dtype=F)
    fixed = np.maximum(ramp(soft(unmoved, 2), *FIXED_SHARE), still)
    lost = ramp(soft(usual, 3) / (soft(contrast, 3) + 1), *GUESSWORK) * (1 - fixed)
    weight = F(1.05) - lost
    spread, lost = 1 / soft(weight, STIFFNESS), soft(lost, 3)
    for field, error_at_rest, error_moved in zip(fields, at_rest, moved, strict=True):
        unconvincing = ramp(error_at_rest / (error_moved + F(0.1)), *CONVINCING[::-1])
        field[:] = scaled(field, 1 - fixed * np.maximum(unconvincing, ramp(error_moved / (contrast + 1), *POOR)))
        field += scaled(scaled(soft(scaled(field, weight), STIFFNESS), spread) - field, lost)
    return Ground(fixed, still, moving, lost)
