"""Tiles that span the whole clip, each solved on its own."""

import shutil
import tempfile
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide, pack
from mdcore.compute.memory import GB, LIBRARY_BYTES, memory_budget
from mdcore.compute.tasks import Tasks, results_in_order, running_tasks, usable_cores
from mdcore.errors import MdcoreError
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.footage import Footage
from mdcore.geometry import Box, Displacement, Shape, grown, meet, slices_within, whole_frame, within
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.belief.labels import Labels, make_labels
from mdcore.solvers.belief.propagate import propagate
from mdcore.solvers.belief.pyramid import solve_pyramid
from mdcore.solvers.belief.store import store_bytes
from mdcore.solvers.devices import choose_device
from mdcore.solvers.kernels import CPU
from mdcore.solvers.paper.filled import FilledWindow
from mdcore.solvers.paper.tiling import tile_grid
from mdcore.solvers.plan import Blocks, Plan

TILE_BYTES = 5_000_000_000
"""A paper tile's messages stay within this, so that they fit an 8 GB graphics card."""

SMALLEST_TILE = 16
PAPER_OVERLAP = 4

PROBLEM_BYTES = 50
"""For each pixel of a tile, besides its messages."""


@dataclass(frozen=True)
class Needs:
    memory: int
    scratch: int
    """In bytes. No scratch is needed if the messages fit in memory."""


def _labels(settings: Settings) -> Labels:
    return make_labels(settings.search_radius, settings.search_frames)


def paper_blocks(shape: tuple[int, int, int], settings: Settings) -> Blocks:
    labels, grid = _labels(settings), 1 << settings.levels - 1
    overlap = PAPER_OVERLAP + -PAPER_OVERLAP % grid
    side = int((TILE_BYTES / store_bytes(shape[:1], labels)) ** 0.5) - 2 * overlap
    if store_bytes(shape, labels) <= TILE_BYTES:
        side = max(shape[1:]) + grid
    return Blocks(side=max(SMALLEST_TILE, side - side % grid), overlap=overlap)


def paper_tiles(shape: Shape, settings: Settings, plan: Plan, box: Box | None = None) -> dict[int, Box]:
    """The tiles by number that have any bearing on `box`, or on the whole frame."""
    frame = whole_frame(shape)
    tiles = enumerate(tile_grid(frame, plan.blocks.side, 1 << settings.levels - 1))
    return {number: tile for number, tile in tiles if meet(tile, box or frame) and meet(tile, plan.active or frame)}


def _surroundings(tile: Box, shape: Shape, settings: Settings, plan: Plan) -> tuple[Box, Box]:
    """The pixels solved for a tile, and those that they or the pyramid's blur may read."""
    frame, grid = whole_frame(shape), 1 << settings.levels - 1
    solved = grown(tile, plan.blocks.overlap, frame, grid)
    return solved, grown(solved, (settings.search_radius + 2) * (2 * grid - 1), frame, grid)


def paper_needs(shape: Shape, settings: Settings, plan: Plan, resources: Resources) -> Needs:
    """Messages go to disk if they would pass the memory budget. On a GPU they stay on the card."""
    areas = [_surroundings(tile, shape, settings, plan) for tile in paper_tiles(shape, settings, plan).values()]
    pixels = shape[0] * max((solved.width * solved.height for solved, _ in areas), default=0)
    strip = shape[0] * shape[2] * max((read.height for _, read in areas), default=0)
    base = LIBRARY_BYTES + PROBLEM_BYTES * pixels + 5 * strip
    messages = store_bytes((pixels,), _labels(settings)) if choose_device(resources.device) is CPU else 0
    budget = memory_budget(resources.memory) * GB
    return Needs(base + messages, 0) if base + messages <= budget else Needs(base, messages)


def paper_seconds(shape: Shape, settings: Settings, plan: Plan, resources: Resources, numbers: Iterable[int]) -> float:
    """About how long these tiles take on this machine's CPU, from a trial on a few pixels of noise."""
    trial = pack(np.random.default_rng(0).integers(400, 600, (6, 16, 16, 3)))
    box, effect = Box(4, 4, 8, 8), np.full((6, 8, 8), 255, np.uint8)
    run = partial(propagate, labels=_labels(settings), iterations=min(2, settings.iterations))
    for _ in ("to compile", "to time"):
        start = time.perf_counter()
        solve_pyramid(trial, box, effect, 1e-3, settings, run)
    per_pixel = (time.perf_counter() - start) / effect.size * settings.iterations / min(2, settings.iterations)
    tiles = paper_tiles(shape, settings, plan)
    areas = (_surroundings(tiles[number], shape, settings, plan)[0] for number in numbers)
    return (
        per_pixel * shape[0] * sum(area.width * area.height for area in areas) / (resources.threads or usable_cores())
    )


def scratch_folder(needs: Needs, resources: Resources) -> Path | None:
    """Where the messages go if not in memory, once it is known to have room."""
    if not needs.scratch:
        return None
    folder = resources.scratch or Path(tempfile.gettempdir())
    free = shutil.disk_usage(folder).free if folder.is_dir() else 0
    if free < needs.scratch:
        raise MdcoreError(
            f"The messages need {needs.scratch / GB:.1f} GB of scratch, and {folder} has {free / GB:.1f} GB free; "
            "name another folder with --scratch, or allow more --memory."
        )
    tempfile.TemporaryFile(dir=folder).close()  # or it cannot be written to
    return folder


def _read_strip(
    footage: CheckedFootage, cuts: Sequence[int], strip: Box, tasks: Tasks
) -> tuple[Guide, NDArray[np.uint8]]:
    size, window = (footage.shape[0], strip.height, strip.width), FilledWindow(footage, cuts, tasks)
    sources, effect = np.empty(size, np.uint32), np.empty(size, np.uint8)

    def keep(index: int, guide: Guide) -> None:
        mask = footage.mask(index)
        sources[index] = guide[strip.slices]
        effect[index] = 255 if mask is None else mask[strip.slices]

    def start(index: int) -> Future[None]:
        kept = tasks.run(keep, index, window.filled(index))
        window.originals.clear()
        window.drop_before(index + 1 - MAX_TIME_OFFSET)
        return kept

    list(results_in_order(map(start, range(size[0])), 2 * tasks.threads))
    return sources, effect


def solve_tiles(
    footage: Footage, settings: Settings, plan: Plan, numbers: Iterable[int], resources: Resources
) -> Generator[tuple[int, Displacement]]:
    """Each tile's number and its displacement in every frame. The clip is read once for each row of tiles."""
    shape, tiles = footage.shape, paper_tiles(footage.shape, settings, plan)
    scratch = scratch_folder(paper_needs(shape, settings, plan, resources), resources)
    shots = [slice(*ends) for ends in pairwise((0, *plan.cuts, shape[0]))]
    with running_tasks(resources.threads) as tasks:
        solver = choose_device(resources.device).propagate
        run = partial(
            solver, labels=_labels(settings), iterations=settings.iterations, each=tasks.each, scratch=scratch
        )
        for _, row in groupby(sorted(numbers), lambda number: tiles[number].top):
            areas = {number: _surroundings(tiles[number], shape, settings, plan) for number in row}
            strip = next(iter(areas.values()))[1]._replace(left=0, width=shape[2])
            sources, effect = _read_strip(CheckedFootage(footage, settings), plan.cuts, strip, tasks)
            for number, (solved, read) in areas.items():
                near = np.ascontiguousarray(sources[:, *slices_within(read, strip)])
                mask = np.ascontiguousarray(effect[:, *slices_within(solved, strip)])
                parts = [solve_pyramid(near[s], within(solved, read), mask[s], plan.beta, settings, run) for s in shots]
                yield number, np.concatenate([part[:, *slices_within(tiles[number], solved)] for part in parts])
