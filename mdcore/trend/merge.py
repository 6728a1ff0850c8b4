"""Warp frames onto the steady picture and merge them, at full size and in one pass."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXEL_BITS, SUBPIXELS, Planes, lerp, placement, whole, widened_rows
from mdcore.compute.jit import inline, kernel
from mdcore.compute.lanes import add, clamp, level, mul, narrow, shift_down, sub, to_word
from mdcore.compute.proxy import Proxy
from mdcore.compute.window import addresses, word_at
from mdcore.trend.planes import select_rank

Levels = NDArray[np.float32]
"""3 x rows x columns, on the proxy's scale."""

Merge = Callable[[list[Proxy], Planes, int], NDArray[np.int32]]
"""`weighted_sums`, on any device."""

SHARE_ONE = 4096
SUMS = 6
"""Per pixel, weighted: red, green, blue, the weight itself, and the squared rounding of x and of y."""

NUDGES = np.array([(-6, -2, 0), (-2, 6, 0), (2, -6, 0), (6, 2, 0)], np.int16)
"""In subpixels: each axis gets a read in every quarter of a pixel."""


def merge_guides(fields: NDArray, shares: NDArray, cell: int) -> Planes:
    """frames x (dx, dy, share) x cell rows x cell columns."""
    guides = np.empty((len(shares), 3, *shares.shape[1:]), np.int16)
    for guide, field, share in zip(guides, fields, shares, strict=True):
        guide[:2], guide[2] = whole(field, cell * SUBPIXELS).transpose(2, 0, 1), whole(share, SHARE_ONE)
    return guides


def weighted_sums(proxies: list[Proxy], guides: Planes, cell: int) -> NDArray[np.int32]:
    """SUMS x rows x columns. Each frame gives its nearest pixel: averaged, that blurs less than bilinear reads."""
    rows, columns = proxies[0].shape
    out = np.zeros((SUMS, rows, columns), np.int32)
    cells = placement(rows, cell), placement(columns, cell)
    frames = addresses(proxies, (rows, columns), np.uint32)
    _weighted_sums(frames, guides, _used_spans(guides[:, 2], cell, columns), *cells, out)
    return out


def _used_spans(shares: Planes, cell: int, columns: int) -> NDArray[np.int64]:
    """For each frame and row of cells, and one row more: the first pixel that its shares reach, and the end."""
    used = np.pad(shares != 0, ((0, 0), (0, 1), (0, 0)))
    start, stop = (used.argmax(2) - 1) * cell, (used.shape[2] + 1 - used[..., ::-1].argmax(2)) * cell
    return np.where(used.any(2, keepdims=True), np.stack([start, stop], -1).clip(0, columns), [columns, 0])


@inline
def nearest(position: int, offset: int, size: int) -> int:
    return clamp(add(position, shift_down(add(offset, SUBPIXELS // 2), SUBPIXEL_BITS)), 0, sub(size, 1))


@inline
def squared_rounding(offset: int) -> int:
    rounding = sub(narrow(add(offset, SUBPIXELS // 2) & SUBPIXELS - 1), SUBPIXELS // 2)
    return mul(rounding, rounding)


@kernel
def _weighted_sums(
    frames: NDArray, guides: Planes, spans: NDArray, down: NDArray, across: NDArray, out: NDArray
) -> None:
    _, rows, columns = out.shape
    carried = np.empty((len(frames), 2, 3, columns), np.int16)
    sources, shares, words = np.empty(columns, np.uint32), np.empty(columns, np.int32), np.empty(columns, np.uint32)
    sideways, upright = np.empty(columns, np.int32), np.empty(columns, np.int32)
    for y in range(rows):
        part = down[2, y]
        for i in range(len(frames)):
            upper, lower = spans[i, down[0, y]], spans[i, down[1, y]]
            if not (upper[1] or lower[1] or spans[i, down[1, y] + 1, 1]):
                continue  # nor is the next row used, which would need this one
            above, below = widened_rows(guides[i], y, down, across, carried[i])
            start, stop = np.uint64(min(upper[0], lower[0])), np.uint64(max(upper[1], lower[1]))
            for x in range(start, stop):
                dx, dy = lerp(above[0, x], below[0, x], part), lerp(above[1, x], below[1, x], part)
                sources[x] = add(mul(nearest(y, dy, rows), columns), nearest(x, dx, columns))
                sideways[x], upright[x] = squared_rounding(dx), squared_rounding(dy)
            for x in range(start, stop):
                shares[x] = lerp(above[2, x], below[2, x], part)
            frame = frames[i]
            for x in range(start, stop):
                words[x] = word_at(frame, sources[x], words)
            for channel in range(3):
                total = out[channel, y]
                for x in range(start, stop):
                    total[x] += mul(shares[x], level(words[x], channel))
            weight, blur_x, blur_y = out[3, y], out[4, y], out[5, y]
            for x in range(start, stop):
                weight[x] += shares[x]
                blur_x[x] += mul(shares[x], sideways[x])
                blur_y[x] += mul(shares[x], upright[x])


def warped_median(proxies: list[Proxy], guides: Planes | None, cell: int, wanted: NDArray[np.uint8]) -> Proxy:
    """Of each colour, over the frames' nearest pixels; unwarped without guides. It is 0 where `wanted` is."""
    rows, columns = proxies[0].shape
    out, planes = np.zeros((rows, columns), np.uint32), np.empty((0, 3, 1, 1), np.int16) if guides is None else guides
    frames = addresses(proxies, (rows, columns), np.uint32)
    _warped_median(frames, planes, placement(rows, cell), placement(columns, cell), wanted, out)
    return out


@kernel
def _warped_median(
    frames: NDArray, guides: Planes, down: NDArray, across: NDArray, wanted: NDArray, out: Proxy
) -> None:
    rows, columns = out.shape
    carried, sources = np.empty((len(frames), 2, 2, columns), np.int16), np.empty(columns, np.uint32)
    places, words = np.empty(columns, np.uint32), np.empty(columns, np.uint32)
    for y in range(rows):
        count, part = 0, down[2, y]
        for x in range(columns):
            places[count], sources[x] = x, y * columns + x
            count += wanted[y, x] != 0
        stack, middle = np.empty((len(frames), 3 * count), np.uint16), np.empty(3 * count, np.uint16)
        for i in range(len(frames)):
            if len(guides):
                above, below = widened_rows(guides[i, :2], y, down, across, carried[i])
                for x in range(columns):
                    dx, dy = lerp(above[0, x], below[0, x], part), lerp(above[1, x], below[1, x], part)
                    sources[x] = add(mul(nearest(y, dy, rows), columns), nearest(x, dx, columns))
            frame = frames[i]
            for n in range(count):
                words[n] = word_at(frame, sources[places[n]], words)
            for channel in range(3):
                levels = stack[i, channel * count :]
                for n in range(count):
                    levels[n] = level(words[n], channel)
        select_rank(stack, (len(frames) - 1) // 2, middle)
        for n in range(count):
            out[y, places[n]] = to_word(middle[n], middle[count + n], middle[2 * count + n])


def smoothly_merged(proxies: list[Proxy], guides: Planes, cell: int, merge: Merge) -> Levels:
    """For where one frame stands alone, whose nearest pixels would give jagged edges: each is read at four places."""
    rounding = np.sqrt(merge(proxies, guides, cell)[4:].clip(0), dtype=np.float32)
    rounding *= SUBPIXELS * SHARE_ONE**0.5 - rounding  # now the variance of a bilinear read
    sums = merge(proxies * len(NUDGES), (guides + NUDGES[:, None, :, None, None]).reshape(-1, *guides.shape[1:]), cell)
    sums[4:] = rounding
    return unblurred(sums)


def unblurred(sums: NDArray[np.int32]) -> Levels:
    """The average, less the blur that rounding to whole pixels is known to have put in."""
    out, weight = np.empty(sums[:3].shape, np.float32), np.maximum(sums[3], 1)
    for total, result in zip(sums[:3], out, strict=True):
        _unblur(np.divide(total, weight, dtype=np.float32), sums, result)
    return out


@kernel
def _unblur(mean: NDArray, sums: NDArray, out: NDArray) -> None:
    rows, columns = mean.shape
    scale = np.float32(0.5 / SUBPIXELS**2 / SHARE_ONE)
    for y in range(rows):
        above, row, below = mean[max(y - 1, 0)], mean[y], mean[min(y + 1, rows - 1)]
        result, blur_x, blur_y = out[y], sums[4, y], sums[5, y]
        for x in range(columns):
            result[x] = row[x] - scale * np.float32(blur_y[x]) * (above[x] + below[x] - row[x] - row[x])
        for x in range(columns - 2):
            result[x + 1] -= scale * np.float32(blur_x[x + 1]) * (row[x] + row[x + 2] - row[x + 1] - row[x + 1])
