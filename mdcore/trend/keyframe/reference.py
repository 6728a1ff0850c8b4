"""The picture that the frames around a key are aligned to. Each rough pass makes a better one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Rgba, downsampled, warp, words
from mdcore.compute.int32 import byte
from mdcore.compute.jit import kernel
from mdcore.flow import estimator
from mdcore.frames.low_res import NODE, LowResFrame, low_res_frame
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.trend.keyframe.align import align, nearest_frames
from mdcore.trend.keyframe.flow_confidence import pin_static

F = np.float32


@dataclass(frozen=True)
class Reference:
    low_res: LowResFrame
    noise: float
    velocity: Field | None = None
    """The slow motion at the flow's nodes, in cells per frame. From afar, a growing tip is hard to find without it."""

    def flow_to(self, frame: LowResFrame, step: int) -> Field:
        guess = None if self.velocity is None or abs(step) < MAX_TIME_OFFSET else self.velocity * F(step)
        return estimator.optical_flow(self.low_res, frame, self.noise, guess)


def most_typical(frames: list[LowResFrame], noise: float) -> Reference:
    """The one nearest to all the others, so that a dark or blocked frame is never what the rest are aligned to."""
    gaps = [sum(cv2.norm(one.colour, other.colour, cv2.NORM_L1) for other in frames) for one in frames]
    return Reference(frames[int(np.argmin(gaps))], noise)


def steadier(
    reference: Reference, frames: list[LowResFrame], fields: list[Field], steps: list[int], time_scale: int
) -> Reference:
    """A merge of these frames: free of passers-by, and near its resting place. `fields` lead to them."""
    pin_static(reference.low_res, frames, fields, nearest_frames(steps, time_scale), reference.noise)
    aligned = align(frames, fields, steps, slice(None), time_scale, reference.noise)
    pictures = [warp(it.colour, field, cv2.INTER_CUBIC) for it, field in zip(frames, aligned.fields, strict=True)]
    out = np.empty_like(pictures[0])
    _blend(words(np.array(pictures)), aligned.weights, out)
    return Reference(low_res_frame(out), reference.noise, downsampled(aligned.velocity, NODE))


@kernel
def _blend(pictures: NDArray, weights: NDArray, out: Rgba) -> None:
    total = np.empty(out.shape[1], np.float32)
    for y in range(out.shape[0]):
        for channel in range(4):
            total[:] = 0.5
            for i in range(len(pictures)):
                for x in range(total.size):
                    total[x] += weights[i, y, x] * F(byte(pictures[i, y, x], channel))
            for x in range(total.size):
                out[y, x, channel] = min(max(total[x], F(0)), F(255))
