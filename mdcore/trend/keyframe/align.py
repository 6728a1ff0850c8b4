"""Line up the frames around a key frame, weigh each as an inlier, and find where things rest on average."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Plane, blur, box_blur, length, local_mse, median, scaled, warp, wiener_gain
from mdcore.compute.jit import kernel
from mdcore.flow.fields import composed, forward_splat
from mdcore.frames.low_res import LowResFrame
from mdcore.trend.regression import LONG_BANDS, line_weights, linear_paths

F = np.float32

FOUND, FOUND_AFAR = 0.15, 0.015
"""A frame with this inlier weight counts fully towards a path, and towards best's longer one. Any finer weighting would
favour the frames that sway least from the reference, and so pull the resting place towards it."""

TIME_SIGMA = 0.8
"""The deviation of the weights over time, as a share of the time scale."""

BEND, BEND_AREA = 1.2, 14
"""A path bends if it departs from a longer one by this many times its own variance, over this many cells."""

STANDING, STANDING_AREA = 4, 3
"""A thing stands elsewhere if it is this many times its squared scatter from the path, over this many cells."""

SPREAD_TOLERANCE, NOISE_TOLERANCE = 4, 18
"""In usual squared errors, and variances of the noise: at their sum, an inlier weight has fallen to an eighth."""


@dataclass(frozen=True)
class Alignment:
    """A window of frames as seen from the steady picture at its key frame. Stacks have one entry per frame."""

    steps: NDArray[np.float32]
    """Each frame's distance in time from the key frame."""
    fields: NDArray[np.float32]
    """Where each cell of the steady picture is in each frame."""
    inlier_weights: NDArray[np.float32]
    """1 where a frame agrees with most others, falling to 0 for a passer-by or a failed flow."""
    weights: NDArray[np.float32]
    """Weights that sum to 1 and give the steady picture."""
    velocity: Field
    """The slow motion, in cells per frame."""


def align(
    low_res_frames: list[LowResFrame],
    fields: list[Field],
    steps: list[int],
    merged: slice,
    time_scale: int,
    noise: float,
) -> Alignment:
    """For the frames `merged`; any others help to find where things rest.

    `fields` lead from any one picture of the scene to each frame, and `steps` ascend.
    """
    times, stack = np.array(steps, F), np.array(fields)
    pictures = np.array([warp(low_res.colour, field) for low_res, field in zip(low_res_frames, fields, strict=True)])
    near = nearest_frames(steps, time_scale)
    centre = median(pictures[near])
    inlier_weights = np.array([local_mse(picture, centre, 3) for picture in pictures])
    usual = median(inlier_weights[near])
    _weigh(inlier_weights, usual * F(SPREAD_TOLERANCE) + F(NOISE_TOLERANCE * noise**2), stack)
    sudden = median(np.array([local_mse(pictures[i], pictures[max(i - 1, 0)], 3) for i in np.flatnonzero(near)[::-2]]))
    del pictures
    found = np.array([np.minimum(box_blur(plane, 5), F(FOUND)) for plane in inlier_weights])
    time_weights = np.exp(-0.5 * (times[merged] / (TIME_SIGMA * time_scale)) ** 2, dtype=float).astype(F)
    path = linear_paths(stack[merged], found[merged], times[merged], time_weights)
    rest = path.rest
    if len(time_weights) < len(times):
        # A longer path is surer, and right too unless the motion bends by more than sway can account for.
        surer = linear_paths(stack, np.minimum(found, F(FOUND_AFAR)), times, np.ones_like(times), LONG_BANDS).rest
        bent = wiener_gain(blur((rest - surer) ** 2, BEND_AREA), blur(path.variance, BEND_AREA) * F(BEND))
        rest = surer + (rest - surer) * bent
        times, inlier_weights = times[merged], inlier_weights[merged].copy()
    lopsidedness = min(1, 2 * abs(np.array(steps)[near].mean()) / time_scale)  # at a shot's end, a median lags
    rest += _to_where_it_stands(stack[near] - rest) * F(1 - lopsidedness)
    del stack, found
    back = -forward_splat(rest, local_mse(centre, blur(centre, 2), 3), 1)
    for plane in inlier_weights:
        plane[:] = warp(plane, back)
    # Jitter tilts a line by chance, so its slope is held back by what changes from one frame to the next.
    weights = line_weights(inlier_weights, times, time_weights, 1 + blur(sudden, 4) / 2)
    return Alignment(times, composed(back, fields[merged]), inlier_weights, weights, warp(path.velocity, back))


def _to_where_it_stands(offsets: NDArray) -> Field:
    """From the places of the nearest frames, as seen from a path's. A line through a step, as when a pot is moved,
    passes where the pot never was, and bends it. But most of those frames then agree on a place."""
    middle = median(offsets)
    scatter = median(np.abs(offsets - middle))
    power, chance = (blur(np.square(length(it)), STANDING_AREA) for it in (middle, scatter))
    return scaled(middle, wiener_gain(power, F(STANDING) * chance))


def nearest_frames(steps: list[int], time_scale: int) -> NDArray[np.bool_]:
    """Which frames to take a median of: about a time scale of them."""
    distances = np.abs(steps)
    return distances <= np.sort(distances)[min(len(steps) - 1, time_scale)]


@kernel
def _weigh(errors: NDArray, tolerance: Plane, fields: NDArray) -> None:
    """Turn errors into inlier weights, in place. A cell that is outside a frame gets next to none there."""
    count, rows, columns = errors.shape
    for i in range(count):
        for y in range(rows):
            for x in range(columns):
                across, down = F(x) + fields[i, y, x, 0], F(y) + fields[i, y, x, 1]
                inside = (across > F(-0.5)) & (across < F(columns - 0.5)) & (down > F(-0.5)) & (down < F(rows - 0.5))
                fit = F(1) / (F(1) + errors[i, y, x] / tolerance[y, x])
                errors[i, y, x] = fit * fit * fit * F(inside) + F(1e-5)
