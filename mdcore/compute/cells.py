"""Motion and weights are found on a grid of square cells. Kernels interpolate them in whole numbers."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.int32 import add, level, mul, shift_down, sub, to_word
from mdcore.compute.jit import bare_kernel, inline, kernel
from mdcore.compute.vectors import LANES, halved, load, store, times, wrapped_plus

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


def placement(pixels: int, cell: int) -> NDArray[np.uint16]:
    """4 x pixels, along one axis: the cell centres on either side of each pixel, the 256ths of the way between, and
    for how many pixels from there those centres hold, up to a vector's length."""
    last, places = (pixels - 1) // cell, np.arange(pixels)
    before, part = np.divmod(np.clip((2 * places + 1 - cell) * 128 // cell, 0, last * 256), 256)
    run = np.minimum(np.searchsorted(before, before, "right") - places, LANES)
    return np.array([before, np.minimum(before + 1, last), part, run], np.uint16)


def used_spans(weights: Planes, cell: int, columns: int) -> NDArray[np.int64]:
    """For each plane and row of cells, and one row more: the first pixel that its weights reach, and the end."""
    used = np.pad(weights != 0, ((0, 0), (0, 1), (0, 0)))
    start, stop = (used.argmax(2) - 1) * cell, (used.shape[2] + 1 - used[..., ::-1].argmax(2)) * cell
    return np.where(used.any(2, keepdims=True), np.stack([start, stop], -1).clip(0, columns), [columns, 0])


@inline
def span_at(spans: NDArray, y: int, down: NDArray) -> tuple:
    """Of one plane's `used_spans`: whether `widened_rows` is needed for this row or the next, and this row's span."""
    upper, lower = down[0, y], down[1, y]
    start, stop = min(spans[upper, 0], spans[lower, 0]), max(spans[upper, 1], spans[lower, 1])
    return stop > 0 or spans[lower + 1, 1] > 0, np.uint64(start), np.uint64(stop)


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


@bare_kernel
def _widen(planes: Planes, row: int, across: NDArray, out: NDArray) -> None:
    """`lerp` along a row, a vector at a time. Each is right up to the next cell's centre, where the next one begins."""
    before, after, parts, run = across[0], across[1], across[2], across[3]
    for plane in range(planes.shape[0]):
        cells, wide, x = planes[plane, row], out[plane], 0
        if cells.size == wide.size:
            for x in range(wide.size):
                wide[x] = cells[x]
            continue
        while x + LANES <= wide.size:
            at = np.uint64(x)
            first, part = cells[before[at]], load(parts, x)
            way = sub(cells[after[at]], first)  # split into bytes, so that no product that is shifted passes 16 bits
            fine = halved(wrapped_plus(times(part, way & 255), 128), 8)
            store(wide, x, wrapped_plus(wrapped_plus(times(part, way >> 8), first), fine))
            x += run[at]
        for rest in range(x, wide.size):
            wide[rest] = lerp(cells[before[rest]], cells[after[rest]], parts[rest])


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
