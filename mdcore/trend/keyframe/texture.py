"""Put back the real detail that an average loses: edges where flow is a little off, and texture where it is lost."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.images import Field, Plane, Rgba, blur, downsampled, linstep, local_mse, scaled, upsampled, warp
from mdcore.frames.low_res import LowResFrame
from mdcore.trend.keyframe.align import Alignment
from mdcore.trend.keyframe.flow_confidence import MotionMasks
from mdcore.trend.merge import Levels, Merge, merge_warps, smoothly_merged, warped_median

F = np.float32

EDGE_SIZE, EDGE_INLIER = 1.5, (0.2, 0.4)
"""Detail finer than this many cells comes from a median of frames, where their inlier weight is this."""

TEXTURE_REACH = 4
"""The texture comes from within this many frames of the key."""

INLIER = (0.02, 0.15)
"""A frame with a lower inlier weight shows a passer-by, unless the flow is unmatched and no frame is an inlier."""

WARP_SIGMA = 1
REGION = 30
COARSEST = 15
"""In cells: the blur that keeps a warp from bending leaves, the size of a region taken from one frame, and the
coarsest detail taken. Anything coarser stays with the average, which does not flicker."""

SEAM = 2
"""In cells: the blur between one region's frame and the next's."""

MUSH, FINE, MUSH_AREA = (1.2, 1.4), 0.6, 20
"""The average is mush where a frame has this many times its power in detail finer than the second, over the third.
Both are in cells. Judged over less, a stem would be whole in one place and faint in the next."""

GRAIN_POWER = 8
"""In squared levels: what differs by no more than this is mostly grain."""

STILL_AREA, STILL_SHARE = 12, (0.6, 0.9)
"""Only in a broad still place is all extra detail a passer-by. The ground between two stems is still as well."""


def _finer_than(planes: Iterable[Plane], sigma: float, cell: int) -> Iterator[Plane]:
    return (plane - upsampled(blur(downsampled(plane, cell), sigma), cell, plane.shape) for plane in planes)


def _add_detail(average: Levels, extra: Iterable[Plane], sigma: float, gate: Plane, cell: int) -> None:
    gate = upsampled(gate, cell, average.shape[1:])
    for plane, detail in zip(average, _finer_than(extra, sigma, cell), strict=True):
        cv2.accumulateProduct(detail, gate, plane)


def restore_edges(average: Levels, guides: list[Guide], aligned: Alignment, count: int, cell: int) -> None:
    """An edge that flow places to a fraction of a cell is blurred in the frames' mean, but sharp in their median."""
    if count and cell > 1:
        near = np.argsort(np.abs(aligned.steps), kind="stable")[:count]
        warps = merge_warps(aligned.fields[near], aligned.weights[near], cell)
        middle = warped_median([guides[i] for i in near], warps, cell, np.ones(average.shape[1:], np.uint8))
        extra = (np.subtract(middle >> 10 * channel & 1023, average[channel], dtype=F) for channel in range(3))
        _add_detail(average, extra, EDGE_SIZE, linstep(aligned.inlier_weights[near].mean(0), *EDGE_INLIER), cell)


def _power(levels: Levels, sigma: float, cell: int) -> Plane:
    """Of the detail finer than `sigma`, around each cell, in squared 8-bit levels."""
    total = np.zeros_like(levels[0])
    for plane in _finer_than(levels, sigma, cell):
        cv2.accumulateSquare(plane, total)
    return blur(downsampled(total, cell), 3) / F(3 * 16)


def _most_typical_frames(pictures: list[Rgba], average: Levels, cell: int) -> NDArray[np.float32]:
    """Weights that pick, region by region, the one frame that is most like the average.

    A frame's own detail is not held against it, or the dullest would always win.
    """
    planes = [cv2.convertScaleAbs(downsampled(plane, cell), alpha=0.25) for plane in average]
    centre = cv2.merge([*planes, planes[0]])
    choice = np.argmin([blur(local_mse(p, centre, 1) - local_mse(p, blur(p, 3), 1), REGION) for p in pictures], axis=0)
    return np.array([blur((choice == i).astype(F), SEAM) for i in range(len(pictures))])


def _stiffened(field: Field, unmatched: Plane) -> Field:
    supple = blur(field, WARP_SIGMA)
    return supple + scaled(blur(field, REGION / 2) - supple, unmatched)


def restore_texture(
    average: Levels,
    guides: list[Guide],
    low_res_frames: list[LowResFrame],
    aligned: Alignment,
    masks: MotionMasks,
    cell: int,
    merge: Merge,
) -> None:
    """Add to `average` what the most typical nearby frame shows and it does not."""
    near = np.flatnonzero(np.abs(aligned.steps) <= TEXTURE_REACH)
    unmatched = blur(masks.unmatched, 4)
    fields = np.array([_stiffened(aligned.fields[i], unmatched) for i in near])
    pictures = [warp(low_res_frames[i].colour, field) for i, field in zip(near, fields, strict=True)]
    weights = _most_typical_frames(pictures, average, cell)
    typical = smoothly_merged([guides[i] for i in near], merge_warps(fields, weights, cell), cell, merge)
    ours, theirs = (blur(_power(levels, FINE, cell), MUSH_AREA) for levels in (average, typical))
    mush = linstep(theirs / (ours + F(0.3)), *MUSH)
    extra = np.subtract(typical, average, out=typical)
    power = _power(extra, 3, cell)
    still = np.minimum(masks.still, linstep(blur(masks.still, STILL_AREA), *STILL_SHARE))
    no_passer_by = np.maximum(masks.unmatched, linstep((weights * aligned.inlier_weights[near]).sum(0), *INLIER)) * (
        1 - still
    )
    _add_detail(average, extra, COARSEST, mush * no_passer_by * power / (power + F(GRAIN_POWER)), cell)
