"""A frame between two keys: both are moved along the slow motion, and one dissolves into the other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXELS, Planes, whole
from mdcore.trend.carry import carried, composed
from mdcore.trend.keys import Key
from mdcore.trend.lasting import lasting_places
from mdcore.trend.planes import Field, Picture, Plane, inside, length, soft, warp
from mdcore.trend.running import Median
from mdcore.trend.small import Small
from mdcore.trend.spans import TEXTURE_SIZE, Span

F = np.float32

EASE = 0.7
"""The dissolve is softest halfway, so it passes through there quickly: 0 is a steady pace, 1 a smooth step."""

COVERED = 1.5
"""A key has something else in front of a place if what it shows there moves differently by this many cells."""


@dataclass(frozen=True)
class Moment:
    """How to make the trend at one frame of a span."""

    guides: Planes
    """The planes that `morph` reads."""
    ways: tuple[tuple[Key, Field], ...]
    """Each key, and where each cell of this trend is found in it."""
    small: Picture
    calm: Plane
    lasting: Plane
    """How far to follow the running median instead."""

    def ways_to(self, frames: Sequence[int]) -> list[Field]:
        """Where each cell is found in input frames. The key nearer a frame may have taken its texture from it."""
        (first, to_first), (last, to_last) = self.ways
        early = [frame for frame in frames if 2 * frame <= first.index + last.index]
        late = [frame for frame in frames if frame not in early]
        found = [
            *composed(to_first, [first.fields[i] for i in early]),
            *composed(to_last, [last.fields[i] for i in late]),
        ]
        return [found[(early + late).index(frame)] for frame in frames]


def moment(span: Span, index: int, cell: int) -> Moment:
    first, last = span.first, span.last
    part = F((index - first.index) / max(1, last.index - first.index))
    motion = carried(span.ahead, span.claim, float(part))
    to_first, to_last = motion * -part, motion * (1 - part)
    eased = part + F(EASE) * (part * part * (3 - 2 * part) - part)
    early_weight = (1 - eased) * _in_view(to_first, motion, span.at_ends[0])
    late_weight = eased * _in_view(to_last, motion, span.at_ends[1])
    mix = late_weight / (early_weight + late_weight)
    bend = (span.bends[0] * (1 - part) - span.bends[1] * part) * (part * (1 - part))
    to_first, to_last = to_first - bend, to_last - bend
    early, late = warp(first.small.colour, to_first), warp(last.small.colour, to_last)
    small = cv2.blendLinear(early, late, 1 - mix, mix)
    coarse = soft(small.astype(F), TEXTURE_SIZE)
    guides = [
        *cv2.split(whole(to_first, cell * SUBPIXELS)),
        *cv2.split(whole(to_last, cell * SUBPIXELS)),
        *(whole(plane, 256) for plane in (mix, _lost_contrast(span.powers, mix))),
        *cv2.split(whole(coarse, 4))[:3],
    ]
    calm = warp(first.calm, to_first) * (1 - part) + warp(last.calm, to_last) * part
    lasting = np.maximum(span.changed * (2 * min(part, 1 - part)), first.lasting * (1 - part) + last.lasting * part)
    lasting = np.minimum(2 * lasting, 1)  # so that one key's word holds in full up to halfway
    return Moment(np.array(guides), ((first, to_first), (last, to_last)), small, calm, lasting)


def checked_midway(span: Span, frames: range, smalls: list[Small], medians: list[Median]) -> Span:
    """Give up the dissolve where it shows an edge twice and the `frames` around the span's middle do not."""
    middle, moving = frames[len(frames) // 2], np.maximum(span.first.ground.moving, span.last.ground.moving)
    now, steps = moment(span, middle, 1), [frame - middle for frame in frames]
    doubled = lasting_places(soft(now.small, 1), moving, smalls, now.ways_to(frames), medians, steps)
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
