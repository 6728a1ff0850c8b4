"""Cut a frame into tiles that are solved with some overlap and then laid side by side."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from mdcore.geometry import Box, Displacement, overlap, slices_within


def tile_grid(area: Box, side: int, multiple: int = 1) -> list[Box]:
    """In reading order: tiles of nearly one size, at most `side` each way, that meet on multiples of `multiple`."""

    def edges(start: int, length: int) -> list[int]:
        units, count = -(-length // multiple), -(-length // side)
        return [start + min(length, units * i // count * multiple) for i in range(count + 1)] if length else []

    rows, columns = pairwise(edges(area.top, area.height)), list(pairwise(edges(area.left, area.width)))
    return [Box(left, top, right - left, bottom - top) for top, bottom in rows for left, right in columns]


def laid_out(box: Box, pieces: Iterable[tuple[Box, Displacement]]) -> Displacement:
    """One frame's displacement over `box`, and 0 where no piece lies."""
    out = np.zeros((box.height, box.width, 3), np.int16)
    for tile, piece in pieces:
        shared = overlap(tile, box)
        out[slices_within(shared, box)] = piece[slices_within(shared, tile)]
    return out
