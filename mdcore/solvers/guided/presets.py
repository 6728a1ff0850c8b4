"""The sizes that follow from the preset, the settings and the frame's size."""

from typing import NamedTuple

from mdcore.frames.cuts import WITNESSES
from mdcore.geometry import Box, Shape, grown, whole_frame
from mdcore.rearrange.blocks import BLOCK
from mdcore.settings import MAX_SPACE_OFFSET, MAX_TIME_OFFSET, Settings
from mdcore.trend.time_scale import USUAL_TIME_SCALE

_LONGEST_IN_CELLS = 32_766
"""OpenCV warps nothing longer."""


class Effort(NamedTuple):
    cells: int
    """Motion is found on about this many cells at any frame size, so a shot behaves alike in any resolution."""
    first_looks: tuple[int, ...]
    """For each rough pass that makes a better picture to align to, the number of frames that it merges."""
    reach: int
    """A key finds where things rest from this many time scales each way. It merges only one."""
    search_frames: int
    squares: int
    """Frames in which a badly matched pixel looks further afield."""


DEFAULT = Effort(480 * 270, first_looks=(7, 13), reach=1, search_frames=MAX_TIME_OFFSET, squares=2)
EFFORTS = {
    "draft": DEFAULT._replace(cells=240 * 135, first_looks=(7,), search_frames=3, squares=0),
    "best": DEFAULT._replace(first_looks=(9, 21, 33), reach=3, squares=5),
}


def effort(settings: Settings) -> Effort:
    return EFFORTS.get(settings.preset, DEFAULT)


def time_scale(settings: Settings) -> int:
    """Until one has been chosen, the longest that may be."""
    return settings.time_scale or USUAL_TIME_SCALE


def cell_size(shape: Shape, settings: Settings) -> int:
    return max(-(-max(shape[1:]) // _LONGEST_IN_CELLS), round((shape[1] * shape[2] / effort(settings).cells) ** 0.5))


def largest_sway(shape: Shape, settings: Settings) -> int:
    return settings.sway or min(MAX_SPACE_OFFSET, max(4, round((shape[1] * shape[2]) ** 0.5 / 16)))


def key_spacing(settings: Settings) -> int:
    """Keys fall on multiples of this, and on each shot's first and last frames. Work splits best at keys."""
    return max(1, time_scale(settings) // 2)


def key_reach(settings: Settings) -> int:
    """The frames each way that a key looks at. At the end of a shot it looks half as far again the other way."""
    return time_scale(settings) * effort(settings).reach


def search_reach(settings: Settings) -> int:
    """The frames each way that pixels are copied from."""
    return min(effort(settings).search_frames, time_scale(settings))


def light_reach(settings: Settings) -> int:
    """The frames each way that a frame's slow light is found from."""
    return time_scale(settings)


def trend_reach(settings: Settings) -> int:
    """The frames each way that the trend at a frame is made from."""
    return key_spacing(settings) + key_reach(settings) * 3 // 2 + 1


def context_frames(settings: Settings) -> int:
    """Once the camera is measured, no frame further than this from one that is solved has any bearing on it."""
    return max(trend_reach(settings), MAX_TIME_OFFSET) + light_reach(settings) + WITNESSES


def matte_reach(settings: Settings) -> int:
    """The same for what is avoided, which is filled from further frames still."""
    return context_frames(settings) + MAX_TIME_OFFSET


def with_sources(box: Box, shape: Shape, settings: Settings) -> Box:
    """Grown by all that the search looks at, and out to whole blocks."""
    return grown(box, largest_sway(shape, settings) + BLOCK, whole_frame(shape), BLOCK)
