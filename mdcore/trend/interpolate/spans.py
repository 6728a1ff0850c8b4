"""What leads from one key to the next."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import (
    Field,
    Plane,
    Rgba,
    blur,
    length,
    linstep,
    local_contrast,
    local_mse,
    local_rms,
    scaled,
    warp,
)
from mdcore.flow import estimator
from mdcore.flow.fields import forward_splat
from mdcore.trend.fallback.change_detection import changed_places
from mdcore.trend.keyframe.build import Keyframe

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
    first: Keyframe
    last: Keyframe
    ahead: Field
    """From the first key to the last."""
    importance: Plane
    """How much better that motion explains each cell than standing still does."""
    at_ends: tuple[Field, Field]
    """The motion of what each key shows."""
    bends: list[Field]
    """How much further it would go at each key's own pace. Spans that meet then share a pace, and nothing jolts."""
    powers: NDArray[np.float32]
    """Of the two keys' textures: first x first, first x last, last x last."""
    changed: Plane
    """1 where a fixed thing has become another, or no dissolve would do."""


def link(first: Keyframe, last: Keyframe) -> Span:
    fixed = np.minimum(first.masks.fixed, last.masks.fixed)
    free = 1 - fixed
    ahead = scaled(_believed_flow(first, last), free)
    ours, theirs = first.low_res.smooth, last.low_res.smooth
    importance = np.maximum(local_mse(ours, theirs, 3) - local_mse(ours, warp(theirs, ahead), 3), 0)
    early, late = _texture(first.low_res.colour), _texture(warp(last.low_res.colour, ahead, cv2.INTER_CUBIC))
    pairs = (early, early), (early, late), (late, late)
    powers = [np.maximum(blur(np.einsum("yxc,yxc->yx", a, b), 4), 0) + F(10) for a, b in pairs]
    at_ends = forward_splat(ahead, importance, 0), forward_splat(ahead, importance, 1)
    paces = (key.velocity * F(last.index - first.index) for key in (first, last))
    bends = [scaled(blur(pace - motion, BEND_SIZE), free) for pace, motion in zip(paces, at_ends, strict=True)]
    changed = changed_places((first.low_res, last.low_res), fixed, np.maximum(first.masks.moving, last.masks.moving))
    return Span(first, last, ahead, importance, at_ends, bends, np.array(powers), changed)


def _believed_flow(first: Keyframe, last: Keyframe) -> Field:
    """Between unlike textures flow makes motion up, and leaves would slide to and fro from key to key."""
    ahead, back, ours = (
        estimator.optical_flow(first.low_res, last.low_res),
        estimator.optical_flow(last.low_res, first.low_res),
        first.low_res.normalised,
    )
    left = local_rms(ours, warp(last.low_res.normalised, ahead)) / (local_contrast(ours) + 1)
    true = linstep(length(ahead + warp(back, ahead)), *ROUND_TRIP) * linstep(left, *UNEXPLAINED)
    expected = blur(first.velocity + last.velocity, FILL) * F((last.index - first.index) / 2)
    true *= np.maximum(linstep(length(ahead - expected), *LEAP), linstep(blur(true, 2 * AREA), *LEAP_SHARE))
    sure = linstep(blur(true, AREA), *TRUE_SHARE)
    around = blur(scaled(ahead, sure * sure), FILL) + expected * F(LEAST_FILL)
    fill = scaled(around, 1 / (blur(sure * sure, FILL) + F(LEAST_FILL)))
    return fill + scaled(ahead - fill, sure)


def _texture(picture: Rgba) -> NDArray[np.float32]:
    values = picture.astype(F)
    return values - blur(values, TEXTURE_SIZE)
