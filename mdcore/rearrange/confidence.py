"""How well the frames before and after bear out a result."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXELS, Planes
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, Rgba, blur, upsampled, warp
from mdcore.frames.detours import Detours
from mdcore.frames.low_res import to_cells
from mdcore.trend.patches import NODE_CELLS, TOLERANCE, outlier_weight, patch_error, patches_of

BEST_WITNESSES = 3
"""So many frames must agree. A road is sure even if cars hide it in most, and one frame agrees with its own copy."""

LIKENESS = 0.6
"""In a patch's contrast: a frame that differs by this much bears it out by half. Flow never fits a texture exactly."""

CONTEXT_CELLS = 20 * NODE_CELLS
"""No more of the result than this around a pixel bears on its confidence."""


class Witnesses(NamedTuple):
    """The other frames near one, in its view."""

    colours: Sequence[Rgba]
    """On nodes."""
    scene_points: Planes | None
    """As the trend's, for those frames."""
    noise: float
    cell: int


def confidence_of(result: Guide, witnesses: Witnesses, detours: Detours | None) -> Plane:
    """For each pixel, from 0 to 1. What is made up from its surroundings has none, nor has a frame that is alone."""
    ours, node = patches_of(to_cells(result, witnesses.cell)), NODE_CELLS * witnesses.cell
    tolerance = np.float32(witnesses.noise**2) + np.square(ours.contrast) * np.float32(LIKENESS**2 / TOLERANCE)
    errors = [patch_error(ours.colour, colour) for colour in witnesses.colours]
    for place, points in enumerate(() if witnesses.scene_points is None else witnesses.scene_points):
        # Smoothed, since a flow that may bend freely makes anything fit.
        flow = blur(cv2.merge(list(points)).astype(np.float32), 2) / (SUBPIXELS * node)
        errors[place] = np.minimum(errors[place], patch_error(ours.colour, warp(witnesses.colours[place], flow)))
    if not errors:
        return np.zeros(result.shape, np.float32)
    agreement = 1 - outlier_weight(np.sort(errors, axis=0)[:BEST_WITNESSES] / tolerance, 1).mean(0)
    out = upsampled(agreement, node, result.shape).clip(0, 1)
    if detours:
        is_made_up = detours.moves[:, :2].any(1) | ~detours.moves.any(1)
        out[detours.rows[is_made_up], detours.columns[is_made_up]] = 0
    return out


def sure_where_untouched(confidence: Plane, mask: NDArray[np.uint8] | None) -> Plane:
    return confidence if mask is None else np.where(mask, confidence, np.float32(1))
