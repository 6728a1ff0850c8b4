"""An edge that flow places to a fraction of a cell is blurred in the frames' mean, but sharp in their median."""

import cv2
import numpy as np

from mdcore.compute.guide import Guide
from mdcore.compute.images import blur, downsampled, linstep, upsampled
from mdcore.trend.keyframe.align import Alignment
from mdcore.trend.merge import Levels, merge_warps, warped_median

FINE_DETAIL = 1.5
"""In cells: what is finer than this counts as edges and texture."""

EDGE_INLIER = (0.2, 0.4)
"""In inlier weights: the median is used where the frames have this much on average."""


def restore_edges(average: Levels, guides: list[Guide], aligned: Alignment, count: int, cell: int) -> None:
    """In place, from the `count` nearest frames."""
    if not count or cell == 1:
        return
    near = np.argsort(np.abs(aligned.steps), kind="stable")[:count]
    middle = warped_median(
        [guides[i] for i in near], merge_warps(aligned.fields[near], aligned.weights[near], cell), cell
    )
    weight = upsampled(linstep(aligned.inlier_weights[near].mean(0), *EDGE_INLIER), cell, middle.shape)
    for channel, plane in enumerate(average):
        extra = np.subtract(middle >> 10 * channel & 1023, plane, dtype=np.float32)
        cv2.accumulateProduct(
            extra - upsampled(blur(downsampled(extra, cell), FINE_DETAIL), cell, extra.shape), weight, plane
        )
