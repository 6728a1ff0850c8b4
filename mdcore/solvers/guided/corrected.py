"""The frames once their camera and their light are steady and what is barred is filled: what the later stages see."""

from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from mdcore.camera.path import CameraPath
from mdcore.camera.tracking import Homography
from mdcore.camera.warp import nearest_pixels, resampled
from mdcore.compute.guide import Guide
from mdcore.compute.store import Store
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.detours import Barred, Detours, barring, filled, find_detours
from mdcore.frames.window import FrameWindow, by_nearness, unbroken
from mdcore.geometry import Box, whole_frame
from mdcore.settings import MAX_TIME_OFFSET, Settings
from mdcore.solvers.guided.lighting import Gains, Lighting
from mdcore.solvers.guided.presets import light_reach

_BARRED_BIT = 31
"""Spare in a guide, so it can carry a matte through the camera's correction."""

_SPREAD = np.ones((5, 5), np.uint8)
"""The pixels that a resampled one draws on."""


class _Exact(NamedTuple):
    """A frame's `nearest_pixels`, and what is barred, in the wanted view."""

    guide: Guide
    barred: Barred | None


class CorrectedWindow[Frame]:
    """Used from the one thread that hands out tasks. All lies in the wanted view, and `sources` cover `region` of it.

    `guides` are for the trend, and no mask bears on them. `own` is a whole source with its stand-ins in place.
    """

    def __init__(
        self,
        footage: CheckedFootage[Frame],
        settings: Settings,
        path: CameraPath,
        region: Box,
        tasks: Tasks,
        store: Store,
    ) -> None:
        self._input = FrameWindow(footage, settings, tasks, path.is_joined, store)
        self.count, self._path, self._whole = self._input.count, path, whole_frame(footage.shape)
        self._footage, self._region, self._run = footage, region, tasks.run
        self._light_reach = light_reach(settings)
        self.corrections = FrameCache(path.correction)
        self.barred = FrameCache(footage.barred)
        self._light = Lighting(footage, settings, self._input, self.corrections, tasks, store)
        self.is_relit = self._light.is_on
        self.gains = FrameCache(lambda it: tasks.run(attrgetter("masked"), self._light.gains[it]))
        self.originals = FrameCache(lambda it: tasks.run(self._light.relit, self._input.originals[it], self.gains[it]))
        self._smooth = FrameCache(self._start_resampling)
        # Apart, since the search needs these over a shorter window than the trend needs those.
        self._exact = FrameCache(lambda index: self._start_exact(index, self._whole))
        self.detours: FrameCache[Future[Detours] | None] = FrameCache(self._start_detours)
        self.guides = FrameCache(self._start_guide)
        self.own = FrameCache(self._start_own)
        self.sources = FrameCache(self._start_source)

    def shot_around(self, index: int, back: int, ahead: int) -> range:
        """A large nudge ends it as a cut does. The light alone carries on across one."""
        return unbroken(self._input.shot_around(index, back, ahead), index, self._path.is_new_view)

    def drop_before(self, index: int) -> None:
        """All but the originals, which whoever delivers frames drops."""
        for cache in (self.detours, self.guides, self.own, self.sources):
            cache.drop_before(index)
        self._input.drop_before(index, self._light_reach)
        self._light.drop_before(index)
        for others in (self.corrections, self.barred, self.gains, self._smooth, self._exact):
            others.drop_before(index)

    def _start_resampling(self, index: int) -> Future[Guide]:
        def smooth(frames: list[Frame], guide: Guide | None, gains: Gains, correction: Homography | None) -> Guide:
            as_read, relit = frames
            if gains.unmasked is not gains.masked:
                relit = self._light.relit(as_read, gains.unmasked)
            if guide is None or relit is not as_read or is_filled:  # filling writes into it
                guide = self._footage.proxy(relit)
            return resampled(guide, correction)

        is_filled = self.barred[index] is not None
        frames = [self._input.originals[index], self.originals[index]]
        given = self._input.guides.get(index), self._light.gains[index], self.corrections[index]
        self._input.release(index)
        return self._run(smooth, frames, *given)

    def _start_exact(self, index: int, region: Box) -> Future[_Exact]:
        def exact(relit: Frame, smooth: Guide | None, gains: Gains, barred: Barred | None) -> _Exact:
            is_same = correction is None and barred is None and gains.unmasked is gains.masked
            guide = smooth if smooth is not None and is_same else self._footage.proxy(relit)
            if barred is None:
                return _Exact(nearest_pixels(guide, correction, region), None)
            guide = nearest_pixels(guide | barred * np.uint32(1 << _BARRED_BIT), correction, region)
            barred = (guide >> _BARRED_BIT).astype(np.uint8)
            barred = barred if correction is None else cv2.dilate(barred, _SPREAD)
            return _Exact(barring(guide & np.uint32((1 << _BARRED_BIT) - 1), barred), barred)

        correction, given = self.corrections[index], (self._light.gains[index], self.barred[index])
        return self._run(exact, self.originals[index], self._smooth.get(index), *given)

    def _start_source(self, index: int) -> Future[Guide]:
        if index in self._exact or self._region == self._whole:
            return self._run(lambda it: np.ascontiguousarray(it.guide[self._region.slices]), self._exact[index])
        return self._run(attrgetter("guide"), self._start_exact(index, self._region))

    def _donors[Picture](self, index: int, pictures: FrameCache[Picture]) -> tuple[list[int], list[Picture]]:
        """Nearest first. Frames beyond a nudge are the last resort."""
        same_view = self.shot_around(index, MAX_TIME_OFFSET, MAX_TIME_OFFSET)
        near = by_nearness(self._input.shot_around(index, MAX_TIME_OFFSET, MAX_TIME_OFFSET), index)
        near.sort(key=lambda frame: frame not in same_view)
        return [frame - index for frame in near], [pictures[frame] for frame in near]

    def _start_detours(self, index: int) -> Future[Detours] | None:
        def detours(steps: list[int], near: list[_Exact]) -> Detours:
            assert near[0].barred is not None
            return find_detours(near[0].barred, steps, [it.guide for it in near])

        return None if self.barred[index] is None else self._run(detours, *self._donors(index, self._exact))

    def _start_guide(self, index: int) -> Future[Guide]:
        if not (detours := self.detours[index]):
            return self._smooth[index]
        # Nothing else looks at a smooth picture's barred pixels.
        return self._run(partial(filled, copies=False), detours, *self._donors(index, self._smooth))

    def _start_own(self, index: int) -> Future[Guide]:
        def own(detours: Detours, steps: list[int], near: list[_Exact]) -> Guide:
            return filled(detours, steps, [it.guide for it in near])

        if not (detours := self.detours[index]):
            return self._run(attrgetter("guide"), self._exact[index])
        return self._run(own, detours, *self._donors(index, self._exact))
