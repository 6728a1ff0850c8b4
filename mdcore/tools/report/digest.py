"""Boil a job of any length down to what the page shows, holding only a few frames at a time."""

import base64
from collections import deque
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.tools.pictures import Rgb, to_jpeg
from mdcore.tools.report import colours

LONGEST_SIDE, LONGEST_PASS_SIDE = 960, 360
PLAYED_RUNS, RUN_LENGTH = 3, 24
"""Jitter shows only between neighbours, so a long clip plays as a few unbroken runs, not as every nth frame."""
SLICE_PLACES = (0.12, 0.32, 0.52, 0.72, 0.92)
LONGEST_SLICE = 600


@dataclass(frozen=True)
class Glimpse:
    """One frame of the job, made small."""

    number: int
    name: str
    before: Rgb
    after: Rgb
    displacement: NDArray[np.int16] | None
    """In full-size pixels and array axes. Only the played frames have it."""


def played_frames(count: int) -> set[int]:
    if count <= PLAYED_RUNS * RUN_LENGTH:
        return set(range(count))
    starts = np.linspace(0, count - RUN_LENGTH, PLAYED_RUNS).round().astype(int).tolist()
    return {start + step for start in starts for step in range(RUN_LENGTH)}


def _embedded(picture: Rgb, quality: int = 75) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(to_jpeg(picture, quality)).decode()


def _jitter(earlier: Rgb, now: Rgb, later: Rgb) -> float:
    """How far a frame is from the mean of its neighbours: RMS, in 8-bit levels."""
    between = cv2.addWeighted(earlier, 0.5, later, 0.5, 0)
    return round(cv2.norm(now, between, cv2.NORM_L2) / now.size**0.5, 2)


class Digest:
    """Takes the job's `count` frames in order."""

    def __init__(self, count: int) -> None:
        self._slice_step = -(-count // LONGEST_SLICE)
        self._recent: deque[Glimpse] = deque(maxlen=3)
        self._numbers: list[int] = []
        self._jitter: list[tuple[int, float, float]] = []
        self._played: list[dict[str, Any]] = []
        self._passes: list[NDArray[np.int16]] = []
        self._rows: list[NDArray] = []
        self._columns: list[NDArray] = []

    def add(self, glimpse: Glimpse) -> None:
        self._recent.append(glimpse)
        if len(self._recent) == 3 and glimpse.number - self._recent[0].number == 2:
            before, after = zip(*((each.before, each.after) for each in self._recent), strict=True)
            self._jitter.append((glimpse.number - 1, _jitter(*before), _jitter(*after)))
        if len(self._numbers) % self._slice_step == 0:
            pair = np.stack([glimpse.before, glimpse.after])
            rows, columns = (np.multiply(SLICE_PLACES, side).astype(int) for side in pair.shape[1:3])
            self._rows.append(pair[:, rows])
            self._columns.append(pair[:, :, columns].swapaxes(1, 2))
        self._numbers.append(glimpse.number)
        if glimpse.displacement is not None:
            self._play(glimpse, glimpse.displacement)

    def _play(self, glimpse: Glimpse, displacement: NDArray[np.int16]) -> None:
        removed = cv2.pyrDown(colours.removed_layer(glimpse.before, glimpse.after))
        pictures = {"before": _embedded(glimpse.before), "after": _embedded(glimpse.after)}
        pictures["removed"] = _embedded(removed, 70)
        self._played.append({"number": glimpse.number, "name": glimpse.name, "pictures": pictures})
        self._passes.append(displacement)

    def _reaches(self) -> tuple[int, int]:
        """The offsets in space and time that get full colour. A few stray pixels must not wash out the rest."""
        sample = np.concatenate([each.reshape(-1, 3)[:: 1 + each.size // 30_000] for each in self._passes])
        distances = np.hypot(sample[:, 0], sample[:, 1])
        space = np.percentile(distances[distances > 0], 95) if distances.any() else 1
        return int(np.ceil(space)), max(1, *(int(np.abs(each[..., 2]).max()) for each in self._passes))

    def page_data(self) -> dict[str, Any]:
        space, time = self._reaches()
        for frame, offsets in zip(self._played, self._passes, strict=True):
            frame["pictures"]["flow"] = _embedded(colours.flow_colours(offsets[..., 0], offsets[..., 1], space), 60)
            frame["pictures"]["time"] = _embedded(colours.time_colours(offsets[..., 2], time), 60)
        # Each is (before, after) x place x time x length x RGB.
        rows, columns = np.stack(self._rows, axis=2), np.stack(self._columns, axis=2)
        return {
            "frames": self._played,
            "count": len(self._numbers),
            "first": self._numbers[0],
            "last": self._numbers[-1],
            "jitter": self._jitter,
            "places": SLICE_PLACES,
            "slice_step": self._slice_step,
            "row_slices": _slices(rows),
            "column_slices": _slices(columns.swapaxes(2, 3)),
            "space_reach": space,
            "time_reach": time,
            "removed_gain": colours.REMOVED_GAIN,
            "flow_legend": _embedded(colours.flow_legend(), 95),
            "time_legend": _embedded(colours.time_legend(time), 95),
        }


def _slices(stack: NDArray[np.uint8]) -> dict[str, Any]:
    before, after = stack
    change = [cv2.norm(*map(np.ascontiguousarray, pair)) for pair in zip(before, after, strict=True)]
    pairs = [[_embedded(picture, 88) for picture in pair] for pair in zip(before, after, strict=True)]
    return {"pairs": pairs, "busiest": int(np.argmax(change))}
