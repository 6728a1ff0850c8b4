"""The best preset: belief propagation on the trend-guided energy, among the sources next to each pixel's cheapest."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.jit import bare_kernel, kernel
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.geometry import Box, Displacement, grown, slices_within, within
from mdcore.rearrange.blocks import BLOCK
from mdcore.rearrange.costs import colour_cost, stray_rate
from mdcore.rearrange.sources import Rearrangement
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.solvers.belief.edges import edge_weights
from mdcore.solvers.belief.energy import Problem, fixed_alpha
from mdcore.solvers.belief.labels import make_labels
from mdcore.solvers.guided.pipeline import Pipeline
from mdcore.solvers.kernels import Device
from mdcore.solvers.plan import Blocks
from mdcore.solvers.tiling import laid_out

ALPHA = 0.75
GAMMA = 0.5
BETA = 1 / 400
"""As the paper's, but on what is left once the trend is taken away, which is far smaller than a picture."""

ITERATIONS = 1
"""Each pixel starts from its cheapest source, and a second round changes no score."""


class Refined[Frame]:
    """Used like the `Pipeline` that it wraps. `tiles` lie within that one's `region`, with their sources."""

    def __init__(
        self, pipeline: Pipeline[Frame], blocks: Blocks, tiles: list[Box], region: Box, tasks: Tasks, device: Device
    ) -> None:
        self.window = pipeline.window
        self._blocks, self._tasks, self._device = blocks, tasks, device
        self._region, self._area = region, within(region, region)
        self._tiles = [within(tile, region) for tile in tiles]
        self._length = blocks.frames or self.window.count
        self._cheapest = FrameCache(pipeline.start)
        self._solved = FrameCache(self._start_block)

    def start(self, index: int) -> Future[Rearrangement]:
        first = self.window.shot_around(index, index % self._length, 0).start
        pieces, cheapest = self._solved[first], self._cheapest[index]
        self._solved.drop_before(first)
        self._cheapest.drop_before(index - self._blocks.overlap_frames)
        return self._tasks.run(partial(self._assemble, index - first), pieces, cheapest)

    def _assemble(self, place: int, pieces: list[Displacement], cheapest: Rearrangement) -> Rearrangement:
        laid = laid_out(self._area, zip(self._tiles, (piece[place] for piece in pieces), strict=True))
        return replace(cheapest, displacement=laid)

    def _start_block(self, first: int) -> list[Future[Displacement]]:
        extra, ahead = self._blocks.overlap_frames, self._length - first % self._length - 1
        frames = self.window.shot_around(first, extra, ahead + extra)
        near = self.window.shot_around(first, extra + MAX_TIME_OFFSET, ahead + extra + MAX_TIME_OFFSET)
        rearrangements = [self._cheapest[frame] for frame in frames]
        guides = [self._own(frame) if frame in frames else self.window.sources[frame] for frame in near]
        solve = partial(self._solve_tile, frames.start - near.start, first - frames.start)
        return [self._tasks.run(solve, tile, guides, rearrangements) for tile in self._tiles]

    def _own(self, index: int) -> Future[Guide]:
        return self._tasks.run(itemgetter(self._region.slices), self.window.own[index])

    def _solve_tile(
        self, start: int, kept: int, tile: Box, guides: list[Guide], rearrangements: list[Rearrangement]
    ) -> Displacement:
        solved = grown(tile, self._blocks.overlap, self._area)
        problem = guided_problem(guides, start, rearrangements, solved, self._area)
        refined = (
            self._device.propagate(problem, make_labels(1, 1), ITERATIONS) if problem.effect.any() else problem.centres
        )
        return refined[kept:, *slices_within(tile, solved)]


def guided_problem(
    guides: list[Guide], start: int, rearrangements: list[Rearrangement], box: Box, area: Box
) -> Problem:
    """For `box` of the frames from `guides[start]` on. Each frame covers `area`."""
    centres = np.array([found.displacement[box.slices] for found in rearrangements])
    target = np.array([found.target.picture[box.slices] for found in rearrangements])
    effect = np.array([found.target.effect[box.slices] for found in rearrangements])
    read = grown(box, int(np.abs(centres).max()) + 1, area)
    scene, first = np.zeros((*target.shape, 3, 3), np.int16), rearrangements[0].target
    corner = box.top, box.left
    for t, found in enumerate(rearrangements):
        points = found.target.scene_points, found.target.firmness
        _look_up_scene(points, found.target.slots(), centres[t], corner, scene[t])
        _pin_grain(guides[start + t][box.slices], target[t], found.target.leeway, centres[t], corner, effect[t])
    smoothness = edge_weights(target, GAMMA, BETA)
    smoothness[..., 2] = 0  # the right displacement follows the jitter, so it is not smooth in time
    sources, origin = np.array([guide[read.slices] for guide in guides]), (*within(box, read)[:2], start)
    reach, rate = max(int(np.abs(found.target.steps).max()) for found in rearrangements), stray_rate(first.cell)
    return Problem(
        sources, origin, target, target, centres, smoothness, effect, scene, rate, fixed_alpha(ALPHA), first.sway, reach
    )


@bare_kernel
def _look_up_scene(points: tuple, slots: NDArray, centres: Displacement, corner: tuple, out: NDArray) -> None:
    scene_points, firmness = points
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            row, column = (corner[0] + y) // BLOCK, (corner[1] + x) // BLOCK
            for place in range(3):
                slot, scene = slots[centres[y, x, 2] + place - 1], out[y, x, place]
                scene[0], scene[1] = scene_points[slot, 0, row, column], scene_points[slot, 1, row, column]
                scene[2] = firmness[row, column]


@kernel
def _pin_grain(
    own: Guide, target: Guide, leeway: NDArray, centres: Displacement, corner: tuple, effect: NDArray
) -> None:
    """A pixel that was left alone for its grain stays so."""
    for y in range(own.shape[0]):
        for x in range(own.shape[1]):
            moved = centres[y, x, 0] | centres[y, x, 1] | centres[y, x, 2]
            allowed = leeway[(corner[0] + y) // BLOCK, (corner[1] + x) // BLOCK]
            if not moved and colour_cost(own[y, x], target[y, x]) <= allowed:
                effect[y, x] = 0
