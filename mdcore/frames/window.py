"""A window that slides over the footage: each frame is read and prepared once, and dropped when it has passed."""

from concurrent.futures import Future
from operator import itemgetter
from typing import Generic

import numpy as np

from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.cuts import WITNESSES, is_cut, thumbnail
from mdcore.frames.footage import Footage, Frame
from mdcore.geometry import Box
from mdcore.settings import Settings


class FrameWindow(Generic[Frame]):
    """Used from the one thread that hands out tasks."""

    def __init__(self, footage: Footage[Frame], settings: Settings, region: Box, tasks: Tasks) -> None:
        self.count = footage.shape[0]
        self._footage, self._settings, self._region, self._tasks = footage, settings, region, tasks
        self.originals: FrameCache[Future[Frame]] = FrameCache(lambda index: tasks.run(footage.read, index))
        self._prepared = FrameCache(lambda index: tasks.run(self._prepare, self.originals[index]))
        self.guides: FrameCache[Future[Guide]] = FrameCache(
            lambda index: tasks.run(itemgetter(0), self._prepared[index])
        )
        self._cuts = FrameCache(self._find_cut)

    def _prepare(self, frame: Frame) -> tuple[Guide, Plane]:
        whole = self._footage.proxy(frame)
        return np.ascontiguousarray(whole[self._region.slices]), thumbnail(whole)

    def _find_cut(self, index: int) -> bool:
        if index in self._settings.cuts or not self._settings.detect_cuts:
            return index in self._settings.cuts
        sides = range(max(0, index - WITNESSES), index), range(index, min(self.count, index + WITNESSES))
        return is_cut(*([self._prepared[frame].result()[1] for frame in side] for side in sides))

    def shot_around(self, index: int, back: int, ahead: int) -> range:
        """The frames within these distances that no cut separates from `index`. Waits until they have been read."""
        wanted = range(max(0, index - back), min(self.count, index + ahead + 1))
        for frame in wanted:
            self._prepared[frame]
        start = next((frame for frame in range(index, wanted.start, -1) if self._cuts[frame]), wanted.start)
        stop = next((frame for frame in range(index + 1, wanted.stop) if self._cuts[frame]), wanted.stop)
        return range(start, stop)

    def drop_before(self, index: int) -> None:
        """All but the originals, which whoever delivers frames drops."""
        for values in (self._prepared, self.guides, self._cuts):
            values.drop_before(index - WITNESSES)
