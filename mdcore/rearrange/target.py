"""What one frame's pixels should look like, and where to look for them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import Planes, blended, to_fixed
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, blur, box_blur, grey, linstep, local_contrast, upsampled_weight
from mdcore.frames.low_res import to_cells
from mdcore.rearrange.blocks import on_blocks
from mdcore.trend.blend import towards
from mdcore.trend.patches import NODE_CELLS
from mdcore.trend.render import Trend

GRAIN_LEFT_BY_BLUR = (0.15, 0.075)
"""Grain vanishes under a blur, and sway and flicker do not: these shares of the threshold tell them apart."""

LIVE_GRAIN = 0.75
"""The share of a frame's grain that its target keeps where only the broad light is off. Without it, one source would
be the best for several frames, and the grain would freeze."""

MASKING, LEAST_FIRMNESS = 6, 0.2
"""In 8-bit levels of contrast, and as a share. In a plainer place than that a wrong colour shows, and flow says little
about where a source should be, so detours cost less there, down to the second."""


@dataclass(frozen=True)
class Target:
    picture: Guide
    effect: NDArray[np.uint8]
    """Per pixel, from 0 to 255: how far the picture has gone from the input to the trend. At 0 nothing moves."""
    leeway: Planes
    """Per block: the colour cost within which a pixel is left alone."""
    firmness: Planes
    """Per block, in 256ths: how much all costs but that of colour count."""
    steps: NDArray[np.int32]
    """The frames to look in, by their distance in time. The first is 0."""
    scene_points: Planes
    """steps x (dx, dy) x blocks: where the same point of the scene lies in each of those frames, in subpixels."""
    cell: int
    sway: int


def _only_grain(difference: NDArray, threshold: float) -> Plane:
    """1 where a blurred difference from the trend is no more than grain leaves."""
    departure = np.sqrt(box_blur(grey(difference * difference), 5).clip(0))
    return linstep(departure / np.float32(max(threshold, 1e-3)), *GRAIN_LEFT_BY_BLUR)


def target_for(
    own: Guide, mask: NDArray[np.uint8] | None, trend: Trend, threshold: float, cell: int, sway: int
) -> Target:
    effect = upsampled_weight(1 - trend.calm, cell, own.shape)
    if mask is not None:
        effect = cv2.multiply(effect, mask, scale=1 / 255)
    cells = to_cells(trend.picture, cell)
    firmness = on_blocks(to_fixed((local_contrast(cells) / MASKING).clip(LEAST_FIRMNESS, 1), 256), cell, own.shape)
    difference = blur(cv2.subtract(cells, to_cells(own, cell), dtype=cv2.CV_32F), 2.2)
    broad = blur(difference, 6)
    grainy = towards(trend.picture, own, broad, _only_grain(difference - broad, threshold) * LIVE_GRAIN, cell)
    leeway = on_blocks(to_fixed(_only_grain(difference, threshold), threshold * 3 * 4), cell, own.shape)
    steps, scene_points = np.array(trend.steps, np.int32), on_blocks(trend.scene_points, NODE_CELLS * cell, own.shape)
    return Target(blended(own, grainy, effect), effect, leeway, firmness, steps, scene_points, cell, sway)
