"""The guide: the perceptual stand-in for a frame that all solving is done on.

A guide is a rows x columns uint32 array. Each word holds three 10-bit levels, red in the lowest bits, so that one load
fetches a whole pixel. Bit 30 marks a pixel that must not be copied elsewhere, because its original is not finite.
"""

import numpy as np
from numpy.typing import NDArray

Guide = NDArray[np.uint32]

WHITE = 1020
"""Display white: four times the 8-bit 255, so that 8-bit footage comes through exactly."""

UNUSABLE = 1 << 30


def pack(levels: NDArray[np.integer]) -> Guide:
    """... x 3 levels of 0..1023 as words."""
    words = levels.astype(np.uint32)
    return (words[..., 0] | words[..., 1] << 10 | words[..., 2] << 20).astype(np.uint32)


def unpack(guide: Guide) -> NDArray[np.int32]:
    return np.stack([guide >> shift & 1023 for shift in (0, 10, 20)], axis=-1).astype(np.int32)
