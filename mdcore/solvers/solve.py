"""The way in to every solver."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

import numpy as np

from mdcore.compute.heap import return_freed_memory
from mdcore.compute.tasks import Tasks, running_tasks, usable_cores
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.checks import CheckedFootage, check_frames, checked_crop
from mdcore.solvers.devices import choose_device
from mdcore.solvers.footage import Box, Displacement, Footage, Frame, Solved
from mdcore.solvers.guided import Answer, Guided
from mdcore.solvers.paper import paper_tiles, solve_tiles
from mdcore.solvers.plan import Plan
from mdcore.solvers.reel import Recent
from mdcore.solvers.refine import Refined
from mdcore.solvers.regions import moved_into, overlap, with_context
from mdcore.solvers.scale import LIBRARY_BYTES, Shape, block_reach, cell_size, key_reach, key_spacing
from mdcore.solvers.tiles import laid_out
from mdcore.trend.cuts import WITNESSES

Delivered = TypeVar("Delivered")

Sources = dict[int, Any]
Stream = tuple[Recent[Future], Callable[[int], Future[Callable[[Sources], Solved]]]]
"""The original frames, and how to start on a frame. That leads to a function of the originals around it."""


def solve(
    footage: Footage[Frame],
    settings: Settings,
    plan: Plan,
    indices: Sequence[int],
    deliver: Callable[[Solved[Frame]], Delivered],
    resources: Resources,
    crop: Box | None = None,
    tiles: Mapping[int, Displacement] | None = None,
) -> Iterator[Delivered]:
    """Solve the frames `indices`, which ascend, and yield in their order what `deliver` makes of each.

    `deliver` runs on the worker threads, so writing a frame there overlaps with solving the next.
    `crop` must lie within the frame. Closing the iterator stops the work.
    For the paper preset, `tiles` holds what `solve_tiles` gave; left out, they are solved first and kept in memory.
    """
    footage = CheckedFootage(footage, settings)
    check_frames(indices, footage.shape)
    box = checked_crop(crop, footage.shape)
    if settings.preset == "paper" and tiles is None:
        tiles = dict(solve_tiles(footage, settings, plan, paper_tiles(footage.shape, settings, plan, box), resources))

    def finish(solved: Callable[[Sources], Solved], frames: range, originals: list[Frame]) -> Delivered:
        return deliver(solved(dict(zip(frames, originals, strict=True))))

    with running_tasks(resources.threads) as tasks:
        originals, start = (
            _towards_trend(footage, settings, plan, box, tasks, resources)
            if settings.preset != "paper" or tiles is None
            else _from_tiles(footage, paper_tiles(footage.shape, settings, plan, box), tiles, box, tasks)
        )
        under_way: deque[Future[Delivered]] = deque()
        for index in indices:
            frames = range(max(0, index - MAX_TIME_OFFSET), min(footage.shape[0], index + MAX_TIME_OFFSET + 1))
            near = [originals[frame] for frame in frames]
            under_way.append(tasks.run(finish, start(index), frames, near))
            originals.drop_before(frames.start)
            while under_way and (under_way[0].done() or len(under_way) > _frames_under_way(settings, tasks.threads)):
                yield under_way.popleft().result()
            if index % 8 == 0:
                return_freed_memory()
        while under_way:
            yield under_way.popleft().result()


def _from_tiles(
    footage: Footage, grid: dict[int, Box], tiles: Mapping[int, Displacement], box: Box, tasks: Tasks
) -> Stream:
    def solved(index: int, sources: Sources) -> Solved:
        displacement = laid_out(box, ((tile, tiles[number][index]) for number, tile in grid.items()))
        return Solved(index, box, displacement, None, sources)

    return Recent(partial(tasks.run, footage.read)), lambda index: tasks.run(partial, solved, index)


def _towards_trend(
    footage: Footage, settings: Settings, plan: Plan, box: Box, tasks: Tasks, resources: Resources
) -> Stream:
    region = with_context(overlap(box, plan.active or box), footage.shape, settings)
    device = choose_device(resources.device)
    guided = Guided(footage, settings, region, tasks, device)
    solver = Refined(guided, plan.blocks, region, tasks, device) if settings.preset == "best" else guided

    def solved(index: int, answer: Answer, sources: Sources) -> Solved:
        displacement = moved_into(box, region, answer.displacement, lambda: np.zeros((box.height, box.width, 3), "i2"))
        trend = moved_into(box, region, answer.trend, lambda: footage.proxy(sources[index])[box.slices])
        return Solved(index, box, displacement, trend, sources)

    return guided.reel.originals, lambda index: tasks.run(partial, solved, index, solver.start(index))


def _frames_under_way(settings: Settings, threads: int) -> int:
    """Enough that the next key is being made while the frames before it are finished."""
    return key_spacing(settings) + min(2 * (threads - 1), 44)


def memory_needed(shape: Shape, settings: Settings, resources: Resources, frame_bytes: int) -> int:
    """About how many bytes `solve` takes at its peak, when one original frame takes `frame_bytes`."""
    threads, pixels = resources.threads or usable_cores(), shape[1] * shape[2]
    cells = 0 if settings.preset == "paper" else pixels // cell_size(shape, settings) ** 2
    ahead = _frames_under_way(settings, threads) + block_reach(settings) + key_spacing(settings) + key_reach(settings)
    held = min(shape[0], ahead + MAX_TIME_OFFSET + WITNESSES)
    behind = min(shape[0] - held, max(0, key_reach(settings) - 2 * MAX_TIME_OFFSET))
    frames = held * frame_bytes + (held + behind) * (4 * pixels + 25 * cells)
    answers = min(shape[0], 2 * block_reach(settings)) * (20 * pixels + 70 * cells)
    studies = min(shape[0], 2 * key_reach(settings) + 1) * 45 * cells
    return frames + answers + studies + min(threads, held) * (40 * pixels + frame_bytes) + 50 * pixels + LIBRARY_BYTES
