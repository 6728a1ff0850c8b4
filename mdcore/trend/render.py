"""The trend at one frame, at full size: the moving candidate and the consensus, each where it was chosen."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from mdcore.compute.cells import SUBPIXELS, Planes, to_fixed
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, linstep, upsampled, warp
from mdcore.trend.blend import weighted_mean
from mdcore.trend.choice import moving_weight
from mdcore.trend.consensus import Consensus
from mdcore.trend.contrast import restore_contrast
from mdcore.trend.interpolate.in_between import in_between
from mdcore.trend.interpolate.spans import Span
from mdcore.trend.patches import NODE_CELLS, Patches
from mdcore.trend.plain import in_a_real_light


@dataclass(frozen=True)
class Trend:
    picture: Guide
    steps: list[int]
    """The frames that pixels may come from, by their distance in time, nearest first."""
    scene_points: Planes
    """steps x (dx, dy) x nodes: where each point of the picture lies in each nearby frame, in subpixels."""
    calm: Plane
    """1 where the frame has no jitter to remove."""
    moving: Plane
    """On nodes: the weight of the moving candidate. The rest is the consensus."""


def trend_at(
    span: Span,
    consensus: Consensus,
    choices: list[Plane],
    guides: list[Guide],
    edge_powers: list[Plane],
    patches: list[Patches],
    is_relit: bool,
    cell: int,
    morph: Callable[..., Guide],
) -> Trend:
    """At the first of the consensus's sources, whose `guides`, `edge_powers` and `patches` these are.

    `choices` are as for `moving_weight`.
    """
    index = consensus.sources[0]
    now, weight = in_between(span, index, cell), moving_weight(choices, span.part(index))
    controls = now.controls_where(upsampled(weight, NODE_CELLS, now.calm.shape) > 0)
    moving = morph(span.first.picture, span.last.picture, controls, cell)
    picture = weighted_mean([moving, *guides], np.array([weight, *consensus.weights * (1 - weight)]), NODE_CELLS * cell)
    follows = cv2.merge([linstep(weight, 0.25, 0.5)] * 2)  # the consensus stays where it is
    flows = [flow * follows for flow in now.flows_to(consensus.sources)]
    powers = [warp(power, flow) for power, flow in zip(edge_powers, flows, strict=True)]
    colours, noise = [it.colour for it in patches], span.first.noise
    picture = restore_contrast(picture, colours, powers, noise, cell)
    if not is_relit:
        picture = in_a_real_light(picture, colours, noise, cell)
    scene_points = np.empty((len(guides), 2, *weight.shape), np.int16)
    for flow, planes in zip(flows, scene_points, strict=True):
        cv2.split(to_fixed(flow, NODE_CELLS * cell * SUBPIXELS), list(planes))
    return Trend(picture, [frame - index for frame in consensus.sources], scene_points, now.calm, weight)
