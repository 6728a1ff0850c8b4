"""The way in: a window of guides becomes the `Trend` at each frame, as a graph of tasks.

Keyframes are anchored to the clip, so a frame does not depend on which others are asked for.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import compress
from typing import NamedTuple

import numpy as np

from mdcore.compute.guide import Guide
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.low_res import LowResFrame, low_res_frame, to_cells
from mdcore.frames.window import GuideWindow
from mdcore.trend.fallback.running_median import MEDIAN_FRAMES, RunningMedian, centre_reach, centred, running_median
from mdcore.trend.interpolate.in_between import checked_midway
from mdcore.trend.interpolate.morph import morph
from mdcore.trend.interpolate.render import Trend, trend_at
from mdcore.trend.interpolate.spans import Span, link
from mdcore.trend.keyframe.build import KeyAnalysis, Keyframe, analyse_window, make_keyframe
from mdcore.trend.keyframe.reference import Reference, most_typical, steadier
from mdcore.trend.merge import Merge, weighted_sums


class TrendSizes(NamedTuple):
    """`cell` is in pixels, and the rest in frames. `solvers/guided/presets.py` explains each."""

    cell: int
    time_scale: int
    key_spacing: int
    key_reach: int
    source_reach: int
    first_looks: tuple[int, ...]
    edge_frames: int


def _by_nearness(frames: range, index: int) -> list[int]:
    return sorted(frames, key=lambda frame: abs(frame - index))


class TrendEstimator:
    """Used from the one thread that hands out tasks."""

    def __init__(
        self,
        window: GuideWindow,
        sizes: TrendSizes,
        tasks: Tasks,
        merge: Merge = weighted_sums,
        morph: Callable[..., Guide] = morph,
    ) -> None:
        self._window, self._sizes, self._run, self._merge, self._morph = window, sizes, tasks.run, merge, morph
        self.low_res = FrameCache(lambda index: tasks.run(self._low_res, window.guides[index]))
        self.medians = FrameCache(self._start_median)
        self.keyframes = FrameCache(self._start_keyframe)
        self.spans = FrameCache(self._start_span)

    def sources_of(self, index: int) -> list[int]:
        """The frames of `Trend.steps`."""
        reach = self._sizes.source_reach
        return _by_nearness(self._window.shot_around(index, reach, reach), index)

    def start(self, index: int) -> Future[Trend]:
        span, frames = self.spans[self.key_before(index)], self.sources_of(index)
        guides, medians = [self._window.guides[frame] for frame in frames], [self.medians[frame] for frame in frames]
        how = self._sizes.cell, self._morph
        return self._run(trend_at, span, frames, guides, self.low_res[index], medians, *how, last=True)

    def move_past(self, index: int) -> int:
        """Drop what no later frame needs, and return the oldest guide that one does."""
        first, sizes = self.key_before(index), self._sizes
        last = self._key_after(first)
        # Judged from what has been read: a keyframe looks further back the nearer the shot's end is.
        end = self._window.shot_around(last, 0, sizes.key_reach)[-1]
        oldest = min((min(last + sizes.key_spacing, end) + end - 3 * sizes.key_reach) // 2, index - sizes.source_reach)
        self.low_res.drop_before(oldest)
        self.medians.drop_before(index - sizes.source_reach)
        self.keyframes.drop_before(first)
        self.spans.drop_before(first)
        return oldest

    def key_before(self, index: int) -> int:
        return self._window.shot_around(index, index % self._sizes.key_spacing, 0).start

    def _key_after(self, first: int) -> int:
        spacing = self._sizes.key_spacing
        return self._window.shot_around(first, 0, spacing - first % spacing)[-1]

    def _low_res(self, guide: Guide) -> LowResFrame:
        return low_res_frame(to_cells(guide, self._sizes.cell))

    def _low_res_of(self, frames: Sequence[int]) -> list[Future[LowResFrame]]:
        return [self.low_res[frame] for frame in frames]

    def _start_median(self, index: int) -> Future[RunningMedian]:
        scale = self._sizes.time_scale
        window = self._window.shot_around(index, centre_reach(scale), centre_reach(scale))
        near = list(compress(window, centred(np.array(window) - index, scale)))
        return self._run(running_median, self.low_res[index], self._low_res_of(near))

    def _start_span(self, first: int) -> Future[Span]:
        last = self._key_after(first)
        span, middle = self._run(link, self.keyframes[first], self.keyframes[last]), (first + last) // 2
        frames = range(max(first + 1, middle - 2), min(last, middle + 3))
        half = MEDIAN_FRAMES // 2  # nearer a shot's end than this, the median lags and is no judge
        if len(frames) < 3 or len(self._window.shot_around(middle, half, half)) < MEDIAN_FRAMES:
            return span
        return self._run(checked_midway, span, frames, self._low_res_of(frames), [self.medians[i] for i in frames])

    def _key_window(self, index: int, reach: int) -> range:
        window = self._window.shot_around(index, reach, reach)
        missing_before, missing_after = reach - (index - window[0]), reach - (window[-1] - index)
        return self._window.shot_around(index, reach + missing_after // 2, reach + missing_before // 2)

    def start_analysis(self, index: int) -> Future[KeyAnalysis]:
        run, time_scale = self._run, self._sizes.time_scale
        window, merged = self._key_window(index, self._sizes.key_reach), self._key_window(index, time_scale)
        nearest = _by_nearness(window, index)

        def seen_from(reference: Future[Reference], frames: Sequence[int]) -> tuple[list, list, list[int]]:
            fields = [run(Reference.flow_to, reference, self.low_res[frame], frame - index) for frame in frames]
            return self._low_res_of(frames), fields, [frame - index for frame in frames]

        reference = run(most_typical, self._low_res_of(nearest[:5]))
        for count in self._sizes.first_looks:
            reference = run(steadier, reference, *seen_from(reference, sorted(nearest[:count])), time_scale)
        part = slice(merged.start - window.start, merged.stop - window.start)
        return run(analyse_window, reference, *seen_from(reference, window), part, time_scale)

    def _start_keyframe(self, index: int) -> Future[Keyframe]:
        sizes = self._sizes
        merged = self._key_window(index, sizes.time_scale)
        around = self._window.shot_around(index, sizes.key_spacing - 1, sizes.key_spacing - 1)
        found, guides = self.start_analysis(index), [self._window.guides[frame] for frame in merged]
        medians, how = [self.medians[frame] for frame in around], (sizes.edge_frames, sizes.cell, self._merge)
        return self._run(make_keyframe, index, found, guides, self._low_res_of(merged), around, medians, *how)
