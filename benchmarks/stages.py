"""Draw what each stage makes of one frame, to find where a flaw comes in."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.score import Clip
from mdcore.api import ArrayFootage
from mdcore.camera.tracking import find_features
from mdcore.camera.warp import resampled
from mdcore.compute.guide import Guide, unpack
from mdcore.compute.images import Field, upsampled
from mdcore.compute.tasks import running_tasks
from mdcore.frames.checks import CheckedFootage
from mdcore.geometry import whole_frame
from mdcore.rearrange.sources import Rearrangement
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.guided.pipeline import Pipeline
from mdcore.solvers.guided.solver import GuidedSolver
from mdcore.solvers.kernels import CPU
from mdcore.solvers.solve import make_plan
from mdcore.tools.pictures import Rgb
from mdcore.tools.report.colours import flow_colours, time_colours
from mdcore.trend.consensus import Consensus
from mdcore.trend.interpolate.spans import Span
from mdcore.trend.keyframe.build import KeyAnalysis
from mdcore.trend.patches import NODE_CELLS

Pictures = Iterator[tuple[str, Rgb]]
FULL_COLOUR = 8
"""The length of a flow or a displacement that is drawn in full colour."""


def _guide(guide: Guide) -> Rgb:
    return (unpack(guide) >> 2).astype(np.uint8)


def _grey(weight: np.ndarray) -> Rgb:
    return np.rint(255 * weight.clip(0, 1)).astype(np.uint8)


def _field(field: Field) -> Rgb:
    return flow_colours(field[..., 0], field[..., 1], FULL_COLOUR)


def _analysis(found: KeyAnalysis, step: int) -> Pictures:
    own = int(np.argmin(np.abs(found.aligned.steps - step)))
    yield "flow-to-frame", _field(found.aligned.fields[own])
    yield "inlier-weight", _grey(found.aligned.inlier_weights[own])
    for name, mask in found.masks._asdict().items():
        yield f"mask-{name}", _grey(mask)


def _span(span: Span) -> Pictures:
    yield "keyframe-before", span.first.low_res.colour[..., :3]
    yield "keyframe-after", span.last.low_res.colour[..., :3]
    yield "flow-between-keyframes", _field(span.ahead)


def _consensus(found: Consensus, shape: tuple[int, ...]) -> Rgb:
    """The distance in time of the frame with the most weight."""
    steps = np.subtract(found.sources, found.sources[0])[found.weights.argmax(0)]
    return time_colours(upsampled(steps.astype(np.float32), NODE_CELLS, shape), MAX_TIME_OFFSET)


def _rearrangement(found: Rearrangement) -> Pictures:
    yield "trend", _guide(found.trend)
    yield "effect", found.target.effect
    yield "displacement-space", _field(found.displacement.astype(np.float32))
    yield "displacement-time", time_colours(found.displacement[..., 2], MAX_TIME_OFFSET)


def stage_pictures(clip: Clip, settings: Settings, index: int) -> Pictures:
    """In the order of the stages."""
    footage = CheckedFootage(ArrayFootage(clip, settings), settings)
    settings = make_plan(footage, settings).completed(settings)
    solver = GuidedSolver(settings)
    measuring = solver.first_pass(footage.shape, None)
    path = solver.camera_path(dict(measuring.run(footage, list(measuring.parts([index])), Resources())), footage.shape)
    with running_tasks(None) as tasks:
        pipeline = Pipeline(footage, settings, path, whole_frame(footage.shape), tasks, CPU)
        trend = pipeline.trend
        key = trend.key_before(index)
        guide = footage.proxy(footage.read(index))
        yield "guide", _guide(guide)
        yield "tracked", find_features(guide).picture
        yield "registered", _guide(resampled(guide, path.correction(index)))
        if gain := pipeline.window.gains[index].result():
            yield "gain", _grey(gain.values.astype(np.float32) / 2)
        yield "corrected", _guide(pipeline.window.guides[index].result())
        yield "normalised", trend.low_res[index].result().normalised[..., :3]
        found = trend.start_analysis(key).result()
        yield from _analysis(found, index - key)
        yield from _span(trend.spans[key].result())
        yield "moving-weight", _grey(upsampled(trend.start(index).result().moving, NODE_CELLS, found.calm.shape))
        yield "consensus-time", _consensus(trend.consensus[index].result(), found.calm.shape)
        yield from _rearrangement(pipeline.start(index).result())


def run(clip: Clip, settings: Settings, index: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, picture) in enumerate(stage_pictures(clip, settings, index), 1):
        Image.fromarray(picture).save(folder / f"{number:02d}-{name}.png")
