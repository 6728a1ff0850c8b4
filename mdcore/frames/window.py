"""A window that slides over the footage: each frame is read and prepared once, and dropped when it has passed."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, Protocol

from mdcore.compute.guide import Guide
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.cuts import WITNESSES, is_cut, thumbnail
from mdcore.frames.footage import Footage, Frame
from mdcore.settings import Settings


class GuideWindow(Protocol):
    """What the trend reads."""

    guides: FrameCache[Future[Guide]]

    def shot_around(self, index: int, back: int, ahead: int) -> range: ...


class FrameWindow(Generic[Frame]):
    """Used from the one thread that hands out tasks. `is_step` names frames that begin a shot for another reason."""

    def __init__(
        self,
        footage: Footage[Frame],
        settings: Settings,
        tasks: Tasks,
        is_step: Callable[[int], bool] = lambda _: False,
    ) -> None:
        self.count, self._settings, self._is_step = footage.shape[0], settings, is_step
        self.originals: FrameCache[Future[Frame]] = FrameCache(lambda index: tasks.run(footage.read, index))
        self.guides: FrameCache[Future[Guide]] = FrameCache(lambda it: tasks.run(footage.proxy, self.originals[it]))
        self._thumbnails = FrameCache(lambda index: tasks.run(thumbnail, self.guides[index]))
        self._cuts = FrameCache(self._find_cut)

    def _find_cut(self, index: int) -> bool:
        if index in self._settings.cuts or self._is_step(index):
            return True
        sides = range(max(0, index - WITNESSES), index), range(index, min(self.count, index + WITNESSES))
        return self._settings.detect_cuts and is_cut(
            *([self._thumbnails[it].result() for it in side] for side in sides)
        )

    def shot_around(self, index: int, back: int, ahead: int) -> range:
        """The frames within these distances that no cut separates from `index`. Waits until they have been read."""
        wanted = range(max(0, index - back), min(self.count, index + ahead + 1))
        for frame in wanted:
            self._thumbnails[frame]
        start = next((frame for frame in range(index, wanted.start, -1) if self._cuts[frame]), wanted.start)
        stop = next((frame for frame in range(index + 1, wanted.stop) if self._cuts[frame]), wanted.stop)
        return range(start, stop)

    def release(self, index: int) -> None:
        """Keep only what tells a cut."""
        self._thumbnails[index]
        self.originals.pop(index, None)
        self.guides.pop(index, None)

    def drop_before(self, index: int, cuts_reach: int = 0) -> None:
        """Cuts can still be asked about for `cuts_reach` frames before it."""
        self.originals.drop_before(index)
        self.guides.drop_before(index)
        self._thumbnails.drop_before(index - cuts_reach - WITNESSES)
        self._cuts.drop_before(index - cuts_reach)
