"""Small operations on low-resolution pictures and on stacks of them. Fields are rows x columns x (dx, dy), in cells."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.int32 import byte, sub
from mdcore.compute.jit import kernel

Field = NDArray[np.float32]
Plane = NDArray[np.float32]
Rgba = NDArray[np.uint8]
"""rows x columns x 4. The fourth channel is unused: OpenCV warps four channels faster than three."""


def words(picture: Rgba) -> NDArray[np.uint32]:
    """One word for each pixel, also of a stack of pictures."""
    return picture.view(np.uint32)[..., 0]


@lru_cache(maxsize=4)
def grid(rows: int, columns: int) -> Field:
    return np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).astype(np.float32)


def warp(image: NDArray, field: Field, interpolation: int = cv2.INTER_LINEAR) -> NDArray:
    """out(p) = image(p + field(p))."""
    return cv2.remap(image, grid(*field.shape[:2]) + field, None, interpolation, borderMode=cv2.BORDER_REPLICATE)


def inside(field: Field) -> NDArray[np.uint8]:
    """Not 0 where the field stays within the frame."""
    rows, columns = field.shape[:2]
    return cv2.inRange(grid(rows, columns) + field, (-0.5, -0.5), (columns - 0.5, rows - 0.5))


def length(field: Field) -> Plane:
    return cv2.magnitude(*cv2.split(field))


def grey(picture: NDArray) -> Plane:
    """The mean of the three colours."""
    return cv2.transform(picture.astype(np.float32, copy=False), np.array([[1, 1, 1, 0]]) / 3)


def scaled(image: NDArray, gain: Plane) -> NDArray:
    """Several times faster than NumPy's broadcast over a short last axis."""
    return image * cv2.merge([gain] * image.shape[2])


def upsampled(plane: NDArray, cell: int, shape: tuple[int, ...]) -> NDArray:
    """From cells to pixels."""
    return cv2.resize(plane, None, fx=cell, fy=cell)[: shape[0], : shape[1]]


def upsampled_weight(share: Plane, cell: int, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """From 0..1 on cells to 0..255 on pixels."""
    return np.ascontiguousarray(upsampled(cv2.convertScaleAbs(share, alpha=255), cell, shape))


def downsampled(image: NDArray, cell: int) -> NDArray:
    """From pixels to cells."""
    whole_cells = cv2.copyMakeBorder(image, 0, -len(image) % cell, 0, -image.shape[1] % cell, cv2.BORDER_REPLICATE)
    return cv2.resize(whole_cells, None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA)


def blur(image: NDArray, sigma: float) -> NDArray:
    if sigma < 3:
        return cv2.GaussianBlur(image, (0, 0), sigma)
    width = 2 * round(sigma * 1.2) + 1  # two boxes are close to a Gaussian and take the same time at any size
    return box_blur(box_blur(image, width), width)


def box_blur(image: NDArray, width: int) -> NDArray:
    return cv2.blur(image, (width, width))


def linstep(values: NDArray, low: float, high: float) -> Plane:
    """0 at `low`, 1 at `high`."""
    return np.clip((values - np.float32(low)) / np.float32(high - low), 0, 1)


def smoothstep(values: NDArray, low: float, high: float) -> Plane:
    """As `linstep`, without its corners."""
    part = linstep(values, low, high)
    return part * part * (3 - 2 * part)


def wiener_gain(power: NDArray, noise: NDArray) -> NDArray:
    """How much to keep of a signal with this power, of which `noise` is chance."""
    return np.clip(1 - noise / (power + np.float32(1e-9)), 0, 1)


def local_mse(first: Rgba, second: Rgba, patch: int) -> Plane:
    """The mean squared difference over the three colours and a square patch."""
    out = np.empty(first.shape[:2], np.float32)
    _squared_error(words(first).ravel(), words(second).ravel(), out.ravel())
    return box_blur(out, patch)


@kernel
def _squared_error(first: NDArray, second: NDArray, out: NDArray) -> None:
    for i in range(out.size):
        total = np.float32(0)
        for channel in range(3):
            difference = np.float32(sub(byte(first[i], channel), byte(second[i], channel)))
            total += difference * difference
        out[i] = total * np.float32(1 / 3)


def high_pass(picture: Rgba) -> Rgba:
    """Around middle grey."""
    return cv2.addWeighted(picture, 1, blur(picture, 3), -1, 128)


def local_rms(first: Rgba, second: Rgba) -> Plane:
    """The root mean square difference around each cell."""
    return np.sqrt(np.maximum(box_blur(local_mse(first, second, 7), 3), 0))


def local_contrast(picture: Rgba) -> Plane:
    return local_rms(picture, blur(picture, 3))


def median(stack: NDArray) -> NDArray:
    """Along the first axis; the lower of the middle two."""
    return ranked(stack, (len(stack) - 1) // 2)


def ranked(stack: NDArray, rank: int) -> NDArray:
    """What sorting along the first axis would put at `rank`."""
    out = np.empty(stack.shape[1:], stack.dtype)
    select_rank(np.ascontiguousarray(stack).reshape(len(stack), -1), rank, out.ravel())
    return out


@kernel
def select_rank(stack: NDArray, rank: int, out: NDArray) -> None:
    """Bubble the larger ones away, a cache-sized run of pixels at a time: many comparisons, but all vectorised."""
    count, run = stack.shape[0], 1024 // stack.itemsize
    rows = np.zeros((count, run), stack.dtype)
    for start in range(0, out.size, run):
        size = min(run, out.size - start)
        for i in range(count):
            row, source = rows[i], stack[i, start : start + size]
            for x in range(size):
                row[x] = source[x]
        for top in range(count - 1, rank - 1, -1):
            high = rows[top]
            for i in range(top):
                low = rows[i]
                for x in range(run):
                    first, second = low[x], high[x]
                    low[x] = first if first < second else second
                    high[x] = second if first < second else first
        middle, target = rows[rank], out[start : start + size]
        for x in range(size):
            target[x] = middle[x]
