"""Warp two keys and dissolve between them, at full size and in one pass."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXEL_BITS, SUBPIXELS, Planes, lerp, placement, widened_rows
from mdcore.compute.guide import Guide
from mdcore.compute.int32 import clamp, narrow, sub, to_word
from mdcore.compute.jit import inline, kernel
from mdcore.trend.keyframe.build import LANE_BITS

FIRST_X, FIRST_Y, LAST_X, LAST_Y, MIX, CONTRAST, COARSE = range(7)
CONTROLS = COARSE + 3
"""The guide planes. Offsets are in subpixels, the next two in 256ths, and COARSE is three planes of levels."""

TAP_BITS = 10
UNDERSHOOT = 400
"""Levels added to each lane of a sample, so that ringing below zero cannot borrow from the next lane."""
LANE_START = ((UNDERSHOOT << TAP_BITS) + (1 << TAP_BITS - 1)) * (1 + (1 << LANE_BITS) + (1 << 2 * LANE_BITS))


def _cubic_taps(sharpness: float = -0.75) -> NDArray[np.int16]:
    """For each subpixel position, the weights of its 4 x 4 pixels. They sum to exactly 1 << TAP_BITS."""
    at = np.abs(np.arange(SUBPIXELS)[:, None] / SUBPIXELS - np.arange(-1, 3))
    near, far = ((sharpness + 2) * at - sharpness - 3) * at**2 + 1, sharpness * (((at - 5) * at + 8) * at - 4)
    line = np.where(at <= 1, near, far)
    taps = np.rint(np.einsum("yj,xi->yxji", line, line) * (1 << TAP_BITS)).astype(np.int16).reshape(-1, 16)
    taps[np.arange(len(taps)), taps.argmax(1)] += (1 << TAP_BITS) - taps.sum(1)
    return taps


TAPS = _cubic_taps()


def morph(first: NDArray[np.int64], last: NDArray[np.int64], controls: Planes, cell: int) -> Guide:
    rows, columns = first.shape
    out = np.empty(first.shape, np.uint32)
    _morph(first, last, controls, placement(rows, cell), placement(columns, cell), TAPS, out)
    return out


@inline
def cubic_sample(picture: NDArray, x: int, y: int, dx: int, dy: int, taps: NDArray) -> int:
    rows, columns = picture.shape
    if dx == 0 and dy == 0:
        return LANE_START + (picture[y, x] << TAP_BITS)
    left, top = x + (dx >> SUBPIXEL_BITS) - 1, y + (dy >> SUBPIXEL_BITS) - 1
    phase = np.uint32((dy & SUBPIXELS - 1) * SUBPIXELS + (dx & SUBPIXELS - 1))
    total = LANE_START
    if 0 <= left < columns - 3 and 0 <= top < rows - 3:
        for j in range(4):
            for i in range(4):
                total += taps[phase, 4 * j + i] * picture[np.uint64(top + j), np.uint64(left + i)]
    else:
        for j in range(4):
            for i in range(4):
                total += taps[phase, 4 * j + i] * picture[clamp(top + j, 0, rows - 1), clamp(left + i, 0, columns - 1)]
    return total


@inline
def _lane(sample: int, channel: int) -> int:
    return sub(narrow(sample >> LANE_BITS * channel + TAP_BITS & 2047), UNDERSHOOT)


@inline
def _dissolved(early: int, late: int, channel: int, mix: int, contrast: int, coarse: tuple) -> int:
    return lerp(lerp(_lane(early, channel), _lane(late, channel), mix), coarse[channel], -contrast)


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
