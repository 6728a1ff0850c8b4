"""A frame between two keys: both are moved along the slow motion, and one dissolves into the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXELS, Planes, to_fixed
from mdcore.compute.images import Field, Plane, Rgba, inside, smoothstep, warp
from mdcore.flow.fields import composed, forward_splat
from mdcore.trend.interpolate.morph import MIX
from mdcore.trend.interpolate.spans import Span
from mdcore.trend.keyframe.build import Keyframe
from mdcore.trend.patches import on_nodes

F = np.float32

SHORTEST_DISSOLVE = 4.6
"""In frames: between unlike textures. A cut would pop, and a longer dissolve would show both for longer."""


@dataclass(frozen=True)
class InBetween:
    """How to make the trend at one frame of a span."""

    controls: Planes
    """The planes that `morph` reads."""
    flows: tuple[tuple[Keyframe, Field], ...]
    """Each key, and where each node of this trend is found in it."""
    low_res: Rgba
    calm: Plane

    def controls_where(self, is_shown: NDArray[np.bool_]) -> Planes:
        """With a key left unmoved wherever it has no part in the picture, since that is far quicker to sample."""
        controls, near = self.controls.copy(), np.ones((5, 5), np.uint8)
        for offsets, has_part in ((controls[:2], controls[MIX] < 256), (controls[2:4], controls[MIX] > 0)):
            offsets *= cv2.dilate((is_shown & has_part).view(np.uint8), near)
        return controls

    def flows_to(self, frames: Sequence[int]) -> list[Field]:
        """Where each node is found in input frames. The key nearer a frame may have taken its texture from it."""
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
    part = F(span.part(index))
    motion = forward_splat(span.ahead, span.importance, float(part))
    to_first, to_last = motion * -part, motion * (1 - part)
    half = min(1, SHORTEST_DISSOLVE / max(1, last.index - first.index)) / 2
    eased = part + (smoothstep(np.array(part), 0.5 - half, 0.5 + half) - part) * span.unlike
    early_weight, late_weight = (
        weight * np.where(inside(flow), F(1), F(1e-6)) for weight, flow in ((1 - eased, to_first), (eased, to_last))
    )
    mix = late_weight / (early_weight + late_weight)
    early, late = warp(first.low_res.colour, to_first), warp(last.low_res.colour, to_last)
    low_res = cv2.blendLinear(early, late, 1 - mix, mix)
    controls = [
        *cv2.split(to_fixed(to_first, cell * SUBPIXELS)),
        *cv2.split(to_fixed(to_last, cell * SUBPIXELS)),
        to_fixed(mix, 256),
    ]
    calm = warp(first.calm, to_first) * (1 - part) + warp(last.calm, to_last) * part
    return InBetween(np.array(controls), ((first, on_nodes(to_first)), (last, on_nodes(to_last))), low_res, calm)
