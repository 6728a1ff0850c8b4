"""The way of a frame through the stages, as a stream of tasks."""

from concurrent.futures import Future
from typing import Generic

import numpy as np

from mdcore.compute.guide import Guide
from mdcore.compute.tasks import Tasks
from mdcore.frames.footage import Footage, Frame
from mdcore.frames.window import FrameWindow
from mdcore.geometry import Box
from mdcore.rearrange.sources import Rearrangement, SearchRules, choose_sources
from mdcore.settings import Settings
from mdcore.solvers.guided.presets import cell_size, effort, key_reach, key_spacing, largest_sway, search_reach
from mdcore.solvers.kernels import Device
from mdcore.trend.estimator import TrendEstimator, TrendSizes
from mdcore.trend.interpolate.render import Trend


class Pipeline(Generic[Frame]):
    def __init__(self, footage: Footage[Frame], settings: Settings, region: Box, tasks: Tasks, device: Device) -> None:
        spent, cell = effort(settings), cell_size(footage.shape, settings)
        sizes = TrendSizes(
            cell=cell,
            time_scale=settings.time_scale,
            key_spacing=key_spacing(settings),
            key_reach=key_reach(settings),
            source_reach=search_reach(settings),
            first_looks=spent.first_looks,
            edge_frames=spent.edge_frames,
        )
        self.window = FrameWindow(footage, settings, region, tasks)
        self.trend = TrendEstimator(self.window, sizes, tasks, device.weighted_sums, device.morph)
        self._rules = SearchRules(settings.threshold, cell, largest_sway(footage.shape, settings), spent.squares)
        self._footage, self._region, self._run, self._search = footage, region, tasks.run, device.search

    def start(self, index: int) -> Future[Rearrangement]:
        """Set going whatever this frame still needs. Ask in ascending order."""
        guides = [self.window.guides[frame] for frame in self.trend.sources_of(index)]
        found = self._run(self._rearranged, index, self.trend.start(index), guides)
        self.window.drop_before(self.trend.move_past(index))
        return found

    def _rearranged(self, index: int, trend: Trend, guides: list[Guide]) -> Rearrangement:
        mask = self._footage.mask(index)
        if mask is not None:
            mask = np.ascontiguousarray(mask[self._region.slices])
        return choose_sources(trend, guides, mask, self._rules, self._search)
