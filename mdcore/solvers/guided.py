"""The trend-guided solver, as a stream of tasks.

Keys are anchored to the clip, so a frame does not depend on which others are asked for.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import compress
from typing import Generic

import numpy as np

from mdcore.compute.proxy import Proxy
from mdcore.compute.tasks import Tasks
from mdcore.settings import Settings
from mdcore.solvers.devices import Device
from mdcore.solvers.footage import Box, Displacement, Footage, Frame
from mdcore.solvers.reel import Recent, Reel
from mdcore.solvers.scale import cell_size, effort, key_reach, key_spacing, largest_sway, search_reach
from mdcore.solvers.target import Target, aim
from mdcore.solvers.widen import widen
from mdcore.trend.align import centre_reach, centred
from mdcore.trend.between import trend_at
from mdcore.trend.keys import Key, Study, make_key, study
from mdcore.trend.moments import checked_midway
from mdcore.trend.reference import Reference, most_typical, steadier
from mdcore.trend.running import MEDIAN_FRAMES, Median, running_median
from mdcore.trend.small import Small, describe, shrink
from mdcore.trend.spans import Span, link


@dataclass(frozen=True)
class Answer:
    displacement: Displacement
    trend: Proxy
    target: Target


def _by_nearness(frames: range, index: int) -> list[int]:
    return sorted(frames, key=lambda frame: abs(frame - index))


class Guided(Generic[Frame]):
    def __init__(self, footage: Footage[Frame], settings: Settings, region: Box, tasks: Tasks, device: Device) -> None:
        self.reel = Reel(footage, settings, region, tasks)
        self._footage, self._settings, self._region, self._run = footage, settings, region, tasks.run
        self._effort, self._device = effort(settings), device
        self._cell, self._spacing, self._reach = (
            cell_size(footage.shape, settings),
            key_spacing(settings),
            key_reach(settings),
        )
        self._smalls = Recent(lambda index: tasks.run(self._small, self.reel.proxies[index]))
        self._medians = Recent(self._start_median)
        self._keys = Recent(self._start_key)
        self._spans = Recent(self._start_span)

    def start(self, index: int) -> Future[Answer]:
        """Set going whatever this frame still needs. Ask in ascending order."""
        first = self.reel.shot_around(index, index % self._spacing, 0).start
        span, search = self._spans[first], search_reach(self._settings)
        frames = _by_nearness(self.reel.shot_around(index, search, search), index)
        proxies, medians = [self.reel.proxies[frame] for frame in frames], [self._medians[frame] for frame in frames]
        answer = self._run(self._answer, span, frames, proxies, self._smalls[index], medians, last=True)
        oldest = min(self._needed_by_later_keys(first), index - search)
        self.reel.drop_before(oldest)
        self._smalls.drop_before(oldest)
        self._medians.drop_before(index - search)
        self._keys.drop_before(first)
        self._spans.drop_before(first)
        return answer

    def _needed_by_later_keys(self, first: int) -> int:
        """The oldest frame, judged from what has been read: a key looks further back the nearer the shot's end is."""
        last = self._last_key(first)
        end = self.reel.shot_around(last, 0, self._reach)[-1]
        return (min(last + self._spacing, end) + end - 3 * self._reach) // 2

    def _last_key(self, first: int) -> int:
        return self.reel.shot_around(first, 0, self._spacing - first % self._spacing)[-1]

    def _small(self, proxy: Proxy) -> Small:
        return describe(shrink(proxy, self._cell))

    def _smalls_of(self, frames: Sequence[int]) -> list[Future[Small]]:
        return [self._smalls[frame] for frame in frames]

    def _start_median(self, index: int) -> Future[Median]:
        scale = self._settings.time_scale
        window = self.reel.shot_around(index, centre_reach(scale), centre_reach(scale))
        near = list(compress(window, centred(np.array(window) - index, scale)))
        return self._run(running_median, self._smalls[index], self._smalls_of(near))

    def _start_span(self, first: int) -> Future[Span]:
        last = self._last_key(first)
        span, middle = self._run(link, self._keys[first], self._keys[last]), (first + last) // 2
        frames = range(max(first + 1, middle - 2), min(last, middle + 3))
        half = MEDIAN_FRAMES // 2  # nearer a shot's end than this, the median lags and is no judge
        if len(frames) < 3 or len(self.reel.shot_around(middle, half, half)) < MEDIAN_FRAMES:
            return span
        return self._run(checked_midway, span, frames, self._smalls_of(frames), [self._medians[i] for i in frames])

    def _key_window(self, index: int, reach: int) -> range:
        window = self.reel.shot_around(index, reach, reach)
        missing_before, missing_after = reach - (index - window[0]), reach - (window[-1] - index)
        return self.reel.shot_around(index, reach + missing_after // 2, reach + missing_before // 2)

    def _start_study(self, index: int, merged: range) -> Future[Study]:
        run, window, time_scale = self._run, self._key_window(index, self._reach), self._settings.time_scale
        nearest = _by_nearness(window, index)

        def seen_from(reference: Future[Reference], frames: Sequence[int]) -> tuple[list, list, list[int]]:
            fields = [run(Reference.flow_to, reference, self._smalls[frame], frame - index) for frame in frames]
            return self._smalls_of(frames), fields, [frame - index for frame in frames]

        reference = run(most_typical, self._smalls_of(nearest[:5]))
        for count in self._effort.first_looks:
            reference = run(steadier, reference, *seen_from(reference, sorted(nearest[:count])), time_scale)
        part = slice(merged.start - window.start, merged.stop - window.start)
        return run(study, reference, *seen_from(reference, window), part, time_scale)

    def _start_key(self, index: int) -> Future[Key]:
        merged = self._key_window(index, self._settings.time_scale)
        around = self.reel.shot_around(index, self._spacing - 1, self._spacing - 1)
        found, proxies = self._start_study(index, merged), [self.reel.proxies[frame] for frame in merged]
        medians = [self._medians[frame] for frame in around]
        how = self._effort.edge_frames, self._cell, self._device.weighted_sums
        return self._run(make_key, index, found, proxies, self._smalls_of(merged), around, medians, *how)

    def _answer(self, span: Span, frames: list[int], proxies: list[Proxy], own: Small, medians: list[Median]) -> Answer:
        trend = trend_at(span, frames, proxies, own, medians, self._cell, self._device.morph)
        mask = self._footage.mask(frames[0])
        if mask is not None:
            mask = np.ascontiguousarray(mask[self._region.slices])
        steps, sway = [frame - frames[0] for frame in frames], largest_sway(self._footage.shape, self._settings)
        target = aim(proxies[0], mask, trend, steps, self._settings.threshold, self._cell, sway)
        moves = self._device.search(proxies, target)
        widen(proxies, target, self._effort.squares, moves)
        return Answer(moves, trend.picture, target)
