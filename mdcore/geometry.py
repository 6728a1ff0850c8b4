"""Rectangles of pixels, and moving arrays between them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, int, int]
"""Frames, rows, columns."""

Displacement = NDArray[np.int16]
"""rows x columns x (dx, dy, dt): out[t, y, x] = in[t + dt, y + dy, x + dx]."""


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


def whole_frame(shape: Shape) -> Box:
    return Box(0, 0, shape[2], shape[1])


def overlap(first: Box, second: Box) -> Box:
    """Empty if they do not meet."""
    left, top = max(first.left, second.left), max(first.top, second.top)
    right = min(first.left + first.width, second.left + second.width)
    bottom = min(first.top + first.height, second.top + second.height)
    return Box(left, top, max(0, right - left), max(0, bottom - top))


def meet(first: Box, second: Box) -> bool:
    return min(overlap(first, second)[2:]) > 0


def grown(box: Box, margin: int, limit: Box, grid: int = 1) -> Box:
    """By at least `margin` on each side, out to multiples of `grid`, but not past `limit`."""
    left, top = (box.left - margin) // grid * grid, (box.top - margin) // grid * grid
    width, height = box.left + box.width + margin - left, box.top + box.height + margin - top
    return overlap(Box(left, top, width + -width % grid, height + -height % grid), limit)


def within(inner: Box, outer: Box) -> Box:
    """`inner`, measured from the corner of `outer`."""
    return inner._replace(left=inner.left - outer.left, top=inner.top - outer.top)


def slices_within(inner: Box, outer: Box) -> tuple[slice, slice]:
    return within(inner, outer).slices


def moved_into(box: Box, region: Box, values: NDArray, background: Callable[[], NDArray]) -> NDArray:
    """`values`, which cover `region`, as seen through `box`. `background` covers the box, for what they leave bare."""
    shared = overlap(box, region)
    if shared == box:
        return values[slices_within(shared, region)]
    out = background().copy()
    out[slices_within(shared, box)] = values[slices_within(shared, region)]
    return out


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((x, y, x + width, y + height) for x, y, width, height in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))


def shifted(box: Box, frame: Box, other_frame: Box) -> Box:
    """The box that lies in `other_frame` as this one does in `frame`."""
    left, top, width, height = within(box, frame)
    return Box(other_frame.left + left, other_frame.top + top, width, height)


def fit(pixels: NDArray, covered: Box, wanted: Box) -> NDArray:
    """Crop, and pad with zeros."""
    if covered == wanted:
        return pixels
    return moved_into(
        wanted, covered, pixels, lambda: np.zeros((wanted.height, wanted.width, *pixels.shape[2:]), pixels.dtype)
    )
