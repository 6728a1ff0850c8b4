"""Line up the frames around a key frame, decide how far to trust each, and find where things rest on average."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.compute.lanes import byte
from mdcore.trend.carry import carried
from mdcore.trend.lines import line_shares, straight_paths
from mdcore.trend.planes import Field, Picture, Plane, box, median, mismatch, soft, warp, words
from mdcore.trend.small import Small, describe

F = np.float32

FOUND = 0.15
"""A frame trusted this much counts fully towards a path. Any finer weighting would favour the frames that sway least
from the reference, and so pull the resting place towards it."""

NEARNESS = 0.8
"""The deviation of the weights over time, as a share of the reach."""

CENTRE_REACH = 0.6
FEWEST_IN_CENTRE = 11
"""Frames are judged by a median of this share of the time scale each way, and of enough to outvote a crowd."""

RIDGE = 1.0
"""Flicker tilts a line by chance, so its slope is held back by this much for each squared level of usual error."""

SPREAD_TOLERANCE = 4
GRAIN_TOLERANCE = 40
"""A frame's trust falls to an eighth when its squared error is this many times the usual one, plus this much."""


@dataclass(frozen=True)
class Alignment:
    """A window of frames as seen from the steady picture at its key frame. Stacks have one entry per frame."""

    steps: NDArray[np.float32]
    """Each frame's distance in time from the key frame."""
    fields: NDArray[np.float32]
    """Where each cell of the steady picture is in each frame."""
    trust: NDArray[np.float32]
    """1 where a frame agrees with most others, falling to 0 for a passer-by or a failed flow."""
    shares: NDArray[np.float32]
    """Weights that sum to 1 and give the steady picture."""
    velocity: Field
    """The slow motion, in cells per frame."""


def most_typical(smalls: list[Small]) -> Small:
    """The one nearest to all the others, so that a dark or blocked frame is never what the rest are aligned to."""
    gaps = [sum(cv2.norm(one.colour, other.colour, cv2.NORM_L1) for other in smalls) for one in smalls]
    return smalls[int(np.argmin(gaps))]


def steady_picture(smalls: list[Small], fields: list[Field], steps: list[int], scales: tuple[int, int]) -> Small:
    """A first steady picture: free of passers-by and near its resting place, so a better thing to align to."""
    aligned = align(smalls, fields, steps, scales, np.zeros(fields[0].shape[:2], F))
    pictures = [warp(s.colour, field, cv2.INTER_CUBIC) for s, field in zip(smalls, aligned.fields, strict=True)]
    out = np.empty_like(pictures[0])
    _blend(words(np.array(pictures)), aligned.shares, out)
    return describe(out)


def align(
    smalls: list[Small], fields: list[Field], steps: list[int], scales: tuple[int, int], still: Plane
) -> Alignment:
    """`fields` lead from any one picture of the scene to each frame; `steps` ascend.

    `scales` are the time scale, and the reach of the window.
    """
    times, stack, (time_scale, reach) = np.array(steps, F), np.array(fields), scales
    nearness = np.exp(F(-0.5) * (times / F(NEARNESS * reach)) ** 2)
    pictures = np.array([warp(small.colour, field) for small, field in zip(smalls, fields, strict=True)])
    centre = median(pictures[centred(times, time_scale)])
    trust, usual = _trust(pictures, centre, stack, times, time_scale, still)
    rest, velocity = straight_paths(
        stack, np.array([np.minimum(box(plane, 5), F(FOUND)) for plane in trust]), times, nearness
    )
    back = -carried(rest, mismatch(centre, soft(centre, 2), 3), 1)
    for i in range(len(smalls)):
        stack[i], trust[i] = warp(stack[i], back) + back, warp(trust[i], back)
    return Alignment(
        times, stack, trust, line_shares(trust, times, nearness, 1 + soft(usual, 4) * F(RIDGE)), warp(velocity, back)
    )


def centred(steps: NDArray, time_scale: int) -> NDArray[np.bool_]:
    """Which frames to take a median of. It keeps a lasting change sharp in time if it sees as many on either side."""
    balanced = min(-steps[0], steps[-1], time_scale * CENTRE_REACH)
    fewest = min(len(steps), FEWEST_IN_CENTRE, time_scale + 1)
    return np.abs(steps) <= max(balanced, np.sort(np.abs(steps))[fewest - 1])


def _trust(
    pictures: NDArray, centre: Picture, fields: NDArray, times: NDArray, time_scale: int, still: Plane
) -> tuple[NDArray, Plane]:
    errors = np.array([mismatch(picture, centre, 3) for picture in pictures])
    usual = median(errors[centred(times, time_scale) | (np.abs(times) <= time_scale * CENTRE_REACH)])
    # In a still place, a large usual error means a lasting change nearby, and its two sides must not be mixed.
    _weigh(errors, usual * F(SPREAD_TOLERANCE) * (1 - still) + F(GRAIN_TOLERANCE), fields)
    return errors, usual


@kernel
def _weigh(errors: NDArray, tolerance: Plane, fields: NDArray) -> None:
    """Turn errors into trust, in place. A cell that is outside a frame gets next to none there."""
    count, rows, columns = errors.shape
    for i in range(count):
        for y in range(rows):
            for x in range(columns):
                across, down = F(x) + fields[i, y, x, 0], F(y) + fields[i, y, x, 1]
                inside = (across > F(-0.5)) & (across < F(columns - 0.5)) & (down > F(-0.5)) & (down < F(rows - 0.5))
                fit = F(1) / (F(1) + errors[i, y, x] / tolerance[y, x])
                errors[i, y, x] = fit * fit * fit * F(inside) + F(1e-5)


@kernel
def _blend(pictures: NDArray, shares: NDArray, out: Picture) -> None:
    total = np.empty(out.shape[1], np.float32)
    for y in range(out.shape[0]):
        for channel in range(4):
            total[:] = 0.5
            for i in range(len(pictures)):
                for x in range(total.size):
                    total[x] += shares[i, y, x] * F(byte(pictures[i, y, x], channel))
            for x in range(total.size):
                out[y, x, channel] = min(max(total[x], F(0)), F(255))
