"""What is worked out once for a whole job, so that every part of it agrees."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from mdcore.compute.tasks import running_tasks
from mdcore.compute.tone import Encoding, Tone, measure_tone
from mdcore.settings import Resources, Settings
from mdcore.solvers.belief.edges import contrast_sum
from mdcore.solvers.belief.labels import make_labels
from mdcore.solvers.belief.store import store_bytes
from mdcore.solvers.checks import CheckedFootage
from mdcore.solvers.footage import Box, Footage
from mdcore.solvers.reel import Reel
from mdcore.solvers.regions import whole_frame
from mdcore.solvers.scale import BLOCK_FRAMES, BLOCK_OVERLAP

TILE_BYTES = 5_000_000_000
"""A paper tile's messages stay within this, so that they fit an 8 GB graphics card."""

SMALLEST_TILE = 16
PAPER_OVERLAP = 4


class Blocks(BaseModel):
    """The pieces that belief propagation works on. Each is solved with its overlap, which is then thrown away."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    side: int = Field(ge=1)
    overlap: int = Field(ge=0)
    frames: int | None = Field(default=None, ge=1)
    """None is the whole shot."""
    overlap_frames: int = Field(default=0, ge=0)


class Plan(BaseModel):
    """Stored with the job. It depends on the footage and the settings, never on the machine."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    active: Box | None = None
    """The mask is 0 outside this box in every frame."""
    blocks: Blocks = Blocks(side=256, overlap=4, frames=BLOCK_FRAMES, overlap_frames=BLOCK_OVERLAP)
    beta: float = 0.0
    cuts: tuple[int, ...] = ()
    """For paper: 1 / (2 x the mean squared difference of neighbours), and every cut, whether listed or found."""


def tone_for(
    settings: Settings, samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None = None
) -> Tone:
    """As `measure_tone`, except that the paper's energy is stated on a picture's own 0 to 255, however dark it is."""
    if settings.preset == "paper" and encoding == "display" and not curve:
        return Tone()
    return measure_tone(samples, encoding, curve)


def make_plan(footage: Footage, settings: Settings, resources: Resources | None = None) -> Plan:
    """Reads every mask frame, and for the paper preset every frame."""
    footage = CheckedFootage(footage, settings)
    active = _bounds(footage.mask(index) for index in range(footage.shape[0]))
    if settings.preset != "paper":
        return Plan(active=active)
    beta, cuts = _survey(footage, settings, resources or Resources())
    return Plan(active=active, blocks=paper_blocks(footage.shape, settings), beta=beta, cuts=cuts)


def _bounds(masks: Iterable[NDArray[np.uint8] | None]) -> Box | None:
    union = previous = None
    for mask in masks:
        if mask is None:
            return None
        if mask is not previous:  # a still is the same array every time
            union, previous = mask if union is None else cv2.max(union, mask), mask
    return Box(*cv2.boundingRect(union))


def paper_blocks(shape: tuple[int, int, int], settings: Settings) -> Blocks:
    labels, grid = make_labels(settings.search_radius, settings.search_frames), 1 << settings.levels - 1
    overlap = PAPER_OVERLAP + -PAPER_OVERLAP % grid
    side = int((TILE_BYTES / store_bytes(shape[:1], labels)) ** 0.5) - 2 * overlap
    if store_bytes(shape, labels) <= TILE_BYTES:
        side = max(shape[1:]) + grid
    return Blocks(side=max(SMALLEST_TILE, side - side % grid), overlap=overlap)


def _survey(footage: Footage, settings: Settings, resources: Resources) -> tuple[float, tuple[int, ...]]:
    count, rows, columns = footage.shape
    total, edges, cuts = 0.0, count * (2 * rows * columns - rows - columns), []
    with running_tasks(resources.threads) as tasks:
        reel = Reel(footage, settings, whole_frame(footage.shape), tasks)
        for index in range(count):
            before = reel.shot_around(index, 1, min(tasks.threads, 16)).start
            now = reel.proxies[index].result()
            total += contrast_sum(now[1:], now[:-1]) + contrast_sum(now[:, 1:], now[:, :-1])
            if before < index:
                total, edges = total + contrast_sum(now, reel.proxies[before].result()), edges + rows * columns
            elif index:
                cuts.append(index)
            reel.drop_before(index)
            reel.originals.drop_before(index + 1)
    return edges / (2 * total) if total else 0.0, tuple(cuts)
