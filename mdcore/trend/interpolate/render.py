"""The trend at any frame."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from mdcore.compute.cells import SUBPIXELS, Planes, to_fixed
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, blur, box_blur
from mdcore.frames.low_res import LowResFrame, to_cells
from mdcore.trend.fallback.running_median import RunningMedian, follow, out_of_step
from mdcore.trend.interpolate.in_between import in_between
from mdcore.trend.interpolate.spans import Span
from mdcore.trend.shadows import apply_shadows, missing_light, relit

NEAR_MEDIANS = 9
"""A frame's state is looked for in this many of the nearest medians, and in both keys."""


@dataclass(frozen=True)
class Trend:
    picture: Guide
    steps: list[int]
    """The frames that pixels may come from, by their distance in time, nearest first."""
    scene_points: Planes
    """steps x (dx, dy) x cells: where each point of the picture lies in each nearby frame, in subpixels."""
    calm: Plane
    """1 where the frame has no jitter to remove."""
    departure: Plane
    """How far the frame is from the picture once grain is blurred away, in 8-bit levels."""


def trend_at(
    span: Span,
    frames: list[int],
    guides: list[Guide],
    own: LowResFrame,
    medians: list[RunningMedian],
    cell: int,
    morph: Callable[..., Guide],
) -> Trend:
    """At `frames[0]`. The lists cover the same frames, in order of nearness to it."""
    now, steps, keys = (
        in_between(span, frames[0], cell),
        [frame - frames[0] for frame in frames],
        (span.first, span.last),
    )
    picture, flows = morph(span.first.picture, span.last.picture, now.controls, cell), now.flows_to(frames)
    smooth, share = blur(to_cells(picture, cell), 1), now.lasting
    light = missing_light(smooth, [running.light for running in medians], flows, steps)
    apply_shadows(picture, light, cell)
    smooth = relit(smooth, light)
    if share.any():
        states = [running.picture for running in medians[:NEAR_MEDIANS]] + [key.low_res.smooth for key in keys]
        own_share = out_of_step(own, states, np.maximum(*(key.masks.still for key in keys)))
        picture = follow(picture, share, own_share, guides, steps, cell)
        smooth = cv2.blendLinear(smooth, medians[0].picture, 1 - share, share)
    difference = blur(cv2.subtract(smooth, own.smooth, dtype=cv2.CV_32F), 2)
    departure = np.sqrt(box_blur(np.einsum("yxc,yxc->yx", difference[..., :3], difference[..., :3]), 5).clip(0) / 3)
    scale = cv2.merge([(1 - share) * np.float32(cell * SUBPIXELS)] * 2)  # a median's pixels stay where they are
    scene_points = np.empty((len(flows), 2, *share.shape), np.int16)
    for flow, planes in zip(flows, scene_points, strict=True):
        cv2.split(to_fixed(flow, scale), list(planes))
    return Trend(picture, steps, scene_points, now.calm, departure)
