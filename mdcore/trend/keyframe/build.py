"""The trend at a key frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cubic import spaced_out
from mdcore.compute.guide import Guide
from mdcore.compute.images import Field, Plane, blur, downsampled, median, scaled, warp
from mdcore.frames.low_res import LowResFrame, low_res_frame, to_cells
from mdcore.trend.blend import towards, weighted_mean
from mdcore.trend.keyframe.align import Alignment, align, nearest_frames
from mdcore.trend.keyframe.calm import calmness
from mdcore.trend.keyframe.flow_confidence import MotionMasks, pin_static, regularise
from mdcore.trend.keyframe.reference import Reference
from mdcore.trend.keyframe.single_frame import choose_single_frames, overall_velocity, rigid_fields
from mdcore.trend.merge import Merge, merged
from mdcore.trend.patches import NODE_CELLS, on_nodes

BROAD_LIGHT = 3.3
"""In nodes: what is coarser than this is light, and what is finer is detail."""


@dataclass(frozen=True)
class KeyAnalysis:
    """All that is found on cells about the frames around a keyframe."""

    aligned: Alignment
    masks: MotionMasks
    noise: float
    calm: Plane


@dataclass(frozen=True)
class Keyframe:
    index: int
    picture: NDArray[np.int64]
    """As `spaced_out` gives it."""
    low_res: LowResFrame
    fields: dict[int, Field]
    """For each frame that was merged: where each node of the picture is found there, in nodes."""
    velocity: Field
    static: Plane
    single: Plane
    """1 where it shows a single frame."""
    noise: float
    calm: Plane


def analyse_window(
    reference: Reference,
    frames: list[LowResFrame],
    fields: list[Field],
    steps: list[int],
    merged: slice,
    time_scale: int,
) -> KeyAnalysis:
    """The fields lead from `reference` to each frame. The rest is as for `align`."""
    noise = reference.noise
    masks = pin_static(reference.low_res, frames, fields, nearest_frames(steps, time_scale), noise)
    regularise(fields, masks.unmatched)
    aligned = align(frames, fields, steps, merged, time_scale, noise)
    return KeyAnalysis(aligned, masks, noise, calmness(frames[merged], steps[merged], aligned.velocity, noise))


def make_keyframe(
    index: int, found: KeyAnalysis, guides: list[Guide], frames: list[LowResFrame], cell: int, merge: Merge
) -> Keyframe:
    """`guides` and `frames` are those that are merged."""
    aligned = found.aligned
    guide = merged(guides, aligned.fields, aligned.weights, cell, merge)
    rigid = rigid_fields(aligned, cell)
    single = choose_single_frames(to_cells(guide, cell), frames, aligned, rigid, found.noise)
    share, velocity, fields = single.weights.sum(0), aligned.velocity, [on_nodes(it) for it in aligned.fields]
    coarse_share = downsampled(share, NODE_CELLS)
    if len(single.places):
        velocity = velocity + scaled(overall_velocity(aligned) - velocity, share)
        shown = [_shifted(guides[i], *np.rint(rigid[i] * cell).astype(int)) for i in single.places]
        guide = weighted_mean([guide, *shown], np.array([1 - share, *single.weights]), cell)
        for field, shift in zip(fields, rigid / NODE_CELLS, strict=True):
            field += scaled(cv2.subtract(tuple(shift.tolist()), field), coarse_share)
    guide = _in_present_light(guide, frames, fields, aligned.steps, coarse_share, NODE_CELLS * cell)
    by_frame = {index + int(step): field for step, field in zip(aligned.steps, fields, strict=True)}
    low_res = low_res_frame(to_cells(guide, cell))
    return Keyframe(
        index, spaced_out(guide), low_res, by_frame, velocity, found.masks.static, share, found.noise, found.calm
    )


def _in_present_light(
    guide: Guide, frames: list[LowResFrame], fields: list[Field], steps: NDArray, single: Plane, node: int
) -> Guide:
    """Detail needs the whole window, but the broad light is sure from the nearest quarter of it, and lags less so."""
    near = np.flatnonzero(np.abs(steps) <= max(2, np.abs(steps).max() / 4))
    present = median(np.array([warp(downsampled(frames[i].colour, NODE_CELLS), fields[i]) for i in near]))
    offset = blur(cv2.subtract(present, to_cells(guide, node), dtype=cv2.CV_32F), BROAD_LIGHT)
    # A single frame's things stand elsewhere than in the others, and would get halos.
    offset += scaled(blur(offset, 1.5 * BROAD_LIGHT) - offset, blur(single, BROAD_LIGHT))
    return towards(guide, guide, offset, np.ones_like(single), node)


def _shifted(guide: Guide, dx: int, dy: int) -> Guide:
    """out(p) = guide(p + (dx, dy))."""
    rows, columns = (np.clip(np.arange(size) + by, 0, size - 1) for size, by in zip(guide.shape, (dy, dx), strict=True))
    return np.ascontiguousarray(guide[rows][:, columns]) if dx or dy else guide
