"""The trend-guided method as a `Solver`: all of its work is in the stream."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from mdcore.camera.path import CameraPath
from mdcore.compute.memory import LIBRARY_BYTES
from mdcore.compute.tasks import Tasks, in_order
from mdcore.compute.tone import Encoding, Tone, measure_tone
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.cuts import WITNESSES
from mdcore.frames.footage import Footage
from mdcore.geometry import Box, Shape, grown, overlap, whole_frame
from mdcore.rearrange.confidence import CONTEXT_CELLS
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.devices import choose_device
from mdcore.solvers.guided.delivery import Delivery
from mdcore.solvers.guided.keeping import analysis_store, footage_store
from mdcore.solvers.guided.measuring import Measuring
from mdcore.solvers.guided.pipeline import Pipeline
from mdcore.solvers.guided.presets import (
    cell_size,
    context_frames,
    key_reach,
    key_spacing,
    light_reach,
    matte_reach,
    with_sources,
)
from mdcore.solvers.plan import Plan
from mdcore.solvers.protocol import Parts, Request, Stream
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

    def measure(self, footage: Footage, resources: Resources) -> dict[str, Any]:
        if self.settings.time_scale:
            return {}
        samples = sample_frames(footage.shape[0])

        def chosen() -> int:
            distinct = sorted(set(samples))
            read = in_order(lambda it: thumbnail_of(footage.proxy(footage.read(it))), distinct, resources.threads)
            thumbnails = dict(zip(distinct, read, strict=True))
            return time_scale_for(footage.shape[0], [thumbnails[it] for it in samples])

        return {"time_scale": footage_store(footage, resources).value("time scale", chosen)}

    def reach_of_marks(self, count: int) -> tuple[int, int]:
        return MAX_TIME_OFFSET, matte_reach(self.settings)

    def context_frames(self) -> int:
        return context_frames(self.settings)

    def split_units(self) -> list[int]:
        return [key_spacing(self.settings), 1]

    def first_pass(self, shape: Shape, plan: Plan | None, box: Box | None = None) -> Measuring:
        return Measuring(shape, self.settings)

    def camera_path(self, parts: Parts, shape: Shape) -> CameraPath:
        return CameraPath(parts, shape, self.settings.cuts, self.settings.camera == "lock")

    def _frames_under_way(self, threads: int) -> int:
        """Enough that the next keyframe is being made while the frames before it are finished."""
        return key_spacing(self.settings) // 2 + min(2 * (threads - 1), 44)

    def stream_memory(self, shape: Shape, threads: int, frame_bytes: int) -> int:
        settings, count, pixels = self.settings, shape[0], shape[1] * shape[2]
        cells, reach = pixels // cell_size(shape, settings) ** 2, key_reach(settings)
        ahead = self._frames_under_way(threads) + key_spacing(settings) + reach
        held = min(count, ahead + MAX_TIME_OFFSET + WITNESSES)
        behind = min(count - held, max(0, reach - 2 * MAX_TIME_OFFSET))
        unlit = min(count - held, light_reach(settings)) * self.relights
        searched = min(count, self._frames_under_way(threads) + 2 * MAX_TIME_OFFSET + 1)
        frames = (held + unlit) * frame_bytes + (held + behind) * (4 * pixels + 30 * cells) + searched * 4 * pixels
        analyses = min(count, 2 * reach + 1) * 45 * cells
        working = min(threads, held) * (40 * pixels + frame_bytes) + 50 * pixels
        return frames + analyses + working + LIBRARY_BYTES

    def _searched(self, shape: Shape, plan: Plan, request: Request) -> Box:
        """The region of the steady view that the search covers."""
        frame, box = whole_frame(shape), request.box
        # With the camera kept, a pixel's answer is found elsewhere in the steady view.
        wanted = frame if self.settings.camera == "keep" else overlap(box, plan.active or box)
        wanted = wanted if min(wanted[2:]) else box._replace(width=1, height=1)
        wanted = grown(wanted, request.confidence * CONTEXT_CELLS * cell_size(shape, self.settings), frame)
        return with_sources(wanted, shape, self.settings)

    def stream(
        self, footage: CheckedFootage, plan: Plan, request: Request, parts: Parts, tasks: Tasks, resources: Resources
    ) -> Stream:
        region, device = self._searched(footage.shape, plan, request), choose_device(resources.device)
        path, store = self.camera_path(parts, footage.shape), analysis_store(footage, self.settings, resources)
        pipeline = Pipeline(footage, self.settings, path, region, tasks, device, request, store)
        delivery = Delivery(footage, pipeline.window, request.box, region, self.settings.camera == "keep", tasks)
        ahead = self._frames_under_way(tasks.threads)
        return Stream(pipeline.window.originals, lambda index: delivery.start(index, pipeline.start(index)), ahead)
