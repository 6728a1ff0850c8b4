"""The way in: the motion that was measured between frames becomes a `CameraPath`, with a correction for each frame."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.camera.tracking import INLIER, Features, Homography, camera_motion, projected, tracking_cell
from mdcore.camera.trajectory import SHORTEST_PIECE, fit_trajectory
from mdcore.compute.tasks import FrameCache
from mdcore.geometry import Box, Shape

GAPS = (1, 3, 8)
"""Each frame is registered to those this far before it, so that a few odd frames do not break the chain."""

Links = NDArray[np.float64]
"""GAPS x 10, for one frame: the homography to each earlier frame, and its support."""

BLOCK = 48
"""Links are measured and stored in blocks of this many frames. A steady path is fitted to two at a time."""

UNSEEN = 0.15
"""In cells: a correction that moves no corner further is left out, so that a still camera's pixels stay exact."""

NEW_VIEW = 4
"""In cells. Nothing is borrowed across a larger nudge, since flow would smear it out over time."""

_CORNERS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
_X, _Y = _CORNERS.T
_O = 0 * _X
_COMPONENTS = np.array(
    [np.ravel(it, "F") for it in ([_O + 1, _O], [_O, _O + 1], [_X * _Y, _O], [_O, _X * _Y])]
    + [np.ravel(it, "F") / 2**0.5 for it in ([_X, _Y], [-_Y, _X], [_X, -_Y], [_Y, _X])]
)
"""Orthogonal motions of a frame's four corners: two shifts, two keystones, zoom, roll and two shears."""


def link(frames: Sequence[Features]) -> Links:
    """For the last of these frames."""
    links = np.zeros((len(GAPS), 10))
    for row, gap in zip(links, GAPS, strict=True):
        if gap < len(frames):
            motion, row[9] = camera_motion(frames[-1], frames[-1 - gap])
            row[:9] = motion.ravel()
    return links


def blocks_for(frames: Sequence[int], count: int) -> range:
    """Those that the steady path of these ascending frames is fitted to."""
    return range(max(0, frames[0] // BLOCK - 1), min(frames[-1] // BLOCK + 1, (count - 1) // BLOCK) + 1)


class _Correction(NamedTuple):
    corners: NDArray
    """Where the corners of the wanted view lie in the frame."""
    step: float


class CameraPath:
    """With `is_locked` it needs every block of links, and otherwise `blocks_for` the frames that it is asked about."""

    def __init__(self, blocks: Mapping[int, NDArray], shape: Shape, cuts: Sequence[int], is_locked: bool) -> None:
        self._links = FrameCache(lambda block: np.array(blocks[block]))
        self._shape, self._cuts, self._is_locked = shape, cuts, is_locked
        self._cell = tracking_cell(*shape[1:])
        self._corners = (_CORNERS + 1) / 2 * np.array(shape[:0:-1]) / self._cell - 0.5
        self._steadied = FrameCache(self._steady_around)

    def correction(self, index: int) -> Homography | None:
        """In pixels, from the wanted view to the frame. None if they are the same."""
        corners = self._locked[index] if self._is_locked else self._steady(index)
        if np.abs(corners - self._corners).max() < UNSEEN:
            return None
        return self._between(*((it + 0.5) * self._cell - 0.5 for it in (self._corners, corners)))

    def step(self, index: int) -> float:
        """In cells: how far a nudge moves the wanted view between the frame before and this one."""
        return 0 if self._is_locked else self._steadied[(index + BLOCK // 2) // BLOCK][index].step

    def is_new_view(self, index: int) -> bool:
        return self.step(index) > NEW_VIEW

    def is_joined(self, index: int) -> bool:
        """Whether the camera was followed from before this frame to it or a later one."""
        frames = range(index, min(index + GAPS[1], self._shape[0]))
        links = ((frame, self._links[frame // BLOCK][frame % BLOCK]) for frame in frames)
        return any(
            row[9] and frame - gap < index for frame, rows in links for gap, row in zip(GAPS[:2], rows, strict=False)
        )

    def covered(self) -> Box:
        """The part of the wanted view that every frame shows."""
        count, rows, columns = self._shape
        outline = (_CORNERS + 1) / 2 * (columns, rows) - 0.5
        seen = [
            outline if (it := self.correction(i)) is None else projected(np.linalg.inv(it), outline)
            for i in range(count)
        ]
        x, y = np.transpose([outline, *seen], (2, 0, 1)) + 0.5
        left, top = (int(np.ceil(it.max() - 1e-6)) for it in (x[:, _X < 0], y[:, _Y < 0]))
        right, bottom = (int(it.min() + 1e-6) for it in (x[:, _X > 0], y[:, _Y > 0]))
        return Box(left, top, max(0, right - left), max(0, bottom - top))

    @staticmethod
    def _between(corners: NDArray, others: NDArray) -> Homography:
        return cv2.getPerspectiveTransform(corners.astype(np.float32), others.astype(np.float32))

    def _chains(self, frames: range) -> Iterator[dict[int, Homography]]:
        """The sets of frames that links join, each frame with its homography to the middle one."""
        poses: dict[int, Homography] = {}
        chain_of: dict[int, int] = {}
        chains: dict[int, list[int]] = defaultdict(list)
        for index in frames:
            links = self._links[index // BLOCK][index % BLOCK]
            found = {
                index - gap: row
                for gap, row in zip(GAPS, links, strict=True)
                if row[9] and index - gap in poses and not any(index - gap < cut <= index for cut in self._cuts)
            }
            chain_of[index] = chain = max((chain_of[it] for it in found), key=lambda it: len(chains[it]), default=index)
            opinions = [
                (poses[it] @ row[:9].reshape(3, 3), row[9]) for it, row in found.items() if chain_of[it] == chain
            ]
            poses[index] = self._agreed(opinions) if opinions else np.eye(3)
            chains[chain].append(index)
        for members in chains.values():
            to_middle = np.linalg.inv(poses[members[len(members) // 2]])
            yield {index: to_middle @ poses[index] for index in members}

    def _agreed(self, opinions: list[tuple[Homography, float]]) -> Homography:
        """The mean of those that agree with the best supported."""
        places, support = (
            np.array([projected(it, self._corners) for it, _ in opinions]),
            np.array([n for _, n in opinions]),
        )
        agree = np.abs(places[:, None] - places).mean((2, 3)) < 2 * INLIER
        weights = agree[(agree @ support).argmax()] * support
        return self._between(self._corners, np.average(places, axis=0, weights=weights))

    def _trajectory(self, chain: dict[int, Homography]) -> NDArray:
        return np.array([projected(pose, self._corners).ravel() for pose in chain.values()]) @ _COMPONENTS.T / 4

    @staticmethod
    def _seen_from(pose: Homography, components: NDArray) -> NDArray:
        return projected(np.linalg.inv(pose), (components @ _COMPONENTS).reshape(4, 2))

    def _steady_around(self, block: int) -> dict[int, _Correction]:
        """For the frames of this block and the one before."""
        out = {}
        for chain in self._chains(range(max(0, block - 1) * BLOCK, min((block + 1) * BLOCK, self._shape[0]))):
            fit = fit_trajectory(np.array(list(chain), float), self._trajectory(chain))
            for place, (index, pose) in enumerate(chain.items()):
                out[index] = _Correction(self._seen_from(pose, fit.smooth[place]), fit.steps[place])
        return out

    def _steady(self, index: int) -> NDArray:
        """Each fit gives way to the next, so that the path has no seam and depends on a bounded window."""
        block, part = index // BLOCK, index % BLOCK / BLOCK
        return (1 - part) * self._steadied[block][index].corners + part * self._steadied[block + 1][index].corners

    @cached_property
    def _locked(self) -> list[NDArray]:
        """Each chain takes its median view. A stray frame is taken to lie as the one before it."""
        found = {-1: self._corners}
        for chain in self._chains(range(self._shape[0])):
            if len(chain) >= min(SHORTEST_PIECE, self._shape[0]):
                view = np.median(self._trajectory(chain), axis=0)
                found |= {index: self._seen_from(pose, view) for index, pose in chain.items()}
        return [found.setdefault(index, found[index - 1]) for index in range(self._shape[0])]
