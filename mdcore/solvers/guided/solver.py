"""The trend-guided method as a `Solver`: all of its work is in the stream."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mdcore.camera.path import CameraPath
from mdcore.camera.warp import Corrections, in_own_view, to_input
from mdcore.compute.memory import LIBRARY_BYTES
from mdcore.compute.tasks import Tasks, in_order
from mdcore.compute.tone import Encoding, Tone, measure_tone
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.cuts import WITNESSES
from mdcore.frames.footage import Footage
from mdcore.geometry import Box, Shape, moved_into, overlap
from mdcore.rearrange.sources import Rearrangement
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.devices import choose_device
from mdcore.solvers.guided.measuring import Measuring
from mdcore.solvers.guided.pipeline import Pipeline
from mdcore.solvers.guided.presets import (
    block_reach,
    cell_size,
    context_frames,
    effort,
    key_reach,
    key_spacing,
    light_reach,
    with_context,
)
from mdcore.solvers.guided.refine import Refined
from mdcore.solvers.plan import Plan
from mdcore.solvers.protocol import Parts, Solved, Sources, Stream
from mdcore.trend.time_scale import sample_frames, thumbnail_of, time_scale_for


@dataclass
class GuidedSolver:
    settings: Settings
    makes_trend = True

    @property
    def relights(self) -> bool:
        return self.settings.deflicker != "off"

    def tone(self, samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None) -> Tone:
        return measure_tone(samples, encoding, curve)

    def plan(self, footage: Footage, active: Box | None, resources: Resources) -> Plan:
        if self.settings.time_scale:
            return Plan(active=active)
        samples = sample_frames(footage.shape[0])
        distinct = sorted(set(samples))
        read = in_order(lambda index: thumbnail_of(footage.proxy(footage.read(index))), distinct, resources.threads)
        thumbnails = dict(zip(distinct, read, strict=True))
        return Plan(active=active, time_scale=time_scale_for(footage.shape[0], [thumbnails[it] for it in samples]))

    def context_frames(self) -> int:
        return context_frames(self.settings)

    def split_units(self, plan: Plan) -> list[int]:
        spacing = key_spacing(self.settings)
        return [math.lcm(spacing, plan.blocks.frames or 1)] * effort(self.settings).propagates + [spacing, 1]

    def first_pass(self, shape: Shape, plan: Plan | None, box: Box | None = None) -> Measuring:
        return Measuring(shape, self.settings)

    def camera_path(self, parts: Parts, shape: Shape) -> CameraPath:
        return CameraPath(parts, shape, self.settings.cuts, self.settings.camera == "lock")

    def _frames_under_way(self, threads: int) -> int:
        """Enough that the next keyframe is being made while the frames before it are finished."""
        return key_spacing(self.settings) + min(2 * (threads - 1), 44)

    def stream_memory(self, shape: Shape, threads: int, frame_bytes: int) -> int:
        settings, count, pixels = self.settings, shape[0], shape[1] * shape[2]
        cells, reach = pixels // cell_size(shape, settings) ** 2, key_reach(settings)
        ahead = self._frames_under_way(threads) + block_reach(settings) + key_spacing(settings) + reach
        held = min(count, ahead + MAX_TIME_OFFSET + WITNESSES)
        behind = min(count - held, max(0, reach - 2 * MAX_TIME_OFFSET))
        unlit = min(count - held, light_reach(settings)) * self.relights
        frames = (held + unlit) * frame_bytes + (held + behind) * (8 * pixels + 30 * cells) + unlit * 4 * pixels
        blocks = min(count, 2 * block_reach(settings)) * (20 * pixels + 70 * cells)
        analyses = min(count, 2 * reach + 1) * 45 * cells
        working = min(threads, held) * (40 * pixels + frame_bytes) + 50 * pixels
        return frames + blocks + analyses + working + LIBRARY_BYTES

    def stream(
        self, footage: CheckedFootage, plan: Plan, box: Box, parts: Parts, tasks: Tasks, resources: Resources
    ) -> Stream:
        region = with_context(overlap(box, plan.active or box), footage.shape, self.settings)
        device, keeps_camera = choose_device(resources.device), self.settings.camera == "keep"
        pipeline = Pipeline(footage, self.settings, self.camera_path(parts, footage.shape), region, tasks, device)
        last = Refined(pipeline, plan.blocks, region, tasks, device) if effort(self.settings).propagates else pipeline
        window = pipeline.window

        def solved(index: int, found: Rearrangement, corrections: Corrections, gains: list, sources: Sources) -> Solved:
            moves = to_input(
                found.displacement, region, corrections, footage.shape[1:], pipeline.mask(index), keeps_camera
            )
            trend = in_own_view(found.trend, corrections[0], region) if keeps_camera else found.trend
            return Solved(
                index,
                box,
                moved_into(box, region, moves, lambda: np.zeros((box.height, box.width, 3), np.int16)),
                moved_into(box, region, trend, lambda: footage.proxy(sources[index])[box.slices]),
                sources,
                {frame: gain for frame, gain in zip(sources, gains, strict=True) if gain},
            )

        def start(index: int) -> Future[Callable[[Sources], Solved]]:
            near = range(max(0, index - MAX_TIME_OFFSET), min(window.count, index + MAX_TIME_OFFSET + 1))
            found, corrections = last.start(index), {frame - index: window.corrections[frame] for frame in near}
            return tasks.run(partial, solved, index, found, corrections, [window.gains[frame] for frame in near])

        return Stream(window.originals, start, self._frames_under_way(tasks.threads))
