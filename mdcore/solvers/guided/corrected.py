"""The frames once their camera and their light are steady: what the later stages see."""

from concurrent.futures import Future
from operator import attrgetter
from typing import Generic

import numpy as np

from mdcore.camera.path import CameraPath
from mdcore.camera.tracking import Homography
from mdcore.camera.warp import Registered, register, warp_cells
from mdcore.compute.guide import Guide
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.footage import Frame
from mdcore.frames.window import FrameWindow, unbroken
from mdcore.geometry import Box
from mdcore.light.brightness import as_gain, brightness_of
from mdcore.light.estimator import Brightness, light_change
from mdcore.light.gain import Gain, gain_cell, neutral_gain
from mdcore.settings import Settings
from mdcore.solvers.guided.presets import light_reach


class CorrectedWindow(Generic[Frame]):
    """Used from the one thread that hands out tasks. `guides` and `sources` cover `region` of the wanted view."""

    def __init__(
        self, footage: CheckedFootage[Frame], settings: Settings, path: CameraPath, region: Box, tasks: Tasks
    ) -> None:
        self._input = FrameWindow(footage, settings, tasks, path.is_joined)
        self.count, self._path = self._input.count, path
        self._footage, self._settings, self._region, self._run = footage, settings, region, tasks.run
        self._relit = footage.relit if settings.deflicker != "off" else None
        self._reach = light_reach(settings) if self._relit else 0
        self._cell, self._oldest = gain_cell(*footage.shape[1:]), 0
        self.corrections = FrameCache(path.correction)
        self._brightness = FrameCache(self._start_brightness)
        self.gains: FrameCache[Future[Gain | None]] = FrameCache(self._start_gain)
        self.originals = FrameCache(lambda it: tasks.run(self._relight, self._input.originals[it], self.gains[it]))
        self._registered = FrameCache(self._start_registering)
        self.guides: FrameCache[Future[Guide]] = FrameCache(
            lambda it: tasks.run(attrgetter("smooth"), self._registered[it])
        )
        self.sources: FrameCache[Future[Guide]] = FrameCache(
            lambda it: tasks.run(attrgetter("exact"), self._registered[it])
        )

    def shot_around(self, index: int, back: int, ahead: int) -> range:
        """A large nudge ends it as a cut does. The light alone carries on across one."""
        return unbroken(self._input.shot_around(index, back, ahead), index, self._path.is_new_view)

    def drop_before(self, index: int) -> None:
        """All but the originals, which whoever delivers frames drops."""
        self._oldest = index
        self._input.drop_before(index, self._reach)
        self._brightness.drop_before(index - self._reach)
        for cache in (self.corrections, self.gains, self._registered, self.guides, self.sources):
            cache.drop_before(index)

    def _start_brightness(self, index: int) -> Future[Brightness]:
        def measure(guide: Guide, correction: Homography | None) -> Brightness:
            return warp_cells(brightness_of(guide, self._footage.tone), correction, self._cell)

        started = self._run(measure, self._input.guides[index], self.corrections[index])
        if index < self._oldest:
            self._input.release(index)
        return started

    def _start_gain(self, index: int) -> Future[Gain | None]:
        if not self._relit:
            return self._run(lambda: None)
        for frame in range(max(0, index - self._reach), min(self.count, index + self._reach + 1)):
            self._brightness[frame]
        near = self._input.shot_around(index, self._reach, self._reach)
        return self._run(self._gain, index, near, [self._brightness[it] for it in near], self.corrections[index])

    def _gain(self, index: int, near: range, frames: list[Brightness], correction: Homography | None) -> Gain:
        (_, rows, columns), tone = self._footage.shape, self._footage.tone
        if (change := light_change(frames, [frame - index for frame in near], self._reach)) is None:
            return neutral_gain(rows, columns, tone.encoding)
        change = warp_cells(change, None if correction is None else np.linalg.inv(correction), self._cell)
        return as_gain(
            change, (rows, columns), tone, self._footage.mask(index) if self._settings.deflicker == "on" else None
        )

    def _relight(self, frame: Frame, gain: Gain | None) -> Frame:
        return self._relit(frame, gain) if self._relit and gain and not gain.is_neutral else frame

    def _start_registering(self, index: int) -> Future[Registered]:
        def registered(frame: Frame, guide: Guide, gain: Gain | None, correction: Homography | None) -> Registered:
            return register(
                self._footage.proxy(frame) if gain and not gain.is_neutral else guide, correction, self._region
            )

        given = self.originals[index], self._input.guides[index], self.gains[index], self.corrections[index]
        self._input.release(index)
        return self._run(registered, *given)
