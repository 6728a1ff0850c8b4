"""Choose between the moving candidate and the consensus: which do more of the frames, before and after, bear out?"""

from collections.abc import Mapping

import cv2
import numpy as np

from mdcore.compute.images import Field, Plane, Rgba, blur, downsampled, scaled, warp
from mdcore.trend.consensus import Consensus, two_sided_mean
from mdcore.trend.patches import NODE_CELLS, Patches, outlier_weight, patch_error, patches_of

F = np.float32

CHOICE_SIGMA = 5
"""In nodes: the area that is chosen as one, which is larger than a walker."""

FLOW_COST = 0.05
"""In shares of the frames: what the moving candidate must gain, since flow makes anything fit a little better."""

DULLNESS_COST, MUSH_COST = 0.15, 0.8
"""In shares of the frames, where hardly any agree over a broad area. The consensus is then only the dullest of them,
and pays the first; and the second for each share of their contrast that it has blended away."""

DECISIVENESS = 80
"""For each share of the frames: how fast a lead turns into the whole weight."""


def consensus_lead(
    moving: Rgba, flows: Mapping[int, Field], consensus: Consensus, frames: Mapping[int, Patches], noise: float
) -> Plane:
    """In shares of the frames, at each node. `moving` is on cells, and `flows` lead from it to the frames that vote."""
    steps = [frame - consensus.sources[0] for frame in flows]

    def outlier_share(candidate: Rgba, seen: list[Rgba]) -> Plane:
        # Far frames count in full: they tell a stem, which is always there, from a walker that flow follows a while.
        return two_sided_mean(
            [outlier_weight(patch_error(candidate, it), noise) for it in seen], steps, np.ones(len(steps))
        )

    sources = [(frames[source], weight) for source, weight in zip(consensus.sources, consensus.weights, strict=True)]
    static = patches_of(cv2.convertScaleAbs(sum(scaled(frame.colour, weight) for frame, weight in sources)), 1)
    floor = F(4 * noise)
    mush = 1 - np.minimum((static.contrast + floor) / (sum(it.contrast * weight for it, weight in sources) + floor), 1)
    followed = [warp(frames[frame].colour, downsampled(flow, NODE_CELLS) / NODE_CELLS) for frame, flow in flows.items()]
    moving_cost = outlier_share(downsampled(moving, NODE_CELLS), followed) + F(FLOW_COST)
    static_cost = outlier_share(static.colour, [frames[frame].colour for frame in flows])
    static_cost += blur(static_cost, 3 * CHOICE_SIGMA) ** 6 * (F(DULLNESS_COST) + F(MUSH_COST) * mush)
    return blur(moving_cost - static_cost, CHOICE_SIGMA)


def moving_weight(leads: list[Plane], part: float) -> Plane:
    """At `part` of the way through a span, from the leads at its first frame, its middle and its last."""
    lead = leads[0] * F((1 - part) ** 2) + leads[1] * F(2 * part * (1 - part)) + leads[2] * F(part**2)
    return 1 / (1 + cv2.exp(np.minimum(lead * F(DECISIVENESS), 20)))
