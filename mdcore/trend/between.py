"""The trend at any frame."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from mdcore.compute.cells import SUBPIXELS, Planes, whole
from mdcore.compute.proxy import Proxy
from mdcore.trend.light import missing_light, relight, relit
from mdcore.trend.moments import moment
from mdcore.trend.planes import Plane, box, soft
from mdcore.trend.running import Median, follow, out_of_step
from mdcore.trend.small import Small, shrink
from mdcore.trend.spans import Span

NEAR_MEDIANS = 9
"""A frame's state is looked for in this many of the nearest medians, and in both keys."""


@dataclass(frozen=True)
class Trend:
    picture: Proxy
    scene_points: Planes
    """frames x (dx, dy) x cells: where each point of the picture lies in each nearby frame, in subpixels."""
    calm: Plane
    """1 where the frame has no jitter to remove."""
    departure: Plane
    """How far the frame is from the picture once grain is blurred away, in 8-bit levels."""


def trend_at(
    span: Span,
    frames: list[int],
    proxies: list[Proxy],
    own: Small,
    medians: list[Median],
    cell: int,
    morph: Callable[..., Proxy],
) -> Trend:
    """At `frames[0]`. The lists cover the same frames, in order of nearness to it."""
    now, steps, keys = moment(span, frames[0], cell), [frame - frames[0] for frame in frames], (span.first, span.last)
    picture, ways = morph(span.first.picture, span.last.picture, now.guides, cell), now.ways_to(frames)
    smooth, share = soft(shrink(picture, cell), 1), now.lasting
    light = missing_light(smooth, [running.light for running in medians], ways, steps)
    relight(picture, light, cell)
    smooth = relit(smooth, light)
    if share.any():
        states = [running.picture for running in medians[:NEAR_MEDIANS]] + [key.small.smooth for key in keys]
        own_share = out_of_step(own, states, np.maximum(*(key.ground.still for key in keys)))
        picture = follow(picture, share, own_share, proxies, steps, cell)
        smooth = cv2.blendLinear(smooth, medians[0].picture, 1 - share, share)
    difference = soft(cv2.subtract(smooth, own.smooth, dtype=cv2.CV_32F), 2)
    departure = np.sqrt(box(np.einsum("yxc,yxc->yx", difference[..., :3], difference[..., :3]), 5).clip(0) / 3)
    scale = cv2.merge([(1 - share) * np.float32(cell * SUBPIXELS)] * 2)  # a median's pixels stay where they are
    scene_points = np.empty((len(ways), 2, *share.shape), np.int16)
    for way, planes in zip(ways, scene_points, strict=True):
        cv2.split(whole(way, scale), list(planes))
    return Trend(picture, scene_points, now.calm, departure)
