"""From a guide to its brightness, and from a change of that to a gain on the footage's own values."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import WHITE, Guide, pack
from mdcore.compute.tone import Tone, from_guide
from mdcore.frames.low_res import to_cells
from mdcore.light.estimator import Brightness
from mdcore.light.gain import SLOPES, Gain, gain_cell, gain_of

BLACK = 12
"""In the guide's levels. The logarithm of anything darker is all noise, so this is added first."""

LARGEST_CHANGE = 2.5
"""In brightness: about eight stops."""


@lru_cache(maxsize=8)
def _table(tone: Tone) -> NDArray[np.float32]:
    levels = np.minimum(np.arange(256) * 4, WHITE)
    values = from_guide(pack(np.append(levels, BLACK)[:, None].repeat(3, 1)), tone, np.dtype(np.float32))[:, 0]
    exposure = values[:-1] if tone.encoding == "log" else np.log(values[:-1].astype(float) + values[-1])
    return (exposure * SLOPES[tone.encoding]).astype(np.float32)


def brightness_of(guide: Guide, tone: Tone) -> Brightness:
    return cv2.LUT(np.ascontiguousarray(to_cells(guide, gain_cell(*guide.shape))[..., :3]), _table(tone))


def as_gain(change: Brightness, shape: tuple[int, int], tone: Tone, mask: NDArray[np.uint8] | None) -> Gain:
    """Neutral on every cell that has a bearing on a black pixel of the mask."""
    cell, change = gain_cell(*shape), change.clip(-LARGEST_CHANGE, LARGEST_CHANGE)
    if mask is not None:
        middles = (np.minimum(np.arange(0, side, cell) + cell // 2, side - 1) for side in shape)
        change = change * cv2.erode(mask, np.ones((2 * cell + 1,) * 2))[np.ix_(*middles)][..., None] / 255
    return gain_of(change, cell, tone.encoding)
