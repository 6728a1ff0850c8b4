"""The heavy kernels, as a set that a device supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from mdcore.compute.guide import Guide
from mdcore.geometry import Displacement
from mdcore.rearrange.search import search
from mdcore.rearrange.sources import Search
from mdcore.solvers.belief.propagate import propagate
from mdcore.trend.interpolate.morph import morph
from mdcore.trend.merge import Merge, weighted_sums


@dataclass(frozen=True)
class Device:
    name: str
    weighted_sums: Merge
    morph: Callable[..., Guide]
    search: Search
    propagate: Callable[..., Displacement]


CPU = Device("cpu", weighted_sums, morph, search, propagate)
