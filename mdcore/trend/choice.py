"""Choose between the moving candidate and the consensus: which do more of the frames, before and after, bear out?"""

from collections.abc import Mapping

import cv2
import numpy as np

from mdcore.compute.images import (
    Field,
    Plane,
    Rgba,
    blur,
    downsampled,
    length,
    linstep,
    median,
    scaled,
    upsampled,
    warp,
)
from mdcore.trend.consensus import Consensus, two_sided_mean
from mdcore.trend.labelling import LABEL_NODES, choose_pictures
from mdcore.trend.patches import NODE_CELLS, TOLERANCE, Patches, outlier_weight, patch_error, patches_of, unreality

F = np.float32

FLOW_COST = 0.07
"""In shares of the frames: what the moving candidate must gain, since flow makes anything fit a little better."""

PERSISTENCE_GAIN, SWAY = 1.1, (0.2, 0.6)
"""In shares of the frames: what detail earns if it sways by this many cells, and flow finds it in all of them. The
ground behind a growing tip is borne out as well as the tip is, and a sway too slight to show on nodes still blurs."""

AT_STAKE = (0.8, 1.1)
"""In the consensus's contrast: detail earns nothing if the consensus has more of it, as where flow has bent it."""

PATCHWORK_COST, BROAD = 1.2, 20
"""In shares of the frames, and in nodes. Where hardly any frames agree over such an area, which is far larger than a
walker, the consensus is a patchwork of the dullest. It pays this much for looking like none of them."""

RESEMBLANCE, UNRELATED = 0.8, (0.4, 0.7)
"""In contrasts, and in shares of the frames: it is a patchwork only if so many differ from it by more than the first.
Foliage that merely stirs differs by less, and its consensus is steadier than any one frame."""

CHOICE_SEAM_COST = (6, 1.1)
"""In shares of the frames times the side of a label: of a seam between candidates that disagree. The first keeps a
lingering car from being cut in two. The second holds around persistent detail, since a small leaf is nearly all rim."""


def choose_moving(
    moving: Rgba, flows: Mapping[int, Field], consensus: Consensus, frames: Mapping[int, Patches], noise: float
) -> Plane:
    """On nodes, 1 where the `moving` picture wins. It is on cells, and `flows` lead from its nodes to the voters."""
    steps = [frame - consensus.sources[0] for frame in flows]

    def outlier_share(errors: list[Plane]) -> Plane:
        # Far frames count in full: they tell a stem, which is always there, from a walker that flow follows a while.
        return two_sided_mean([outlier_weight(error, noise) for error in errors], steps, np.ones(len(steps)))

    sources = [(frames[source], weight) for source, weight in zip(consensus.sources, consensus.weights, strict=True)]
    static = patches_of(cv2.convertScaleAbs(sum(scaled(frame.colour, weight) for frame, weight in sources)), 1)
    errors, floor = [patch_error(static.colour, frames[frame].colour) for frame in flows], 4 * noise
    leniency = 1 + np.square(F(RESEMBLANCE / noise) * static.contrast) / F(TOLERANCE)
    static_cost, unrelated = outlier_share(errors), outlier_share([error / leniency for error in errors])
    unreal = blur(unreality(static, [frame.detail for frame, _ in sources], noise), BROAD)
    patchwork = cv2.pow(blur(static_cost, BROAD), 4) * linstep(blur(unrelated, BROAD), *UNRELATED)
    static_cost += F(PATCHWORK_COST) * patchwork * unreal

    ours = patches_of(moving)
    moving_cost = outlier_share([patch_error(ours.colour, warp(frames[it].colour, flow)) for it, flow in flows.items()])
    sways = linstep(NODE_CELLS * median(np.array([length(flow) for flow in flows.values()])), *SWAY)
    at_stake = linstep((ours.contrast + floor) / (static.contrast + floor), *AT_STAKE)
    persistence = sways * at_stake * linstep(ours.contrast, floor / 2, 2 * floor) * (1 - moving_cost)
    moving_cost += F(FLOW_COST) - F(PERSISTENCE_GAIN) * persistence

    lasting = downsampled(cv2.dilate(linstep(persistence, 0.1, 0.4), np.ones((9, 9))), LABEL_NODES)
    dear, cheap = CHOICE_SEAM_COST
    seam_cost = dear + (cheap - dear) * lasting
    costs = [blur(cost, 1) for cost in (static_cost, moving_cost)]
    labels = choose_pictures([static.colour, ours.colour], costs, seam_cost, 15 * TOLERANCE * noise**2)
    return blur(upsampled(labels.astype(F), LABEL_NODES, ours.colour.shape), 1)


def moving_weight(choices: list[Plane], part: float) -> Plane:
    """At `part` of the way through a span, from the choices at its first frame, its middle and its last."""
    share = choices[0] * F((1 - part) ** 2) + choices[1] * F(2 * part * (1 - part)) + choices[2] * F(part**2)
    return linstep(share, 0.15, 0.85)
