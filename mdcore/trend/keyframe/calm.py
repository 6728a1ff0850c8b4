"""Find the places that have no jitter, where the input is already right."""

import cv2
import numpy as np

from mdcore.compute.images import Field, Plane, Rgba, blur, linstep, local_mse, warp
from mdcore.frames.low_res import LowResFrame


def _jerks(pictures: list[Rgba]) -> list[Plane]:
    """For each frame but the first and last, the squared departure from the mean of its neighbours."""
    triples = zip(pictures, pictures[1:], pictures[2:], strict=False)
    return [local_mse(cv2.addWeighted(before, 0.5, after, 0.5, 0), now, 3) for before, now, after in triples]


def calmness(frames: list[LowResFrame], steps: list[int], velocity: Field, noise: float) -> Plane:
    """1 where nothing but noise is sudden in any frame, either at rest or following the slow motion."""
    following = [warp(frame.smooth, velocity * np.float32(step)) for frame, step in zip(frames, steps, strict=True)]
    worst = np.zeros(velocity.shape[:2], np.float32)
    for pair in zip(_jerks([frame.smooth for frame in frames]), _jerks(following), strict=True):
        worst = np.maximum(worst, np.minimum(*pair))
    return blur(linstep(np.sqrt(worst), 2 * noise, noise), 1.5)
