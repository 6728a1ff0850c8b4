"""The trend at a key frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cubic import spaced_out
from mdcore.compute.guide import Guide
from mdcore.compute.images import Field, Plane, blur
from mdcore.compute.int32 import narrow, to_word
from mdcore.compute.jit import kernel
from mdcore.frames.low_res import LowResFrame, low_res_frame, to_cells
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.trend.fallback.change_detection import lasting_places, mangled_places
from mdcore.trend.fallback.running_median import RunningMedian, centred
from mdcore.trend.keyframe.align import Alignment, align
from mdcore.trend.keyframe.flow_confidence import MotionMasks, pin_static, regularise
from mdcore.trend.keyframe.reference import Reference
from mdcore.trend.keyframe.stillness import calmness, jerks, stillness
from mdcore.trend.keyframe.texture import restore_edges, restore_texture
from mdcore.trend.merge import Levels, Merge, merge_warps, unblurred


@dataclass(frozen=True)
class KeyAnalysis:
    """All that is found on cells about the frames around a key."""

    aligned: Alignment
    masks: MotionMasks
    calm: Plane


@dataclass(frozen=True)
class Keyframe:
    index: int
    picture: NDArray[np.int64]
    """Three levels to a word, LANE_BITS apart: room to weigh all three with one multiplication."""
    low_res: LowResFrame
    fields: dict[int, Field]
    """For each frame that pixels may come from: where each cell of the picture is found there."""
    velocity: Field
    masks: MotionMasks
    calm: Plane
    lasting: Plane
    """1 where the running median does better."""


def analyse_window(
    reference: Reference,
    low_res_frames: list[LowResFrame],
    fields: list[Field],
    steps: list[int],
    merged: slice,
    time_scale: int,
) -> KeyAnalysis:
    """The fields lead from `reference` to each frame. The rest is as for `align`."""
    jerks_at_rest, near = (
        jerks([low_res.smooth for low_res in low_res_frames[merged]]),
        centred(np.array(steps), time_scale),
    )
    masks = pin_static(reference.low_res, low_res_frames, fields, merged, near, stillness(jerks_at_rest))
    regularise(fields, masks.unmatched)
    aligned = align(low_res_frames, fields, steps, merged, time_scale, masks.still)
    return KeyAnalysis(aligned, masks, calmness(jerks_at_rest, low_res_frames[merged], steps[merged], aligned.velocity))


def make_keyframe(
    index: int,
    found: KeyAnalysis,
    guides: list[Guide],
    low_res_frames: list[LowResFrame],
    around: range,
    medians: list[RunningMedian],
    edge_frames: int,
    cell: int,
    merge: Merge,
) -> Keyframe:
    """`guides` and `low_res_frames` are of the frames that are merged, and `medians` of those `around` the key."""
    aligned, masks = found.aligned, found.masks
    window = [index + int(step) for step in aligned.steps]
    levels = unblurred(merge(guides, merge_warps(aligned.fields, aligned.weights, cell), cell))
    restore_edges(levels, guides, aligned, edge_frames, cell)
    steady, near = blur(to_cells(_rounded(levels), cell), 1), [window.index(frame) for frame in around]
    frames = [low_res_frames[i] for i in near], [aligned.fields[i] for i in near], medians
    lasting = lasting_places(steady, masks.moving, *frames, [frame - index for frame in around])
    lasting = np.maximum(lasting, mangled_places(steady, *frames))
    restore_texture(levels, guides, low_res_frames, aligned, masks, cell, merge)
    guide, reach = _rounded(levels), max(MAX_TIME_OFFSET, len(around) // 2)
    fields = {frame: aligned.fields[i].copy() for i, frame in enumerate(window) if abs(frame - index) <= reach}
    low_res = low_res_frame(to_cells(guide, cell))
    return Keyframe(index, spaced_out(guide), low_res, fields, aligned.velocity, masks, found.calm, lasting)


@kernel
def _rounded(levels: Levels) -> Guide:
    half, (_, rows, columns) = np.float32(0.5), levels.shape
    out = np.empty((rows, columns), np.uint32)
    for y in range(rows):
        red, green, blue = levels[0, y], levels[1, y], levels[2, y]
        for x in range(columns):
            out[y, x] = to_word(narrow(red[x] + half), narrow(green[x] + half), narrow(blue[x] + half))
    return out
