"""Find the places that have no jitter, where the input is already right."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Plane, Rgba, blur, linstep, local_mse, warp
from mdcore.frames.low_res import LowResFrame

QUIET_JERK = 1.5
"""8-bit levels: what grain leaves of a frame's departure from the mean of its two neighbours."""

STILL_SHARE = (0.15, 0.3)


def jerks(pictures: list[Rgba]) -> NDArray[np.float32]:
    """For each frame but the first and last, the squared departure from the mean of its neighbours."""
    out = np.empty((max(0, len(pictures) - 2), *pictures[0].shape[:2]), np.float32)
    for i in range(len(out)):
        out[i] = local_mse(cv2.addWeighted(pictures[i], 0.5, pictures[i + 2], 0.5, 0), pictures[i + 1], 3)
    return out


def stillness(jerks_at_rest: NDArray[np.float32]) -> Plane:
    """1 where neither sway nor flicker is at work, though things may pass by or change for good."""
    quiet = (jerks_at_rest < QUIET_JERK**2).sum(0, dtype=np.float32) / np.float32(max(1, len(jerks_at_rest)))
    return linstep(blur(quiet, 2), *STILL_SHARE)


def calmness(
    jerks_at_rest: NDArray[np.float32], low_res_frames: list[LowResFrame], steps: list[int], velocity: Field
) -> Plane:
    """1 where nothing sudden happens in any frame, either at rest or following the slow motion."""
    following = jerks(
        [warp(s.smooth, velocity * np.float32(step)) for s, step in zip(low_res_frames, steps, strict=True)]
    )
    worst = np.minimum(jerks_at_rest, following).max(0, initial=0)
    return blur(linstep(np.sqrt(worst), 2 * QUIET_JERK, QUIET_JERK), 1.5)
