"""The way in: a trend and the frames around it become a displacement."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.geometry import Displacement
from mdcore.rearrange.search import search
from mdcore.rearrange.target import Target, target_for
from mdcore.rearrange.widen import widen
from mdcore.trend.render import Trend

Search = Callable[[list[Guide], Target], Displacement]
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
    target: Target


def choose_sources(
    trend: Trend,
    guides: list[Guide],
    mask: NDArray[np.uint8] | None,
    rules: SearchRules,
    is_relit: bool,
    search: Search = search,
) -> Rearrangement:
    """`guides` are those of `trend.steps`."""
    target = target_for(guides[0], mask, trend, rules.threshold, rules.cell, rules.sway, is_relit)
    moves = search(guides, target)
    widen(guides, target, rules.squares, moves)
    return Rearrangement(moves, trend.picture, target)
