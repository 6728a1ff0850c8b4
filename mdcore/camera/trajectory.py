"""Fit a camera's trajectory with pieces that are still, steady or evenly accelerating, and find the steps between.

A trajectory is frames x components, in cells. It is judged against its own shake.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SHORTEST_PIECE = 5
"""In frames. A camera that is back sooner was only shaken."""

LEAST_SHAKE = 0.08
"""In cells: what tracking cannot tell from none."""

TERM_COST, PIECE_COST = 10, 30
"""In variances of the shake: what a velocity or an acceleration must explain, and a new piece."""

NUDGE_JUMPS, LEAST_NUDGE = 1.3, 1.5
"""A step is a nudge if it is this many times a large jump of the shake, and this many cells. Others are eased over."""

EASING = 4
"""In frames: the deviation of that easing."""


class Fit(NamedTuple):
    smooth: NDArray[np.float64]
    steps: NDArray[np.float64]
    """For each frame: the size of the nudge that it is the first after, or 0."""


def _shake(values: NDArray) -> tuple[NDArray, NDArray]:
    """Its principal axes, since one turn of a camera shows in several components, and its deviation along each."""
    lag = min(3, (len(values) - 1) // 2)
    bends = values[2 * lag :] - 2 * values[lag:-lag] + values[: -2 * lag]
    sizes = np.linalg.norm(bends, axis=1)
    usual = bends[sizes <= 2 * np.quantile(sizes, 1 / 3)]
    axes = np.linalg.eigh(usual.T @ usual)[1]
    # In a short clip, half of the bends may be a nudge's. A third of normal values are within 0.43 deviations.
    return axes, np.hypot(np.quantile(np.abs(bends @ axes), 1 / 3, axis=0) / 0.43 / 6**0.5, LEAST_SHAKE)


def _without_jolts(values: NDArray, shake: NDArray) -> NDArray:
    """Hampel's filter. The running median keeps steps and steady motion."""
    reach, count = SHORTEST_PIECE - 1, len(values)
    nears = (min(reach, t, count - 1 - t) for t in range(count))
    middle = np.array([np.median(values[t - near : t + near + 1], axis=0) for t, near in enumerate(nears)])
    return np.where(np.abs(values - middle) > 4 * shake, middle, values)


def _piece_costs(times: NDArray, values: NDArray) -> NDArray:
    """For the pieces that end with the last frame, by their first: degrees x pieces x components."""
    powers = (times - times[-1])[:, None] ** np.arange(5)
    values = values - values[-1]

    def from_each(terms: NDArray) -> NDArray:
        return np.cumsum(terms[::-1], axis=0)[::-1][: len(times) - SHORTEST_PIECE + 1]

    moments, products = from_each(powers), from_each(powers[:, :3, None] * values[:, None])
    # Cholesky's factor makes the three terms orthogonal, so that each explains its own part.
    explained = np.linalg.solve(np.linalg.cholesky(moments[:, np.add.outer(range(3), range(3))]), products) ** 2
    return (from_each(values**2)[:, None] - explained.cumsum(1) + TERM_COST * np.arange(3)[:, None]).swapaxes(0, 1)


def _pieces(times: NDArray, values: NDArray) -> list[int]:
    """The edges of the partition that costs least, by dynamic programming."""
    best, starts = np.full(len(times) + 1, np.inf), np.zeros(len(times) + 1, int)
    best[0] = 0
    for stop in range(SHORTEST_PIECE, len(times) + 1):
        costs = _piece_costs(times[:stop], values[:stop]).min(0).sum(1)
        costs += best[: len(costs)] + PIECE_COST
        starts[stop], best[stop] = costs.argmin(), costs.min()
    edges = [len(times)]
    while edges[0]:
        edges.insert(0, int(starts[edges[0]]))
    return edges


def _fitted(times: NDArray, values: NDArray, at: NDArray) -> NDArray:
    degrees, middle = _piece_costs(times, values)[:, 0].argmin(0), times.mean()
    curves = (np.polyfit(times - middle, column, degree) for column, degree in zip(values.T, degrees, strict=True))
    return np.transpose([np.polyval(curve, at - middle) for curve in curves])


def _eased(times: NDArray, values: NDArray) -> NDArray:
    """Local linear regression, which leaves steady motion as it is."""
    lags = times - times[:, None]
    weights = np.exp(-0.5 * (lags / EASING) ** 2) + 1e-9
    weights *= (weights * lags**2).sum(1, keepdims=True) - lags * (weights * lags).sum(1, keepdims=True)
    return weights @ values / weights.sum(1, keepdims=True)


def fit_trajectory(times: NDArray, values: NDArray) -> Fit:
    if len(times) < SHORTEST_PIECE:
        return Fit(values, np.zeros(len(times)))
    axes, shake = _shake(values)
    values = values @ axes
    scaled, smooth, steps = _without_jolts(values, shake) / shake, np.empty_like(values), np.zeros(len(times))
    moves = np.diff(values, axis=0)
    least_step = max(LEAST_NUDGE, NUDGE_JUMPS * np.quantile(np.linalg.norm(moves - np.median(moves, 0), axis=1), 0.8))
    edges, arrival = _pieces(times, scaled), None
    for start, stop in pairwise(edges):
        piece = times[start:stop]
        curve = _fitted(piece, scaled[start:stop], np.array([piece[0] - 0.5, *piece, piece[-1] + 0.5])) * shake
        if arrival is not None and (step := np.linalg.norm(curve[0] - arrival)) > least_step:
            steps[start] = step
        smooth[start:stop], arrival = curve[1:-1], curve[-1]
    for start, stop in pairwise((0, *np.flatnonzero(steps), len(times))):
        if any(start < edge < stop for edge in edges):
            smooth[start:stop] = _eased(times[start:stop], smooth[start:stop])
    return Fit(smooth @ axes.T, steps)
