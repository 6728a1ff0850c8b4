"""Motion and weights are found on a grid of square cells. Kernels interpolate them in whole numbers."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.int32 import add, level, mul, shift_down, sub, to_word
from mdcore.compute.jit import inline, kernel

SUBPIXEL_BITS = 4
SUBPIXELS = 1 << SUBPIXEL_BITS

Planes = NDArray[np.int16]
"""planes x cell rows x cell columns."""


def to_fixed(values: NDArray, scale: float | NDArray) -> Planes:
    """Scaled, rounded and held within 16 bits."""
    out = np.empty(values.shape, np.int16)
    _round((values * scale).astype(np.float32, copy=False).ravel(), out.ravel())
    return out


@kernel
def _round(values: NDArray, out: NDArray) -> None:
    for i in range(out.size):
        out[i] = np.int32(np.rint(min(max(values[i], np.float32(-32767)), np.float32(32767))))


def placement(pixels: int, cell: int) -> NDArray[np.int32]:
    """3 x pixels: the cell centres on either side of each pixel along one axis, and the 256ths of the way between."""
    last = (pixels - 1) // cell
    position = np.clip((2 * np.arange(pixels) + 1 - cell) * 128 // cell, 0, last * 256)
    return np.array([position >> 8, np.minimum((position >> 8) + 1, last), position & 255], np.int32)


@inline
def lerp(first: int, second: int, part: int) -> int:
    """`part` 256ths of the way from the first value to the second."""
    return add(first, shift_down(add(mul(sub(second, first), part), 128), 8))


@inline
def mixed(first: int, second: int, part: int) -> int:
    """`lerp` between two guide pixels."""
    red, green = lerp(level(first, 0), level(second, 0), part), lerp(level(first, 1), level(second, 1), part)
    return to_word(red, green, lerp(level(first, 2), level(second, 2), part))


@kernel
def blended(first: Guide, second: Guide, share: NDArray) -> Guide:
    """`share` 255ths of the way from the first to the second."""
    out = np.empty_like(first)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = mixed(first[y, x], second[y, x], add(share[y, x], shift_down(share[y, x], 7)))
    return out


@inline
def at_pixel(plane: NDArray, y: int, x: int, down: NDArray, across: NDArray) -> int:
    """One pixel's value, the same as `widened_rows` leads to."""
    above, below, before, after = down[0, y], down[1, y], across[0, x], across[1, x]
    upper = lerp(plane[above, before], plane[above, after], across[2, x])
    return lerp(upper, lerp(plane[below, before], plane[below, after], across[2, x]), down[2, y])


@kernel
def _widen(planes: Planes, row: int, across: NDArray, out: NDArray) -> None:
    before, after, part = across[0], across[1], across[2]
    for plane in range(planes.shape[0]):
        cells, wide = planes[plane, row], out[plane]
        if cells.size == wide.size:
            for x in range(wide.size):
                wide[x] = cells[x]
        else:
            for x in range(wide.size):
                wide[x] = lerp(cells[np.uint32(before[x])], cells[np.uint32(after[x])], part[x])


@kernel
def widened_rows(planes: Planes, y: int, down: NDArray, across: NDArray, rows: NDArray) -> tuple:
    """The cell rows above and below pixel row `y`, at full width.

    `rows` (2 x planes x columns) carries them from call to call, so go down from the top without gaps.
    """
    above, below = down[0, y], down[1, y]
    if y == 0:
        _widen(planes, above, across, rows[above & 1])
    if y == 0 or below != down[1, y - 1]:
        _widen(planes, below, across, rows[below & 1])
    return rows[above & 1], rows[below & 1]
