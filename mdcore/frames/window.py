"""A window that slides over the footage: each frame is read and prepared once, and dropped when it has passed."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol

from mdcore.compute.guide import Guide
from mdcore.compute.store import NO_STORE, Store
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.frames.cuts import WITNESSES, is_cut, thumbnail
from mdcore.frames.footage import Footage
from mdcore.settings import Settings


class GuideWindow(Protocol):
    """What the trend reads."""

    guides: FrameCache[Future[Guide]]
    is_relit: bool

    def shot_around(self, index: int, back: int, ahead: int) -> range: ...


def unbroken(frames: range, index: int, begins_anew: Callable[[int], bool]) -> range:
    """The part of `frames` around `index`."""
    start = next(filter(begins_anew, range(index, frames.start, -1)), frames.start)
    return range(start, next(filter(begins_anew, range(index + 1, frames.stop)), frames.stop))


def by_nearness(frames: range, index: int) -> list[int]:
    return sorted(frames, key=lambda frame: abs(frame - index))


class FrameWindow[Frame]:
    """Used from the one thread that hands out tasks. No cut is found at a frame that `is_joined` to those before."""

    def __init__(
        self,
        footage: Footage[Frame],
        settings: Settings,
        tasks: Tasks,
        is_joined: Callable[[int], bool] = lambda _: False,
        store: Store = NO_STORE,
    ) -> None:
        self.count, self._settings, self._is_joined, self._run = footage.shape[0], settings, is_joined, tasks.run
        self._avoided = frozenset(settings.avoid_frames)
        self.originals: FrameCache[Future[Frame]] = FrameCache(lambda index: tasks.run(footage.read, index))
        self.guides: FrameCache[Future[Guide]] = FrameCache(lambda it: tasks.run(footage.proxy, self.originals[it]))
        self._thumbnails = FrameCache(lambda index: tasks.run(thumbnail, self.guides[index]))
        look = store.tasks("cut", self._start_looking, tasks)
        self._detected = FrameCache(lambda index: look(index) if self._may_be_cut(index) else None)

    def _may_be_cut(self, index: int) -> bool:
        """A stretch of avoided frames may look like a shot of its own, but it is to be made from its neighbours."""
        is_free = 0 < index < self.count and self._avoided.isdisjoint((index - 1, index))
        return is_free and self._settings.detect_cuts and not self._is_joined(index)

    def _start_looking(self, index: int) -> Future[bool]:
        sides = range(max(0, index - WITNESSES), index), range(index, min(self.count, index + WITNESSES))
        return self._run(is_cut, *([self._thumbnails[frame] for frame in side] for side in sides))

    def _is_cut(self, index: int) -> bool:
        return index in self._settings.cuts or bool((detected := self._detected[index]) and detected.result())

    def shot_around(self, index: int, back: int, ahead: int) -> range:
        """The frames within these distances that no cut separates from `index`. It may wait for them to be read."""
        wanted = range(max(0, index - back), min(self.count, index + ahead + 1))
        for frame in wanted[1:]:
            self._detected[frame]
        return unbroken(wanted, index, self._is_cut)

    def release(self, index: int) -> None:
        """Keep only what tells a cut."""
        self.release_guide(index)
        self.originals.pop(index, None)

    def release_guide(self, index: int) -> None:
        witnessed = range(index + 1 - WITNESSES, index + 1 + WITNESSES)
        if any(frame not in self._detected and self._may_be_cut(frame) for frame in witnessed):
            self._thumbnails[index]
        self.guides.pop(index, None)

    def drop_before(self, index: int, cuts_reach: int = 0) -> None:
        """Cuts can still be asked about for `cuts_reach` frames before it."""
        self.originals.drop_before(index)
        self.guides.drop_before(index)
        self._thumbnails.drop_before(index - cuts_reach - WITNESSES)
        self._detected.drop_before(index - cuts_reach)
