"""Gather a soft layer smoothly: each pixel is the mean of what its neighbours' offsets would give it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.compute.pointers import addresses, word_at
from mdcore.geometry import Displacement
from mdcore.rearrange.gather import gather
from mdcore.settings import MAX_TIME_OFFSET

VOTERS = 2
"""Pixels each way."""


def voted(frames: Mapping[int, NDArray], index: int, displacement: Displacement) -> NDArray:
    """As `gather`. 32-bit whole numbers are IDs, and stay exact, as do pixels whose mean is not finite."""
    exact = gather(frames, index, displacement)  # which also checks the offsets
    if exact.dtype.kind != "f" and exact.itemsize > 2:
        return exact
    kind = np.dtype(np.float32) if exact.dtype == np.float16 else exact.dtype  # numba has no half floats
    used = np.flatnonzero(np.bincount(displacement[..., 2].ravel() + MAX_TIME_OFFSET))
    near = [
        np.ascontiguousarray(frames[index + slot - MAX_TIME_OFFSET], kind) if slot in used else None
        for slot in range(2 * MAX_TIME_OFFSET + 1)
    ]
    means = np.zeros((*exact.shape[:2], exact[0, 0].size))
    _vote(addresses(near, exact.shape, kind), np.ascontiguousarray(displacement), np.empty(0, kind), means)
    means = means.reshape(exact.shape)
    return np.where(np.isfinite(means), means if exact.dtype.kind == "f" else np.rint(means), exact).astype(exact.dtype)


@kernel
def _vote(frames: NDArray, displacement: Displacement, like: NDArray, means: NDArray) -> None:
    rows, columns, channels = means.shape
    for y in range(rows):
        for x in range(columns):
            voters = 0
            for v in range(max(0, y - VOTERS), min(rows, y + VOTERS + 1)):
                for u in range(max(0, x - VOTERS), min(columns, x + VOTERS + 1)):
                    column = min(max(x + displacement[v, u, 0], 0), columns - 1)
                    row = min(max(y + displacement[v, u, 1], 0), rows - 1)
                    frame, start = frames[displacement[v, u, 2] + MAX_TIME_OFFSET], (row * columns + column) * channels
                    voters += 1
                    for channel in range(channels):
                        means[y, x, channel] += word_at(frame, start + channel, like)
            for channel in range(channels):
                means[y, x, channel] /= voters


FILTERS = {"exact": gather, "smooth": voted}
