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
from mdcore.trend.fallback.running_median import centred
from mdcore.trend.keyframe.align import align
from mdcore.trend.keyframe.flow_confidence import isolated, pin_static, regularise

F = np.float32

GUESS_FROM = 8
"""In frames. From this far away a growing tip is hard to find without a guess."""


@dataclass(frozen=True)
class Reference:
    low_res: LowResFrame
    velocity: Field | None = None
    """The slow motion at the flow's nodes, in cells per frame."""

    def flow_to(self, frame: LowResFrame, step: int) -> Field:
        guess = None if self.velocity is None or abs(step) < GUESS_FROM else self.velocity * F(step)
        return estimator.optical_flow(self.low_res, frame, guess)


def most_typical(low_res_frames: list[LowResFrame]) -> Reference:
    """The one nearest to all the others, so that a dark or blocked frame is never what the rest are aligned to."""
    gaps = [sum(cv2.norm(one.colour, other.colour, cv2.NORM_L1) for other in low_res_frames) for one in low_res_frames]
    return Reference(low_res_frames[int(np.argmin(gaps))])


def steadier(
    reference: Reference, low_res_frames: list[LowResFrame], fields: list[Field], steps: list[int], time_scale: int
) -> Reference:
    """A merge of these frames: free of passers-by, and near its resting place. `fields` lead to them."""
    nowhere, every = np.zeros(fields[0].shape[:2], F), slice(None)
    masks = pin_static(reference.low_res, low_res_frames, fields, every, centred(np.array(steps), time_scale), nowhere)
    regularise(fields, isolated(masks.unmatched))  # a whole thicket would become a blur that no frame can be aligned to
    aligned = align(low_res_frames, fields, steps, every, time_scale, nowhere)
    pictures = [warp(s.colour, field, cv2.INTER_CUBIC) for s, field in zip(low_res_frames, aligned.fields, strict=True)]
    out = np.empty_like(pictures[0])
    _blend(words(np.array(pictures)), aligned.weights, out)
    return Reference(low_res_frame(out), downsampled(aligned.velocity, NODE))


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
