"""The way in: a trend and the frames around it become a displacement."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import UNUSABLE, Guide
from mdcore.geometry import Box, Displacement
from mdcore.rearrange.blocks import BLOCK
from mdcore.rearrange.choices import Choices, displacement_of
from mdcore.rearrange.confidence import Witnesses
from mdcore.rearrange.gather import gather
from mdcore.rearrange.search import search
from mdcore.rearrange.target import Target, target_for
from mdcore.rearrange.widen import widen
from mdcore.trend.render import Trend

Search = Callable[[list[Guide], Target], Choices]
"""`search`, on any device."""


class SearchRules(NamedTuple):
    threshold: float
    cell: int
    sway: int
    squares: int
    """Frames in which a badly matched pixel looks further afield."""


@dataclass(frozen=True)
class Rearrangement:
    displacement: Displacement
    trend: Guide
    """Of the whole frame. The rest covers the region that was searched."""
    target: Target
    sources: list[Guide]
    """The frames of the target's steps."""
    witnesses: Witnesses | None = None
    """For the whole frame's confidence, if that is wanted."""

    def picture(self) -> Guide:
        return gather(dict(zip(self.target.steps.tolist(), self.sources, strict=True)), 0, self.displacement)


def choose_sources(
    trend: Trend,
    own: Guide,
    others: list[Guide],
    mask: NDArray[np.uint8] | None,
    region: Box,
    rules: SearchRules,
    search: Search = search,
) -> Rearrangement:
    """`own` and then `others` are the frames of `trend.steps`. Only the others are cropped to `region`."""
    # Filters on floats may round otherwise in a crop. All that comes after the target is in whole numbers.
    target = _cropped(target_for(own, mask, trend, rules.threshold, rules.cell, rules.sway), region)
    guides = [np.ascontiguousarray(own[region.slices]), *others]
    return Rearrangement(cheapest_sources(guides, target, rules.squares, search), trend.picture, target, guides)


def cheapest_sources(guides: list[Guide], target: Target, squares: int, search: Search = search) -> Displacement:
    rows, columns = target.picture.shape
    if min(rows, columns) < BLOCK:
        rim = (0, max(0, BLOCK - rows)), (0, max(0, BLOCK - columns))
        guides = [np.pad(guide, rim, constant_values=UNUSABLE) for guide in guides]
        target = replace(target, picture=np.pad(target.picture, rim), effect=np.pad(target.effect, rim))
    choices = search(guides, target)
    widen(guides, target, squares, choices)
    return np.ascontiguousarray(displacement_of(choices, target)[:rows, :columns])


def _cropped(target: Target, region: Box) -> Target:
    """`region` begins on a block's corner."""
    boxes = dict.fromkeys(("leeway", "firmness", "scene_points"), Box(*(-(-length // BLOCK) for length in region)))
    parts: dict[str, Any] = {
        name: np.ascontiguousarray(getattr(target, name)[..., *box.slices])
        for name, box in (boxes | {"picture": region, "effect": region}).items()
    }
    return replace(target, **parts)
