"""Show a frame in the wanted view, and lead a displacement that was found there back to the input.

A correction leads from the view to the frame. Beyond the frame's edge lies its mirror image, never a streak.
"""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.camera.tracking import Homography
from mdcore.compute.cells import SUBPIXEL_BITS, SUBPIXELS
from mdcore.compute.cubic import TAPS, cubic_sample, lane, spaced_out
from mdcore.compute.guide import UNUSABLE, Guide
from mdcore.compute.int32 import add, narrow, to_word
from mdcore.compute.jit import bare_kernel, inline, kernel
from mdcore.geometry import Box, Displacement
from mdcore.settings import MAX_SPACE_OFFSET, MAX_TIME_OFFSET

Corrections = Mapping[int, Homography | None]
"""By distance in time."""


def resampled(guide: Guide, correction: Homography | None) -> Guide:
    """The frame in the wanted view, to make the trend from."""
    if correction is None:
        return guide
    out = np.empty_like(guide)
    _resample(spaced_out(guide), correction, TAPS, out)
    return out


def nearest_pixels(guide: Guide, correction: Homography | None, region: Box) -> Guide:
    """The frame's own pixels in the wanted view, to choose sources among. Mirrored ones are marked as unusable."""
    if correction is None:
        return np.ascontiguousarray(guide[region.slices])
    out = np.empty((region.height, region.width), np.uint32)
    _copy_nearest(guide, correction, region.left, region.top, out)
    return out


def warp_cells(image: NDArray, homography: Homography | None, cell: int) -> NDArray:
    """As `resampled`, for an image with one value for each square of `cell` pixels."""
    if homography is None:
        return image
    to_pixels = np.array([[cell, 0, (cell - 1) / 2], [0, cell, (cell - 1) / 2], [0, 0, 1]])
    how = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REFLECT}
    return cv2.warpPerspective(image, np.linalg.inv(to_pixels) @ homography @ to_pixels, image.shape[1::-1], **how)


@inline
def _place(homography: NDArray, x: int, y: int) -> tuple[int, int]:
    """In subpixels."""
    scale = SUBPIXELS / (homography[2, 0] * x + homography[2, 1] * y + homography[2, 2])
    across = (homography[0, 0] * x + homography[0, 1] * y + homography[0, 2]) * scale
    down = (homography[1, 0] * x + homography[1, 1] * y + homography[1, 2]) * scale
    return narrow(np.floor(min(max(across, -1e9), 1e9) + 0.5)), narrow(np.floor(min(max(down, -1e9), 1e9) + 0.5))


@inline
def _mirrored(place: int, size: int) -> int:
    last = (size - 1) * SUBPIXELS
    return place if 0 <= place <= last else last - abs(last - place % max(1, 2 * last))


@inline
def _pixel(place: int) -> int:
    return place + SUBPIXELS // 2 >> SUBPIXEL_BITS


@inline
def _source(correction: NDArray, x: int, y: int, shape: tuple) -> tuple[int, int]:
    across, down = _place(correction, x, y)
    return _pixel(_mirrored(across, shape[1])), _pixel(_mirrored(down, shape[0]))


@bare_kernel
def _row_of_places(correction: NDArray, left: int, y: int, shape: tuple, places: NDArray) -> None:
    """For each pixel: across and down within the frame, and UNUSABLE if that is a mirror image."""
    rows, columns = shape
    for x in range(places.shape[1]):  # apart, so that it vectorises
        across, down = _place(correction, add(left, x), y)
        places[0, x], places[1, x], places[2, x] = across, down, 0
    for x in range(places.shape[1]):
        across, down = places[0, x], places[1, x]
        if not (0 <= across <= (columns - 1) * SUBPIXELS and 0 <= down <= (rows - 1) * SUBPIXELS):
            places[2, x] = 0 if 0 <= _pixel(across) < columns and 0 <= _pixel(down) < rows else UNUSABLE
            places[0, x], places[1, x] = _mirrored(across, columns), _mirrored(down, rows)


@kernel
def _resample(spaced: NDArray, correction: NDArray, taps: NDArray, out: Guide) -> None:
    rows, columns = out.shape
    places, samples = np.empty((3, columns), np.int32), np.empty(columns, np.int64)
    for y in range(rows):
        _row_of_places(correction, 0, y, out.shape, places)
        _sample_row(spaced, places, taps, samples)
        for x in range(columns):
            out[y, x] = to_word(lane(samples[x], 0), lane(samples[x], 1), lane(samples[x], 2))


@bare_kernel
def _sample_row(spaced: NDArray, places: NDArray, taps: NDArray, samples: NDArray) -> None:
    for x in range(samples.size):
        samples[x] = cubic_sample(spaced, 0, 0, places[0, x], places[1, x], taps)


@kernel
def _copy_nearest(guide: Guide, correction: NDArray, left: int, top: int, out: Guide) -> None:
    places = np.empty((3, out.shape[1]), np.int32)
    for y in range(len(out)):
        _row_of_places(correction, left, top + y, guide.shape, places)
        for x in range(out.shape[1]):
            out[y, x] = guide[np.uint32(_pixel(places[1, x])), np.uint32(_pixel(places[0, x]))] | places[2, x]


def to_input(
    moves: Displacement,
    region: Box,
    corrections: Corrections,
    shape: tuple[int, int],
    mask: NDArray[np.uint8] | None,
    keeps_camera: bool,
) -> Displacement:
    """`moves` cover `region` of the wanted view, and point into that. The result points into the input's frames.

    It shows the wanted view, or with `keeps_camera` the frame's own. The camera's part fades with the `mask`.
    """
    if all(correction is None for correction in corrections.values()):
        return moves
    steps = range(-MAX_TIME_OFFSET, MAX_TIME_OFFSET + 1)
    stack = np.array([np.eye(3) if (it := corrections.get(step)) is None else it for step in steps])
    to_view = np.linalg.inv(stack[MAX_TIME_OFFSET]) if keeps_camera else np.eye(3)
    out, effect = np.empty_like(moves), np.full(moves.shape[:2], 255, np.uint8) if mask is None else mask
    _to_input(moves, (region.left, region.top), stack, to_view, keeps_camera, shape, effect, out)
    return out


@bare_kernel
def _to_input(
    moves: NDArray,
    corner: tuple,
    corrections: NDArray,
    to_view: NDArray,
    keeps_camera: bool,
    shape: tuple,
    mask: NDArray,
    out: NDArray,
) -> None:
    (left, top), (rows, columns, _), own = corner, moves.shape, corrections[MAX_TIME_OFFSET]
    for y in range(rows):
        for x in range(columns):
            u, v = x, y
            if keeps_camera:
                u, v = _place(to_view, left + x, top + y)
                u, v = min(max(_pixel(u) - left, 0), columns - 1), min(max(_pixel(v) - top, 0), rows - 1)
            move = moves[np.uint64(v), np.uint64(u)]
            dx, dy, dt = int(move[0]), int(move[1]), move[2]
            across, down = _source(corrections[np.uint64(dt + MAX_TIME_OFFSET)], left + u + dx, top + v + dy, shape)
            dx, dy, share = across - left - x, down - top - y, 0 if keeps_camera else mask[y, x]
            if share < 255:  # from the frame's own pixel to the source, and then that share of the correction
                own_x, own_y = _source(own, left + u, top + v, shape)
                dx = across - own_x + ((own_x - left - x) * share + 127) // 255
                dy = down - own_y + ((own_y - top - y) * share + 127) // 255
            is_inside = 0 <= left + x + dx < shape[1] and 0 <= top + y + dy < shape[0]
            if not (mask[y, x] and is_inside and max(abs(dx), abs(dy)) <= MAX_SPACE_OFFSET):
                dx = dy = dt = 0
            out[y, x, 0], out[y, x, 1], out[y, x, 2] = dx, dy, dt
