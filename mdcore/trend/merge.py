"""Warp frames onto the steady picture and merge them, at full size and in one pass."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import (
    SUBPIXEL_BITS,
    SUBPIXELS,
    Planes,
    lerp,
    placement,
    span_at,
    to_fixed,
    used_spans,
    widened_rows,
)
from mdcore.compute.guide import Guide
from mdcore.compute.int32 import add, clamp, level, mul, narrow, shift_down, sub, to_word
from mdcore.compute.jit import inline, kernel
from mdcore.compute.pointers import addresses, word_at

Merge = Callable[[list[Guide], Planes, int], NDArray[np.int32]]
"""`weighted_sums`, on any device."""

WEIGHT_ONE = 4096
SUMS = 6
"""Per pixel, weighted: red, green, blue, the weight itself, and the squared rounding of x and of y."""


def _warps(fields: NDArray, weights: NDArray, cell: int) -> Planes:
    """frames x (dx, dy, weight) x cell rows x cell columns."""
    warps = np.empty((len(weights), 3, *weights.shape[1:]), np.int16)
    for warp, field, weight in zip(warps, fields, weights, strict=True):
        cv2.split(to_fixed(field, cell * SUBPIXELS), list(warp[:2]))
        warp[2] = to_fixed(weight, WEIGHT_ONE)
    return warps


def weighted_sums(guides: list[Guide], warps: Planes, cell: int) -> NDArray[np.int32]:
    """SUMS x rows x columns. Each frame gives its nearest pixel: averaged, that blurs less than bilinear reads."""
    rows, columns = guides[0].shape
    out = np.zeros((SUMS, rows, columns), np.int32)
    cells = placement(rows, cell), placement(columns, cell)
    frames = addresses(guides, (rows, columns), np.uint32)
    _weighted_sums(frames, warps, used_spans(warps[:, 2], cell, columns), *cells, out)
    return out


@inline
def nearest(position: int, offset: int, size: int) -> int:
    return clamp(add(position, shift_down(add(offset, SUBPIXELS // 2), SUBPIXEL_BITS)), 0, sub(size, 1))


@inline
def squared_rounding(offset: int) -> int:
    rounding = sub(narrow(add(offset, SUBPIXELS // 2) & SUBPIXELS - 1), SUBPIXELS // 2)
    return mul(rounding, rounding)


@kernel
def _weighted_sums(
    frames: NDArray, warps: Planes, spans: NDArray, down: NDArray, across: NDArray, out: NDArray
) -> None:
    _, rows, columns = out.shape
    row_cache = np.empty((len(frames), 2, 3, columns), np.int16)
    sources, weights, words = np.empty(columns, np.uint32), np.empty(columns, np.int32), np.empty(columns, np.uint32)
    sideways, upright = np.empty(columns, np.int32), np.empty(columns, np.int32)
    for y in range(rows):
        part = down[2, y]
        for i in range(len(frames)):
            is_needed, start, stop = span_at(spans[i], y, down)
            if not is_needed:
                continue
            above, below = widened_rows(warps[i], y, down, across, row_cache[i])
            for x in range(start, stop):
                dx, dy = lerp(above[0, x], below[0, x], part), lerp(above[1, x], below[1, x], part)
                sources[x] = add(mul(nearest(y, dy, rows), columns), nearest(x, dx, columns))
                sideways[x], upright[x] = squared_rounding(dx), squared_rounding(dy)
            for x in range(start, stop):
                weights[x] = lerp(above[2, x], below[2, x], part)
            frame = frames[i]
            for x in range(start, stop):
                words[x] = word_at(frame, sources[x], words)
            for channel in range(3):
                total = out[channel, y]
                for x in range(start, stop):
                    total[x] += mul(weights[x], level(words[x], channel))
            total_weight, blur_x, blur_y = out[3, y], out[4, y], out[5, y]
            for x in range(start, stop):
                total_weight[x] += weights[x]
                blur_x[x] += mul(weights[x], sideways[x])
                blur_y[x] += mul(weights[x], upright[x])


def merged(guides: list[Guide], fields: NDArray, weights: NDArray, cell: int, merge: Merge = weighted_sums) -> Guide:
    """The weighted mean along the `fields`, less the blur that rounding to whole pixels is known to have put in."""
    sums = merge(guides, _warps(fields, weights, cell), cell)
    levels, total_weight = np.empty(sums[:3].shape, np.float32), np.maximum(sums[3], 1)
    for total, result in zip(sums[:3], levels, strict=True):
        _unblur(np.divide(total, total_weight, dtype=np.float32), sums, result)
    return _rounded(levels)


@kernel
def _rounded(levels: NDArray) -> Guide:
    half, (_, rows, columns) = np.float32(0.5), levels.shape
    out = np.empty((rows, columns), np.uint32)
    for y in range(rows):
        red, green, blue = levels[0, y], levels[1, y], levels[2, y]
        for x in range(columns):
            out[y, x] = to_word(narrow(red[x] + half), narrow(green[x] + half), narrow(blue[x] + half))
    return out


@kernel
def _unblur(mean: NDArray, sums: NDArray, out: NDArray) -> None:
    rows, columns = mean.shape
    scale = np.float32(0.5 / SUBPIXELS**2 / WEIGHT_ONE)
    for y in range(rows):
        above, row, below = mean[max(y - 1, 0)], mean[y], mean[min(y + 1, rows - 1)]
        result, blur_x, blur_y = out[y], sums[4, y], sums[5, y]
        for x in range(columns):
            result[x] = row[x] - scale * np.float32(blur_y[x]) * (above[x] + below[x] - row[x] - row[x])
        for x in range(columns - 2):
            result[x + 1] -= scale * np.float32(blur_x[x + 1]) * (row[x] + row[x + 2] - row[x + 1] - row[x + 1])
