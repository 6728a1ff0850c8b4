"""The trend-guided method as a `Solver`: all of its work is in the stream."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.memory import LIBRARY_BYTES
from mdcore.compute.tasks import Tasks
from mdcore.compute.tone import Encoding, Tone, measure_tone
from mdcore.frames.cuts import WITNESSES
from mdcore.frames.footage import Footage
from mdcore.geometry import Box, Shape, moved_into, overlap
from mdcore.rearrange.sources import Rearrangement
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.devices import choose_device
from mdcore.solvers.guided.pipeline import Pipeline
from mdcore.solvers.guided.presets import (
    block_reach,
    cell_size,
    context_frames,
    effort,
    key_reach,
    key_spacing,
    with_context,
)
from mdcore.solvers.guided.refine import Refined
from mdcore.solvers.plan import Plan
from mdcore.solvers.protocol import Solved, SolvedTiles, Sources, Stream


@dataclass
class GuidedSolver:
    settings: Settings
    makes_trend = True

    def tone(self, samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None) -> Tone:
        return measure_tone(samples, encoding, curve)

    def plan(self, footage: Footage, active: Box | None, resources: Resources) -> Plan:
        return Plan(active=active)

    def context_frames(self) -> int:
        return context_frames(self.settings)

    def split_units(self, plan: Plan) -> list[int]:
        spacing = key_spacing(self.settings)
        return [math.lcm(spacing, plan.blocks.frames or 1)] * effort(self.settings).propagates + [spacing, 1]

    def tiles(self, shape: Shape, plan: Plan, box: Box | None) -> dict[int, Box]:
        return {}

    def tile_memory(self, shape: Shape, resources: Resources) -> int:
        return 0

    def _frames_under_way(self, threads: int) -> int:
        """Enough that the next keyframe is being made while the frames before it are finished."""
        return key_spacing(self.settings) + min(2 * (threads - 1), 44)

    def stream_memory(self, shape: Shape, threads: int, frame_bytes: int) -> int:
        settings, count, pixels = self.settings, shape[0], shape[1] * shape[2]
        cells, reach = pixels // cell_size(shape, settings) ** 2, key_reach(settings)
        ahead = self._frames_under_way(threads) + block_reach(settings) + key_spacing(settings) + reach
        held = min(count, ahead + MAX_TIME_OFFSET + WITNESSES)
        behind = min(count - held, max(0, reach - 2 * MAX_TIME_OFFSET))
        frames = held * frame_bytes + (held + behind) * (4 * pixels + 25 * cells)
        blocks = min(count, 2 * block_reach(settings)) * (20 * pixels + 70 * cells)
        analyses = min(count, 2 * reach + 1) * 45 * cells
        working = min(threads, held) * (40 * pixels + frame_bytes) + 50 * pixels
        return frames + blocks + analyses + working + LIBRARY_BYTES

    def stream(
        self, footage: Footage, plan: Plan, box: Box, tiles: SolvedTiles | None, tasks: Tasks, resources: Resources
    ) -> Stream:
        region = with_context(overlap(box, plan.active or box), footage.shape, self.settings)
        device = choose_device(resources.device)
        pipeline = Pipeline(footage, self.settings, region, tasks, device)
        last = Refined(pipeline, plan.blocks, region, tasks, device) if effort(self.settings).propagates else pipeline

        def solved(index: int, found: Rearrangement, sources: Sources) -> Solved:
            displacement = moved_into(
                box, region, found.displacement, lambda: np.zeros((box.height, box.width, 3), "i2")
            )
            trend = moved_into(box, region, found.trend, lambda: footage.proxy(sources[index])[box.slices])
            return Solved(index, box, displacement, trend, sources)

        return Stream(
            pipeline.window.originals,
            lambda index: tasks.run(partial, solved, index, last.start(index)),
            self._frames_under_way(tasks.threads),
        )
