"""The picture that the frames around a key are aligned to. Each rough pass makes a better one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.compute.lanes import byte
from mdcore.trend.align import align, centred
from mdcore.trend.flow import flow
from mdcore.trend.matching import NODE
from mdcore.trend.planes import Field, Picture, reduced, warp, words
from mdcore.trend.small import Small, describe
from mdcore.trend.taming import isolated, pin, stiffen

F = np.float32

GUESS_FROM = 8
"""In frames. From this far away a growing tip is hard to find without a guess."""


@dataclass(frozen=True)
class Reference:
    small: Small
    velocity: Field | None = None
    """The slow motion at the flow's nodes, in cells per frame."""

    def flow_to(self, frame: Small, step: int) -> Field:
        guess = None if self.velocity is None or abs(step) < GUESS_FROM else self.velocity * F(step)
        return flow(self.small, frame, guess)


def most_typical(smalls: list[Small]) -> Reference:
    """The one nearest to all the others, so that a dark or blocked frame is never what the rest are aligned to."""
    gaps = [sum(cv2.norm(one.colour, other.colour, cv2.NORM_L1) for other in smalls) for one in smalls]
    return Reference(smalls[int(np.argmin(gaps))])


def steadier(
    reference: Reference, smalls: list[Small], fields: list[Field], steps: list[int], time_scale: int
) -> Reference:
    """A merge of these frames: free of passers-by, and near its resting place. `fields` lead to them."""
    nowhere, every = np.zeros(fields[0].shape[:2], F), slice(None)
    ground = pin(reference.small, smalls, fields, every, centred(np.array(steps), time_scale), nowhere)
    stiffen(fields, isolated(ground.lost))  # a whole thicket would become a blur that no frame can be aligned to
    aligned = align(smalls, fields, steps, every, time_scale, nowhere)
    pictures = [warp(s.colour, field, cv2.INTER_CUBIC) for s, field in zip(smalls, aligned.fields, strict=True)]
    out = np.empty_like(pictures[0])
    _blend(words(np.array(pictures)), aligned.shares, out)
    return Reference(describe(out), reduced(aligned.velocity, NODE))


@kernel
def _blend(pictures: NDArray, shares: NDArray, out: Picture) -> None:
    total = np.empty(out.shape[1], np.float32)
    for y in range(out.shape[0]):
        for channel in range(4):
            total[:] = 0.5
            for i in range(len(pictures)):
                for x in range(total.size):
                    total[x] += shares[i, y, x] * F(byte(pictures[i, y, x], channel))
            for x in range(total.size):
                out[y, x, channel] = min(max(total[x], F(0)), F(255))
