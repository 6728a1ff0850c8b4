"""A frame between two keys: both are moved along the slow motion, and one dissolves into the other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXELS, Planes, to_fixed
from mdcore.compute.images import Field, Plane, Rgba, blur, inside, length, warp
from mdcore.flow.fields import composed, forward_splat
from mdcore.frames.low_res import LowResFrame
from mdcore.trend.fallback.change_detection import lasting_places
from mdcore.trend.fallback.running_median import RunningMedian
from mdcore.trend.interpolate.spans import TEXTURE_SIZE, Span
from mdcore.trend.keyframe.build import Keyframe

F = np.float32

EASE = 0.7
"""The dissolve is softest halfway, so it passes through there quickly: 0 is a steady pace, 1 a smooth step."""

COVERED = 1.5
"""A key has something else in front of a place if what it shows there moves differently by this many cells."""


@dataclass(frozen=True)
class InBetween:
    """How to make the trend at one frame of a span."""

    controls: Planes
    """The planes that `morph` reads."""
    flows: tuple[tuple[Keyframe, Field], ...]
    """Each key, and where each cell of this trend is found in it."""
    low_res: Rgba
    calm: Plane
    lasting: Plane
    """How far to follow the running median instead."""

    def flows_to(self, frames: Sequence[int]) -> list[Field]:
        """Where each cell is found in input frames. The key nearer a frame may have taken its texture from it."""
        (first, to_first), (last, to_last) = self.flows
        early = [frame for frame in frames if 2 * frame <= first.index + last.index]
        late = [frame for frame in frames if frame not in early]
        found = [
            *composed(to_first, [first.fields[i] for i in early]),
            *composed(to_last, [last.fields[i] for i in late]),
        ]
        return [found[(early + late).index(frame)] for frame in frames]


def in_between(span: Span, index: int, cell: int) -> InBetween:
    first, last = span.first, span.last
    part = F((index - first.index) / max(1, last.index - first.index))
    motion = forward_splat(span.ahead, span.importance, float(part))
    to_first, to_last = motion * -part, motion * (1 - part)
    eased = part + F(EASE) * (part * part * (3 - 2 * part) - part)
    early_weight = (1 - eased) * _in_view(to_first, motion, span.at_ends[0])
    late_weight = eased * _in_view(to_last, motion, span.at_ends[1])
    mix = late_weight / (early_weight + late_weight)
    bend = (span.bends[0] * (1 - part) - span.bends[1] * part) * (part * (1 - part))
    to_first, to_last = to_first - bend, to_last - bend
    early, late = warp(first.low_res.colour, to_first), warp(last.low_res.colour, to_last)
    low_res = cv2.blendLinear(early, late, 1 - mix, mix)
    coarse = blur(low_res.astype(F), TEXTURE_SIZE)
    controls = [
        *cv2.split(to_fixed(to_first, cell * SUBPIXELS)),
        *cv2.split(to_fixed(to_last, cell * SUBPIXELS)),
        *(to_fixed(plane, 256) for plane in (mix, _lost_contrast(span.powers, mix))),
        *cv2.split(to_fixed(coarse, 4))[:3],
    ]
    calm = warp(first.calm, to_first) * (1 - part) + warp(last.calm, to_last) * part
    lasting = np.maximum(span.changed * (2 * min(part, 1 - part)), first.lasting * (1 - part) + last.lasting * part)
    lasting = np.minimum(2 * lasting, 1)  # so that one key's word holds in full up to halfway
    return InBetween(np.array(controls), ((first, to_first), (last, to_last)), low_res, calm, lasting)


def checked_midway(span: Span, frames: range, low_res_frames: list[LowResFrame], medians: list[RunningMedian]) -> Span:
    """Give up the dissolve where it shows an edge twice and the `frames` around the span's middle do not."""
    middle, moving = frames[len(frames) // 2], np.maximum(span.first.masks.moving, span.last.masks.moving)
    now, steps = in_between(span, middle, 1), [frame - middle for frame in frames]
    doubled = lasting_places(blur(now.low_res, 1), moving, low_res_frames, now.flows_to(frames), medians, steps)
    return replace(span, changed=np.maximum(span.changed, doubled))


def _in_view(to_key: Field, motion: Field, in_key: Field) -> Plane:
    """Near 0 where a key has not seen a place: it is outside the frame there, or behind a leaf."""
    apart = np.square(length(warp(in_key, to_key) - motion) / F(COVERED))
    return np.where(inside(to_key), 1 / (1 + apart * apart), F(1e-6))


def _lost_contrast(powers: NDArray[np.float32], mix: Plane) -> Plane:
    """Halfway between unlike textures, a dissolve has 71% of their contrast, which would show as pulsing."""
    early, both, late = powers
    rest = 1 - mix
    return np.sqrt((rest * early + mix * late) / (rest * rest * early + 2 * rest * mix * both + mix * mix * late)) - 1
