"""Displacements may differ freely across a visible edge, and only at a price elsewhere."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.int32 import level
from mdcore.compute.jit import inline, kernel
from mdcore.solvers.belief.energy import SCALE

SQUARED_LEVEL = 16
"""One squared 8-bit level, in the guide's squared levels."""


def edge_weights(clip: Guide, gamma: float, beta: float) -> NDArray[np.uint16]:
    """gamma x lambda of equations 7 and 8, as `Problem.smoothness`."""
    squared = np.arange(3 * 1023**2 // SQUARED_LEVEL + 1)
    out = np.empty((*clip.shape, 3), np.uint16)
    _weigh_edges(clip, np.rint(SCALE * gamma * np.exp(-beta * squared)).astype(np.uint16), out)
    return out


@inline
def _contrast(first: int, second: int) -> int:
    total = 0
    for channel in range(3):
        total += (level(first, channel) - level(second, channel)) ** 2
    return total


@kernel
def _weigh_edges(clip: Guide, by_contrast: NDArray, out: NDArray) -> None:
    for t in range(clip.shape[0]):
        for y in range(clip.shape[1]):
            for x in range(clip.shape[2]):
                before = clip[t, y, max(x - 1, 0)], clip[t, max(y - 1, 0), x], clip[max(t - 1, 0), y, x]
                for axis in range(3):
                    out[t, y, x, axis] = by_contrast[_contrast(clip[t, y, x], before[axis]) // SQUARED_LEVEL]


@kernel
def contrast_sum(first: Guide, second: Guide) -> float:
    """The squared differences between two pictures of one size, in 8-bit levels."""
    total = 0
    for y in range(first.shape[0]):
        for x in range(first.shape[1]):
            total += _contrast(first[y, x], second[y, x])
    return total / SQUARED_LEVEL
