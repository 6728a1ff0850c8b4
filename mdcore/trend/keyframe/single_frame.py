"""Where the merged picture looks like no real frame, a keyframe shows one real frame's content, whole and unbent."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Plane, Rgba, blur, linstep, local_mse, median, upsampled, warp
from mdcore.frames.low_res import LowResFrame
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.trend.keyframe.align import Alignment
from mdcore.trend.labelling import LABEL_NODES, choose_pictures
from mdcore.trend.patches import NODE_CELLS, TOLERANCE, Patches, patch_error, patches_of, unreality

F = np.float32

FRAME_COST = 0.22
"""Against unreality from 0 to 1: what a single frame costs for the jitter that it brings."""

LATENESS_COST, UNTYPICAL_COST = 0.02, 0.3
"""In the same unit: for each frame from the keyframe, and each logarithm by which its contrast or its tint is off."""

PASSER_BY = (3, 8)
"""In usual errors: a frame that is this far from the merged picture shows a passer-by there."""

SEAM_COST = 4.5
"""In unreality times the side of a label: of a seam between pictures that disagree."""


@dataclass(frozen=True)
class SingleFrames:
    places: NDArray[np.intp]
    """Of the frames that are shown anywhere, in the alignment's stacks."""
    weights: NDArray[np.float32]
    """Those frames x cells. What they leave of 1 stays with the merged picture."""


def overall_velocity(aligned: Alignment) -> NDArray[np.float32]:
    return np.median(aligned.velocity[::4, ::4], axis=(0, 1))


def rigid_fields(aligned: Alignment, cell: int) -> NDArray[np.float32]:
    """For each frame, the picture's overall slow motion in whole pixels: one (dx, dy), in cells."""
    return (np.rint(aligned.steps[:, None] * overall_velocity(aligned) * cell) / cell).astype(F)


def _seen(frame: LowResFrame, field: Field) -> Patches:
    return patches_of(warp(frame.colour, field, cv2.INTER_CUBIC))


def _unreality(merged: Patches, frames: list[LowResFrame], aligned: Alignment, noise: float) -> Plane:
    """After a warp that is too smooth to bend an edge."""
    near = np.flatnonzero(np.abs(aligned.steps) <= MAX_TIME_OFFSET)
    return unreality(merged, [_seen(frames[i], blur(aligned.fields[i], 3)).detail for i in near], noise)


def _frame_costs(merged: Patches, frames: list[Patches], steps: NDArray, noise: float) -> NDArray[np.float32]:
    errors = np.array([patch_error(frame.colour, merged.colour) for frame in frames])
    errors /= blur(median(errors), 2) + F(TOLERANCE / 3 * noise**2)
    # A frame in harder light is further off everywhere, and is no passer-by for that.
    passer_by = linstep(
        np.array([it / np.maximum(blur(np.minimum(it, PASSER_BY[0]), 10), 1) for it in errors]), *PASSER_BY
    )
    # The dullest frame is the nearest to all the others, so frames are judged by their contrast and broad tint instead.
    powers = np.array([blur(frame.contrast**2, 20) for frame in frames]) + noise**2
    tints = np.array([blur(local_mse(blur(it.colour, 4), blur(merged.colour, 4), 1), 10) for it in frames])
    untypical = np.abs(np.log(powers / powers.mean(0), dtype=float)) + 2 * np.log(
        tints + TOLERANCE * noise**2, dtype=float
    )
    costs = (UNTYPICAL_COST * (untypical - untypical.min(0)) + LATENESS_COST * np.abs(steps)[:, None, None]).astype(F)
    return F(FRAME_COST) + costs + 2 * passer_by


def choose_single_frames(
    picture: Rgba, frames: list[LowResFrame], aligned: Alignment, rigid: NDArray, noise: float
) -> SingleFrames:
    """`picture` is the merge of `frames`, on cells. Seams run where the pictures on their two sides agree."""
    # A frame is shown for half a span each way, and must stay within the reach of the pass.
    merged, near = patches_of(picture), np.flatnonzero(np.abs(aligned.steps) < MAX_TIME_OFFSET // 2)
    single = [_seen(frames[i], np.zeros_like(aligned.velocity) + rigid[i]) for i in near]
    costs = [_unreality(merged, frames, aligned, noise), *_frame_costs(merged, single, aligned.steps[near], noise)]
    labels = choose_pictures([it.colour for it in (merged, *single)], costs, SEAM_COST, 3 * TOLERANCE * noise**2)
    shown = np.unique(labels[labels > 0])
    weights = [blur(upsampled((labels == it).astype(F), LABEL_NODES * NODE_CELLS, picture.shape), 1) for it in shown]
    return SingleFrames(near[shown - 1], np.array(weights, F).reshape(-1, *picture.shape[:2]))
