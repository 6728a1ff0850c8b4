"""Warp two keys and dissolve between them, at full size and in one pass."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import Planes, lerp, placement, widened_rows
from mdcore.compute.cubic import TAPS, cubic_sample, lane
from mdcore.compute.guide import Guide
from mdcore.compute.int32 import to_word
from mdcore.compute.jit import inline, kernel

FIRST_X, FIRST_Y, LAST_X, LAST_Y, MIX, CONTRAST, COARSE = range(7)
CONTROLS = COARSE + 3
"""The guide planes. Offsets are in subpixels, the next two in 256ths, and COARSE is three planes of levels."""


def morph(first: NDArray[np.int64], last: NDArray[np.int64], controls: Planes, cell: int) -> Guide:
    rows, columns = first.shape
    out = np.empty(first.shape, np.uint32)
    _morph(first, last, controls, placement(rows, cell), placement(columns, cell), TAPS, out)
    return out


@inline
def _dissolved(early: int, late: int, channel: int, mix: int, contrast: int, coarse: tuple) -> int:
    return lerp(lerp(lane(early, channel), lane(late, channel), mix), coarse[channel], -contrast)


@inline
def morphed(early: int, late: int, mix: int, contrast: int, coarse: tuple) -> int:
    """A pixel of the trend, from its samples of the two keys."""
    red, green = _dissolved(early, late, 0, mix, contrast, coarse), _dissolved(early, late, 1, mix, contrast, coarse)
    return to_word(red, green, _dissolved(early, late, 2, mix, contrast, coarse))


@kernel
def _morph(
    first: NDArray, last: NDArray, controls: Planes, down: NDArray, across: NDArray, taps: NDArray, out: Guide
) -> None:
    rows, columns = out.shape
    row_cache, control = np.empty((2, len(controls), columns), np.int16), np.empty((len(controls), columns), np.int16)
    early, late = np.empty(columns, np.int64), np.empty(columns, np.int64)
    for y in range(rows):
        above, below = widened_rows(controls, y, down, across, row_cache)
        part = down[2, y]
        for plane in range(len(controls)):
            for x in range(columns):
                control[plane, x] = lerp(above[plane, x], below[plane, x], part)
        for x in range(columns):
            early[x] = cubic_sample(first, x, y, control[FIRST_X, x], control[FIRST_Y, x], taps)
            late[x] = cubic_sample(last, x, y, control[LAST_X, x], control[LAST_Y, x], taps)
        for x in range(columns):
            coarse = control[COARSE, x], control[COARSE + 1, x], control[COARSE + 2, x]
            out[y, x] = morphed(early[x], late[x], control[MIX, x], control[CONTRAST, x], coarse)
