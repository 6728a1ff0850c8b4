"""The picture that the frames around a key are aligned to. Each rough pass makes a better one."""

from dataclasses import dataclass

import cv2
import numpy as np

from mdcore.compute.images import Field, downsampled, words
from mdcore.flow import estimator
from mdcore.frames.low_res import NODE, LowResFrame, as_guide, low_res_frame, to_cells
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.trend.keyframe.align import align, nearest_frames
from mdcore.trend.keyframe.flow_confidence import pin_static
from mdcore.trend.merge import merged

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
    guide = merged([as_guide(words(frame.colour)) for frame in frames], aligned.fields, aligned.weights, 1)
    return Reference(low_res_frame(to_cells(guide, 1)), reference.noise, downsampled(aligned.velocity, NODE))
