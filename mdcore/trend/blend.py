"""Blend guides that already lie in one view, at full size."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import Planes, lerp, placement, span_at, to_fixed, used_spans, widened_rows
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane
from mdcore.compute.int32 import add, level, mul, to_word
from mdcore.compute.jit import kernel
from mdcore.compute.pointers import addresses, word_at

_WEIGHT_STEPS = 256


def weighted_mean(guides: list[Guide], weights: NDArray, cell: int) -> Guide:
    """With a plane of weights for each guide, on squares of `cell` pixels. They sum to about 1."""
    (rows, columns), planes = guides[0].shape, to_fixed(weights, _WEIGHT_STEPS)
    out, spans = np.empty((rows, columns), np.uint32), used_spans(planes, cell, columns)
    frames, cells = addresses(guides, out.shape, np.uint32), (placement(rows, cell), placement(columns, cell))
    _weighted_mean(frames, planes[:, None], spans, *cells, out)
    return out


@kernel
def _weighted_mean(
    frames: NDArray, weights: Planes, spans: NDArray, down: NDArray, across: NDArray, out: Guide
) -> None:
    rows, columns = out.shape
    row_cache, sums = np.empty((len(frames), 2, 1, columns), np.int16), np.empty((4, columns), np.int32)
    red, green, blue, total = sums[0], sums[1], sums[2], sums[3]
    for y in range(rows):
        sums[:], part = 0, down[2, y]
        for i in range(len(frames)):
            is_needed, start, stop = span_at(spans[i], y, down)
            if not is_needed:
                continue
            (above, below), line = widened_rows(weights[i], y, down, across, row_cache[i]), frames[i] + 4 * y * columns
            for x in range(start, stop):
                weight, word = lerp(above[0, x], below[0, x], part), word_at(line, x, out)
                red[x], green[x] = add(red[x], mul(weight, level(word, 0))), add(green[x], mul(weight, level(word, 1)))
                blue[x], total[x] = add(blue[x], mul(weight, level(word, 2))), add(total[x], weight)
        for x in range(columns):
            share, half = np.float32(1) / np.float32(max(total[x], 1)), np.float32(0.5)
            means = np.float32(red[x]) * share, np.float32(green[x]) * share, np.float32(blue[x]) * share
            out[y, x] = to_word(int(means[0] + half), int(means[1] + half), int(means[2] + half))


def towards(first: Guide, second: Guide, offset: NDArray, share: Plane, cell: int) -> Guide:
    """`share` of the way from the first to the second plus `offset`, in 8-bit levels. Those two are on cells."""
    out, controls = np.empty_like(first), np.array([*cv2.split(to_fixed(offset, 4))[:3], to_fixed(share, 256)])
    _towards(first, second, controls, placement(len(out), cell), placement(out.shape[1], cell), out)
    return out


@kernel
def _towards(first: Guide, second: Guide, controls: Planes, down: NDArray, across: NDArray, out: Guide) -> None:
    rows, columns = out.shape
    row_cache = np.empty((2, len(controls), columns), np.int16)
    for y in range(rows):
        (above, below), part = widened_rows(controls, y, down, across, row_cache), down[2, y]
        for x in range(columns):
            start, end, share = first[y, x], second[y, x], lerp(above[3, x], below[3, x], part)
            red = lerp(level(start, 0), add(level(end, 0), lerp(above[0, x], below[0, x], part)), share)
            green = lerp(level(start, 1), add(level(end, 1), lerp(above[1, x], below[1, x], part)), share)
            blue = lerp(level(start, 2), add(level(end, 2), lerp(above[2, x], below[2, x], part)), share)
            out[y, x] = to_word(red, green, blue)
