"""Judge real clips beside ffmpeg's median, and draw a sheet of each."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import mdcore
from benchmarks import measures
from benchmarks.cache import Scores, peer_scores
from benchmarks.clips import read_footage
from benchmarks.flows import flow_method
from benchmarks.score import Clip
from benchmarks.table import Table
from mdcore.compute.tasks import usable_cores
from mdcore.media.formats import STILLS

NEAR, FAR = "tmedian 6", "tmedian 10"
MEASURES = ("ghosts", "blotches", "leftovers", "jerk", "drift", "detail")

LIMITS = {"ghosts": (1, 0.25), "blotches": (1, 0.5), "jerk": (1.25, 2), "leftovers": (0.5, 0.1)}
"""On every clip, a measure is at most this many times the median's, or else under this, which is too small to see."""

MOST_GHOSTS = 10
OVERALL = {"ghosts": 1 / 3, "jerk": 1 / 2, "detail lost": 1 / 3}


def clips_in(paths: Sequence[Path]) -> Iterator[Path]:
    """A folder that holds folders of stills stands for those."""
    for path in paths:
        yield from sorted({still.parent for still in path.glob("*/*") if still.suffix.lower() in STILLS}) or [path]


def load(path: Path, frames: int, width: int, step: int = 1) -> Clip:
    """At most `width` wide; 0 is the clip's own."""

    def fitted(frame: np.ndarray) -> np.ndarray:
        scale = min(1, width / frame.shape[1]) or 1
        return cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    return np.array([fitted(frame) for frame in read_footage(path, frames, step)])


def sheet(result: Clip, source: Clip) -> np.ndarray:
    """Four frames and an x-t slice: the input, the result, and the result with its ghosts in red."""
    rows = []
    for t in np.linspace(1, len(source) - 2, 4).astype(int):
        marked = result[t].copy()
        marked[measures.ghost_map(result[t], source[measures.near(t)]), 0] = 255
        rows.append(np.hstack([source[t], result[t], marked]))
    slices = [clip[:, source.shape[1] * 3 // 5].repeat(2, axis=0) for clip in (source, result, result)]
    return np.vstack([*rows, np.hstack(slices)])


def _against_background(result: Clip, background: np.ndarray) -> Scores:
    return {"leftovers": measures.leftovers(result, background)}


@dataclass(frozen=True)
class Trial:
    settings: mdcore.Settings
    flow: str
    frames: int
    width: int
    step: int
    sheets: Path | None

    def __call__(self, path: Path) -> tuple[Scores, Scores]:
        """Our scores and the median's."""
        cv2.setNumThreads(1)
        source = load(path, self.frames, self.width, self.step)
        with flow_method(self.flow):
            result = mdcore.denoise(source, self.settings, resources=mdcore.Resources(threads=1)).plate
        if self.sheets:
            self.sheets.mkdir(parents=True, exist_ok=True)
            Image.fromarray(sheet(result, source)).save(self.sheets / f"{path.name}.png")
        widest = NEAR if len(source) < 32 else FAR
        peers = peer_scores({NEAR, widest}, source, measures.against_input, source)
        ours, theirs = measures.against_input(result, source), peers[NEAR] | {"widest drift": peers[widest]["drift"]}
        if (empty := path.with_name(f"{path.name}.background.png")).exists():
            background = cv2.resize(load(empty, 1, 0)[0], source.shape[2:0:-1], interpolation=cv2.INTER_AREA)
            ours |= _against_background(result, background)
            theirs |= peer_scores([NEAR], source, _against_background, background)[NEAR]
            # These two would mostly count the passers-by that are meant to go.
            del ours["drift"], ours["detail"], theirs["drift"], theirs["detail"]
        return ours, theirs


def misses(ours: Scores, theirs: Scores) -> list[str]:
    limits = {name: max(times * theirs[name], floor) for name, (times, floor) in LIMITS.items() if name in ours}
    limits |= {"ghosts": min(limits["ghosts"], MOST_GHOSTS), "drift": max(1.3 * theirs["widest drift"], 1.5)}
    return [name for name, limit in limits.items() if ours.get(name, 0) > limit]


def overall(results: Sequence[tuple[Scores, Scores]]) -> Scores:
    """As shares of the median's: geometric means over the clips where it leaves plenty, and the detail lost in all."""

    def mean_ratio(name: str) -> float:
        floor = LIMITS[name][1]
        ratios = [max(ours[name], floor) / theirs[name] for ours, theirs in results if theirs[name] >= 2 * floor]
        return float(np.exp(np.mean(np.log(ratios)))) if ratios else 0.0

    lost = [sum(max(0, 1 - pair[side].get("detail", 1)) for pair in results) for side in (0, 1)]
    return {"ghosts": mean_ratio("ghosts"), "jerk": mean_ratio("jerk"), "detail lost": lost[0] / max(lost[1], 1e-9)}


def run(paths: Sequence[Path], trial: Trial) -> None:
    clips, results = list(clips_in(paths)), []
    title = f"Real footage, up to {trial.frames} frames. After each of our scores comes that of {NEAR}."
    columns = {heading: 6 for name in MEASURES for heading in (name.capitalize(), f"Median's {name}")}
    table = Table(title, {"Clip": 16} | columns | {"Misses": 24})
    with ProcessPoolExecutor(min(len(clips), usable_cores()), get_context("spawn")) as pool:
        for clip, pair in zip(clips, pool.map(trial, clips), strict=True):
            cells = (f"{side[name]:.2f}" if name in side else "" for name in MEASURES for side in pair)
            table.row(clip.name, *cells, ", ".join(misses(*pair)))
            results.append(pair)
    shares = ", ".join(f"{name} {share:.2f} (target {OVERALL[name]:.2f})" for name, share in overall(results).items())
    print(f"\n{sum(not misses(*pair) for pair in results)} of {len(results)} clips pass. Of the median's: {shares}.")
