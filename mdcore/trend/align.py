"""Line up the frames around a key frame, decide how far to trust each, and find where things rest on average."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.trend.carry import carried, composed
from mdcore.trend.lines import LONG_BANDS, line_shares, straight_paths
from mdcore.trend.planes import Field, Picture, Plane, box, median, mismatch, soft, standing_out, warp
from mdcore.trend.small import Small

F = np.float32

FOUND, FOUND_AFAR = 0.15, 0.015
"""A frame trusted this much counts fully towards a path, and towards best's longer one. Any finer weighting would
favour the frames that sway least from the reference, and so pull the resting place towards it."""

NEARNESS = 0.8
"""The deviation of the weights over time, as a share of the time scale."""

BEND, BEND_AREA = 1.2, 14
"""A path bends if it departs from a longer one by this many times its own variance, over this many cells."""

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


def align(
    smalls: list[Small], fields: list[Field], steps: list[int], merged: slice, time_scale: int, still: Plane
) -> Alignment:
    """For the frames `merged`; any others help to find where things rest.

    `fields` lead from any one picture of the scene to each frame, and `steps` ascend.
    """
    times, stack = np.array(steps, F), np.array(fields)
    pictures = np.array([warp(small.colour, field) for small, field in zip(smalls, fields, strict=True)])
    centre = median(pictures[centred(times, time_scale)])
    trust, usual = _trust(pictures, centre, stack, times, time_scale, still)
    del pictures
    found = np.array([np.minimum(box(plane, 5), F(FOUND)) for plane in trust])
    nearness = np.exp(F(-0.5) * (times[merged] / F(NEARNESS * time_scale)) ** 2)
    path = straight_paths(stack[merged], found[merged], times[merged], nearness)
    rest = path.rest
    if len(nearness) < len(times):
        # A longer path is surer, and right too unless the motion bends by more than sway can account for.
        surer = straight_paths(stack, np.minimum(found, F(FOUND_AFAR)), times, np.ones_like(times), LONG_BANDS).rest
        bent = standing_out(soft((rest - surer) ** 2, BEND_AREA), soft(path.doubt, BEND_AREA) * F(BEND))
        rest = surer + (rest - surer) * bent
        times, trust = times[merged], trust[merged].copy()
    del stack, found
    back = -carried(rest, mismatch(centre, soft(centre, 2), 3), 1)
    for plane in trust:
        plane[:] = warp(plane, back)
    shares = line_shares(trust, times, nearness, 1 + soft(usual, 4) * F(RIDGE))
    return Alignment(times, composed(back, fields[merged]), trust, shares, warp(path.velocity, back))


def centre_reach(time_scale: int) -> int:
    """No frame that `centred` picks is further away than this."""
    return max(int(time_scale * CENTRE_REACH), min(FEWEST_IN_CENTRE - 1, time_scale))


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
