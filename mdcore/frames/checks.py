"""Hold what a caller gives the solver to what its kernels assume, since those check nothing."""

import reprlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.tone import Tone
from mdcore.errors import MdcoreError
from mdcore.frames.footage import Footage, Frame
from mdcore.geometry import Box, Shape, overlap, whole_frame
from mdcore.settings import Settings


class CheckedFootage(Generic[Frame]):
    def __init__(self, footage: Footage[Frame], settings: Settings) -> None:
        if len(footage.shape) != 3 or not _are_whole(footage.shape) or min(footage.shape) < 1:
            raise MdcoreError(f"The footage's shape is {footage.shape}; give its frames, rows and columns.")
        count, rows, columns = map(int, footage.shape)
        if outside := [cut for cut in settings.cuts if cut not in range(count)]:
            raise MdcoreError(f"cuts has frame {outside[0]}, but the clip runs from 0 to {count - 1}.")
        self.shape, self._footage = (count, rows, columns), footage
        self.tone: Tone = getattr(footage, "tone", Tone())
        self.relit: Callable[[Frame, Any], Frame] | None = getattr(footage, "relit", None)

    def read(self, index: int) -> Frame:
        return self._footage.read(index)

    def proxy(self, frame: Frame) -> Guide:
        return self._plane("proxy", self._footage.proxy(frame), np.uint32)

    def mask(self, index: int) -> NDArray[np.uint8] | None:
        mask = self._footage.mask(index)
        return None if mask is None else self._plane("mask", mask, np.uint8)

    def _plane(self, method: str, given: NDArray, dtype: type) -> NDArray:
        plane = np.asarray(given)
        if (plane.dtype, plane.shape) != (dtype, self.shape[1:]):
            raise MdcoreError(
                f"The footage's {method} is {plane.dtype} of shape {plane.shape}; "
                f"make it {dtype.__name__} of shape {self.shape[1:]}."
            )
        return np.ascontiguousarray(plane)


def check_frames(indices: Sequence[int], shape: Shape) -> None:
    if not _are_whole(indices) or any(earlier >= later for earlier, later in pairwise((-1, *indices, shape[0]))):
        raise MdcoreError(f"frames is {reprlib.repr(indices)}; give rising numbers within range(0, {shape[0]}).")


def checked_crop(crop: Sequence[int] | None, shape: Shape) -> Box:
    """The whole frame for None."""
    if crop is None:
        return whole_frame(shape)
    box = Box(*map(int, crop)) if len(crop) == 4 and _are_whole(crop) else Box(0, 0, 0, 0)
    if overlap(box, whole_frame(shape)) != box or not box.width * box.height:
        raise MdcoreError(f"crop is {crop}; keep it within the frame, which is {shape[2]}x{shape[1]}.")
    return box


def _are_whole(numbers: Sequence[object]) -> bool:
    return all(isinstance(number, Integral) for number in numbers)
