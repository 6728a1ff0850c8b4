"""Fit weighted lines over time, cell by cell. Unlike a mean, a line does not lag at the ends of a shot.

The weight of frame i at a cell is trust[i] there times nearness[i].
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.trend.planes import Field, Plane, soft, standing_out

F = np.float32

REFITS, ASTRAY = 2, 4.5
"""A frame counts half in the next fit when it is this many times further from the path than frames are on average."""

Bands = tuple[tuple[float, float, float], ...]
BANDS = (40, 20, 0.1), (12, 12, 1), (0, 8, 2)
"""The blur of each band of velocity and the area that it is judged over, in cells, and what chance gives it, in
variances of one cell's slope."""

LONG_BANDS = (12, 1, 1.4), (0, 14, 1.5)
"""Over a longer time a slope is surer, and need not be pooled so widely."""


def line_shares(trust: NDArray, times: NDArray, nearness: NDArray, ridge: Plane) -> NDArray[np.float32]:
    """What to multiply each frame by, so that the sum is the fitted line's value at time 0.

    `ridge` is added to the variance of time, which holds the slope back.
    """
    out = np.empty_like(trust)
    _line_shares(trust, times, nearness, ridge, out)
    return out


class Paths(NamedTuple):
    rest: Field
    """The place at time 0."""
    velocity: Field
    doubt: Field
    """The variance of `rest`."""


def straight_paths(fields: NDArray, trust: NDArray, times: NDArray, nearness: NDArray, bands: Bands = BANDS) -> Paths:
    """The straight path that fits each cell's positions best."""
    fit = np.empty((4, *fields.shape[1:]), F)
    _fit_paths(fields, trust, times, nearness, fit)
    place, slope, when, doubt = fit
    # Sway alone gives a fit some slope. Keep as much as stands out from that, from broad regions down to single cells.
    velocity = np.zeros_like(slope)
    for blur, area, chance in bands:
        band = soft(slope - velocity, blur) if blur else slope - velocity
        velocity += band * standing_out(soft(band * band, area), soft(doubt, area) * F(chance))
    spread = (nearness * times**2).sum() / nearness.sum() - ((nearness * times).sum() / nearness.sum()) ** 2
    return Paths(place - velocity * when, velocity, doubt * (spread + when * when))


@kernel
def _moments(trust: NDArray, times: NDArray, nearness: NDArray) -> tuple:
    """Along one row: the total weight, and the weighted mean and variance of time."""
    total, mean, variance = np.zeros(trust.shape[1], F), np.zeros(trust.shape[1], F), np.zeros(trust.shape[1], F)
    for i in range(len(times)):
        row, near, time = trust[i], nearness[i], times[i]
        for x in range(row.size):
            total[x] += row[x] * near
            mean[x] += row[x] * near * time
            variance[x] += row[x] * near * time * time
    for x in range(total.size):
        mean[x] /= total[x]
        variance[x] = max(variance[x] / total[x] - mean[x] * mean[x], F(0))
    return total, mean, variance


@kernel
def _line_shares(trust: NDArray, times: NDArray, nearness: NDArray, ridge: Plane, out: NDArray) -> None:
    count, rows, columns = trust.shape
    for y in range(rows):
        total, mean, variance = _moments(trust[:, y].copy(), times, nearness)
        for i in range(count):
            for x in range(columns):
                lean = mean[x] * (times[i] - mean[x]) / (variance[x] + ridge[y, x])
                out[i, y, x] = trust[i, y, x] * nearness[i] / total[x] * (F(1) - lean)


@kernel
def _fit_row(positions: NDArray, trust: NDArray, times: NDArray, nearness: NDArray) -> NDArray:
    """For each axis and cell: mean position, velocity, mean time, and that velocity's variance."""
    total, mean, variance = _moments(trust, times, nearness)
    fit, share, spread = np.zeros((2, 4, len(total)), F), F(1) / total, F(1) / (variance + F(0.1))
    for axis in range(2):
        place, slope, when, doubt = fit[axis, 0], fit[axis, 1], fit[axis, 2], fit[axis, 3]
        scatter = np.zeros(len(total), F)
        for i in range(len(times)):
            near, time = nearness[i], times[i]
            for x in range(len(total)):
                weight, position = trust[i, x] * near * share[x], positions[axis, i, x]
                lever = weight * (time - mean[x]) * spread[x]
                place[x] += weight * position
                slope[x] += lever * position
                scatter[x] += weight * position * position
                doubt[x] += lever * lever
        for x in range(len(total)):
            scatter[x] = max(scatter[x] - place[x] * place[x] - slope[x] * slope[x] * variance[x], F(0))
            when[x], doubt[x] = mean[x], doubt[x] * scatter[x]
    return fit


@kernel
def _without_strays(fit: NDArray, positions: NDArray, trust: NDArray, times: NDArray, nearness: NDArray) -> NDArray:
    """Less trust far from the fitted path. A flow that has found the wrong stem looks right, but lies there."""
    count, columns = trust.shape
    off, usual, weights = np.empty_like(positions), np.zeros((2, columns), F), np.empty_like(trust)
    total = _moments(trust, times, nearness)[0]
    for axis in range(2):
        place, slope, when = fit[axis, 0], fit[axis, 1], fit[axis, 2]
        for i in range(count):
            time, near = times[i], nearness[i]
            for x in range(columns):
                off[axis, i, x] = abs(positions[axis, i, x] - place[x] - slope[x] * (time - when[x]))
                usual[axis, x] += near * trust[i, x] * off[axis, i, x]
        for x in range(columns):
            usual[axis, x] = F(ASTRAY) * (usual[axis, x] / total[x] + F(0.1))
    for i in range(count):
        for x in range(columns):
            far = (off[0, i, x] / usual[0, x]) ** 2 + (off[1, i, x] / usual[1, x]) ** 2
            weights[i, x] = trust[i, x] / (F(1) + far * far)
    return weights


@kernel
def _fit_paths(fields: NDArray, trust: NDArray, times: NDArray, nearness: NDArray, out: NDArray) -> None:
    """The parts of `_fit_row`, each as a field."""
    count, rows, columns = trust.shape
    positions, weights = np.empty((2, count, columns), F), np.empty((count, columns), F)
    for y in range(rows):
        for i in range(count):
            for x in range(columns):
                positions[0, i, x], positions[1, i, x] = fields[i, y, x, 0], fields[i, y, x, 1]
                weights[i, x] = trust[i, y, x]
        fit = _fit_row(positions, weights, times, nearness)
        for _ in range(REFITS):
            fit = _fit_row(positions, _without_strays(fit, positions, weights, times, nearness), times, nearness)
        for part in range(4):
            for x in range(columns):
                out[part, y, x, 0], out[part, y, x, 1] = fit[0, part, x], fit[1, part, x]
