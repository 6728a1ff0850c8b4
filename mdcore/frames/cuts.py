"""Tell a hard cut from flicker, a lone odd frame and a nudged camera."""

from itertools import combinations, product

import cv2
import numpy as np

from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, blur
from mdcore.frames.low_res import normalise, to_cells

WITNESSES = 3
"""Frames looked at on each side. An odd stretch shorter than this is jitter, not a shot of its own."""

SIZE = (80, 60)
SLACK = 8
"""A nudge may move the picture by this many pixels of the thumbnail: a tenth of the frame."""

RELATED = 0.5


def thumbnail(guide: Guide) -> Plane:
    """The layout of edges, whatever the light."""
    stride = max(1, min(guide.shape) // 270)
    sparse = np.ascontiguousarray(guide[::stride, ::stride])
    grey = cv2.cvtColor(to_cells(sparse, max(1, min(sparse.shape) // 90)), cv2.COLOR_RGBA2GRAY)
    structure = normalise(grey, sigma=16, lift=16)
    grey = cv2.resize(structure.astype(np.float32), SIZE, interpolation=cv2.INTER_AREA)
    edges = grey - blur(grey, 2)
    return edges / np.sqrt(blur(edges * edges, 4) + 4)


def _likeness(first: Plane, second: Plane) -> float:
    middle = second[SLACK:-SLACK, SLACK:-SLACK]
    if min(first.std(), middle.std()) < 0.01:
        return 0.0
    return float(cv2.matchTemplate(first, middle, cv2.TM_CCOEFF_NORMED).max())


def is_cut(before: list[Plane], after: list[Plane]) -> bool:
    """Whether each side is of one piece, and no frame on one is like any on the other."""
    if min(len(before), len(after)) < 2 or _likeness(before[-1], after[0]) > RELATED:
        return False
    within = min(max(_likeness(*pair) for pair in combinations(side, 2)) for side in (before, after))
    return within > RELATED and all(_likeness(*pair) < RELATED * within for pair in product(before, after))
