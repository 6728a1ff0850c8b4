"""What leads from one key to the next."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.trend.carry import carried
from mdcore.trend.flow import flow
from mdcore.trend.keys import Key
from mdcore.trend.lasting import changed_places
from mdcore.trend.planes import Field, Picture, Plane, length, mismatch, ramp, scaled, soft, warp
from mdcore.trend.taming import contrast_of, unexplained

F = np.float32

ROUND_TRIP, UNEXPLAINED = (3, 1), (0.9, 0.6)
"""A match is true if going there and back ends within this many cells, and leaves only this share of the contrast."""

TRUE_SHARE, AREA = (0.3, 0.6), 6
"""Flow is believed where this share of the matches within this many cells is true. A leaf's outline has false ones."""

LEAP, LEAP_SHARE = (8, 4), (0.5, 0.7)
"""A match this many cells from where the keys' own velocities lead needs this share of true ones widely around it.
Otherwise one breaker has been matched with another."""

FILL, LEAST_FILL = 8, 0.1
"""Elsewhere it is filled in from this many cells around; failing this much of it, from the keys' own velocities."""

BEND_SIZE = 12
"""In cells. A key's velocity is too unsure to bend the path of anything smaller."""

TEXTURE_SIZE = 1.5
"""In cells: the detail whose contrast is held through the dissolve."""


@dataclass(frozen=True)
class Span:
    first: Key
    last: Key
    ahead: Field
    """From the first key to the last."""
    claim: Plane
    """How much better that motion explains each cell than standing still does."""
    at_ends: tuple[Field, Field]
    """The motion of what each key shows."""
    bends: list[Field]
    """How much further it would go at each key's own pace. Spans that meet then share a pace, and nothing jolts."""
    powers: NDArray[np.float32]
    """Of the two keys' textures: first x first, first x last, last x last."""
    changed: Plane
    """1 where a fixed thing has become another, or no dissolve would do."""


def link(first: Key, last: Key) -> Span:
    free = 1 - np.minimum(first.ground.fixed, last.ground.fixed)
    ahead = scaled(_believed_flow(first, last), free)
    ours, theirs = first.small.smooth, last.small.smooth
    claim = np.maximum(mismatch(ours, theirs, 3) - mismatch(ours, warp(theirs, ahead), 3), 0)
    early, late = _texture(first.small.colour), _texture(warp(last.small.colour, ahead, cv2.INTER_CUBIC))
    pairs = (early, early), (early, late), (late, late)
    powers = [np.maximum(soft(np.einsum("yxc,yxc->yx", a, b), 4), 0) + F(10) for a, b in pairs]
    at_ends = carried(ahead, claim, 0), carried(ahead, claim, 1)
    paces = (key.velocity * F(last.index - first.index) for key in (first, last))
    bends = [scaled(soft(pace - motion, BEND_SIZE), free) for pace, motion in zip(paces, at_ends, strict=True)]
    changed = changed_places((first.small, last.small), (first.ground, last.ground))
    return Span(first, last, ahead, claim, at_ends, bends, np.array(powers), changed)


def _believed_flow(first: Key, last: Key) -> Field:
    """Between unlike textures flow makes motion up, and leaves would slide to and fro from key to key."""
    ahead, back, ours = flow(first.small, last.small), flow(last.small, first.small), first.small.even
    left = unexplained(ours, warp(last.small.even, ahead)) / (contrast_of(ours) + 1)
    true = ramp(length(ahead + warp(back, ahead)), *ROUND_TRIP) * ramp(left, *UNEXPLAINED)
    expected = soft(first.velocity + last.velocity, FILL) * F((last.index - first.index) / 2)
    true *= np.maximum(ramp(length(ahead - expected), *LEAP), ramp(soft(true, 2 * AREA), *LEAP_SHARE))
    sure = ramp(soft(true, AREA), *TRUE_SHARE)
    around = soft(scaled(ahead, sure * sure), FILL) + expected * F(LEAST_FILL)
    fill = scaled(around, 1 / (soft(sure * sure, FILL) + F(LEAST_FILL)))
    return fill + scaled(ahead - fill, sure)


def _texture(picture: Picture) -> NDArray[np.float32]:
    values = picture.astype(F)
    return values - soft(values, TEXTURE_SIZE)
