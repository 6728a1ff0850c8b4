"""The light stage as tasks: from the frames as they were read to each one's gain."""

from concurrent.futures import Future
from typing import NamedTuple

import cv2
import numpy as np

from mdcore.camera.tracking import Homography
from mdcore.camera.warp import warp_cells
from mdcore.compute.guide import Guide
from mdcore.compute.images import downsampled, median
from mdcore.compute.store import Store
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.window import FrameWindow
from mdcore.light.brightness import as_gain, brightness_of
from mdcore.light.estimator import Brightness, light_change
from mdcore.light.gain import Gain, gain_cell, neutral_gain
from mdcore.settings import Settings
from mdcore.solvers.guided.presets import light_reach


class Gains(NamedTuple):
    """One object, unless the mask makes a difference. None if nothing is deflickered."""

    masked: Gain | None
    unmasked: Gain | None


class Lighting[Frame]:
    """Used from the one thread that hands out tasks."""

    def __init__(
        self,
        footage: CheckedFootage[Frame],
        settings: Settings,
        window: FrameWindow[Frame],
        corrections: FrameCache[Homography | None],
        tasks: Tasks,
        store: Store,
    ) -> None:
        self._footage, self._window, self._corrections, self._run = footage, window, corrections, tasks.run
        self._relit = footage.relit if settings.deflicker != "off" else None
        self.is_on = bool(self._relit)
        self._obeys_mask, self._reach = settings.deflicker == "on", light_reach(settings)
        self._cell, self._oldest = gain_cell(*footage.shape[1:]), 0
        self._brightness = FrameCache(self._start_brightness)
        change = store.tasks("light", self._start_change, tasks)
        self.gains: FrameCache[Future[Gains]] = FrameCache(
            lambda it: tasks.run(self._gains, it, change(it)) if self._relit else tasks.run(Gains, None, None)
        )

    def relit(self, frame: Frame, gain: Gain | None) -> Frame:
        return self._relit(frame, gain) if self._relit and gain and not gain.is_neutral else frame

    def drop_before(self, index: int) -> None:
        self._oldest = index
        self._brightness.drop_before(index - self._reach)
        self.gains.drop_before(index)

    def _start_brightness(self, index: int) -> Future[Brightness]:
        def measure(guide: Guide, correction: Homography | None) -> Brightness:
            return warp_cells(brightness_of(guide, self._footage.tone), correction, self._cell)

        started = self._run(measure, self._window.guides[index], self._corrections[index])
        (self._window.release if index < self._oldest else self._window.release_guide)(index)
        return started

    def _start_change(self, index: int) -> Future[Brightness | None]:
        for frame in range(max(0, index - self._reach), min(self._window.count, index + self._reach + 1)):
            self._brightness[frame]
        shot = self._window.shot_around(index, self._reach, self._reach)
        near = [frame for frame in shot if frame == index or frame not in self._footage.avoid_frames]
        return self._run(self._change, index, near, [self._brightness[it] for it in near], self._corrections[index])

    def _change(
        self, index: int, near: list[int], frames: list[Brightness], correction: Homography | None
    ) -> Brightness | None:
        """In the frame's own view."""
        if (matte := self._footage.avoid(index)) is not None:
            avoided = warp_cells(downsampled(matte, self._cell), correction, self._cell)
            frames[near.index(index)] = _as_usual(frames, near.index(index), cv2.dilate(avoided, None) > 0)
        if (change := light_change(frames, [frame - index for frame in near], self._reach)) is None:
            return None
        return warp_cells(change, None if correction is None else np.linalg.inv(correction), self._cell)

    def _gains(self, index: int, change: Brightness | None) -> Gains:
        shape, tone, unprotected = self._footage.shape[1:], self._footage.tone, self._footage.unprotected
        if change is None:
            return Gains(*[neutral_gain(*shape, tone.encoding)] * 2)
        unmasked = as_gain(change, shape, tone, unprotected)
        mask = self._footage.mask(index) if self._obeys_mask else unprotected
        return Gains(unmasked if mask is unprotected else as_gain(change, shape, tone, mask), unmasked)


def _as_usual(frames: list[Brightness], own: int, avoided: np.ndarray) -> Brightness:
    """The avoided cells as they usually are, in this frame's light, so that a dark blot leaves no halo in the gain."""
    usual = median(np.array(frames))
    offset = np.median((frames[own] - usual)[~avoided], axis=0) if not avoided.all() else np.float32(0)
    return np.where(avoided[..., None], usual + offset, frames[own])
