"""The way of a frame through the stages, as a stream of tasks."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from mdcore.camera.path import CameraPath
from mdcore.camera.tracking import Homography
from mdcore.compute.guide import Guide
from mdcore.compute.store import NO_STORE, Store
from mdcore.compute.tasks import Tasks
from mdcore.frames.checks import CheckedFootage
from mdcore.geometry import Box, whole_frame
from mdcore.rearrange.confidence import Witnesses
from mdcore.rearrange.sources import Rearrangement, SearchRules, choose_sources
from mdcore.settings import MAX_TIME_OFFSET, Settings
from mdcore.solvers.guided.corrected import CorrectedWindow
from mdcore.solvers.guided.presets import (
    cell_size,
    effort,
    key_reach,
    key_spacing,
    largest_sway,
    search_reach,
    time_scale,
    trend_reach,
)
from mdcore.solvers.kernels import Device
from mdcore.solvers.protocol import Request
from mdcore.trend.estimator import TrendEstimator, TrendSizes
from mdcore.trend.patches import Patches
from mdcore.trend.render import Trend


class Pipeline[Frame]:
    def __init__(
        self,
        footage: CheckedFootage[Frame],
        settings: Settings,
        path: CameraPath,
        region: Box,
        tasks: Tasks,
        device: Device,
        request: Request | None = None,
        store: Store = NO_STORE,
    ) -> None:
        spent, cell = effort(settings), cell_size(footage.shape, settings)
        sizes = TrendSizes(
            cell=cell,
            time_scale=time_scale(settings),
            key_spacing=key_spacing(settings),
            key_reach=key_reach(settings),
            source_reach=search_reach(settings),
            first_looks=spent.first_looks,
        )
        self.window = CorrectedWindow(footage, settings, path, region, tasks, store)
        self._reach = max(trend_reach(settings), MAX_TIME_OFFSET)
        self.trend = TrendEstimator(self.window, sizes, tasks, device.weighted_sums, device.morph, store)
        self._rules = SearchRules(settings.threshold, cell, largest_sway(footage.shape, settings), spent.squares)
        self._footage, self._region, self._run, self._search = footage, region, tasks.run, device.search
        self._keeps_witnesses = bool(request and request.confidence)
        # A whole trend is large, and worth keeping only where it spares a preview all work outside its crop.
        is_preview = request and request.box != whole_frame(footage.shape)
        self._start_trend = (store if is_preview else NO_STORE).tasks("trend", self.trend.start, tasks)

    def start(self, index: int) -> Future[Rearrangement]:
        """Set going whatever this frame still needs. Ask in ascending order."""
        self.window.drop_before(index - self._reach)
        window, trend = self.window, self._start_trend(index)
        own, others = window.own[index], [window.sources[frame] for frame in self.trend.sources_of(index)[1:]]
        found = self._run(self._rearranged, index, trend, own, others, window.corrections[index])
        if self._keeps_witnesses:
            found = self._run(self._with_witnesses, found, trend, *self.trend.evidence(index))
        window.drop_before(min(self.trend.move_past(index), index - MAX_TIME_OFFSET))
        return found

    def _with_witnesses(self, found: Rearrangement, trend: Trend, others: list[Patches], noise: float) -> Rearrangement:
        colours = [patches.colour for patches in others]
        return replace(found, witnesses=Witnesses(colours, trend.scene_points[1:], noise, self._rules.cell))

    def _rearranged(
        self,
        index: int,
        trend: Trend,
        own: Guide,
        others: list[Guide],
        correction: Homography | None,
    ) -> Rearrangement:
        if correction is not None:  # its own pixels then lie up to half a pixel off, which is jitter too
            trend = replace(trend, calm=np.zeros_like(trend.calm))
        return choose_sources(trend, own, others, self._footage.mask(index), self._region, self._rules, self._search)
