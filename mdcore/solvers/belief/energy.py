"""The energy, in whole numbers: four to one unit of equation 5 of Rubinstein et al. Both devices compile this file.

E = sum over pixels of      |source - input|
  + sum over time edges of  alpha x |change of source|^2
  + sum over all edges of   smoothness x |change of displacement|
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import UNUSABLE, Guide
from mdcore.compute.int32 import add, clamp, least, level, most, mul, narrow, shift_down, sub
from mdcore.compute.jit import inline
from mdcore.compute.vectors import FULL, Vector, gap, halved, lesser, plus, squared_gap, times
from mdcore.rearrange.costs import colour_cost
from mdcore.solvers.belief.labels import Labels

SCALE = 4
CAP = 8191
"""No message and no colour change costs more, so that a pixel's own cost and six messages fit 16 bits."""

ALPHA_BITS = 3


class Problem(NamedTuple):
    """A block of pixels to solve. Arrays begin with frames x rows x columns of that block, unless noted."""

    sources: Guide
    """All that may be copied: the block and its surroundings."""
    origin: tuple[int, int, int]
    """Where the block begins in `sources`, as (x, y, t)."""
    target: Guide
    centres: NDArray[np.int16]
    """(dx, dy, dt) in the middle of each pixel's labels. It must be allowed, and 0 where there is no effect."""
    smoothness: NDArray[np.uint16]
    """For each axis, the weight of the edge from the pixel before."""
    effect: NDArray[np.uint8]
    """Scales alpha. At 0 the pixel stays as it is."""
    alpha: int
    """From `fixed_alpha`."""
    sway: int
    reach: int
    """The largest |dx| and |dy|, and the largest |dt|."""


def fixed_alpha(alpha: float) -> int:
    return round(alpha * SCALE * (1 << ALPHA_BITS))


@inline
def first_move(problem: Problem, labels: Labels, t: int, y: int, x: int) -> tuple[int, int, int]:
    """The displacement of a pixel's label 0."""
    dx, dy = (
        sub(problem.centres[t, y, x, 0], labels.sizes[0] >> 1),
        sub(problem.centres[t, y, x, 1], labels.sizes[1] >> 1),
    )
    return dx, dy, sub(problem.centres[t, y, x, 2], labels.sizes[2] >> 1)


@inline
def moved(first: tuple, places: NDArray, label: int) -> tuple[int, int, int]:
    return add(first[0], places[0, label]), add(first[1], places[1, label]), add(first[2], places[2, label])


@inline
def displacement(problem: Problem, labels: Labels, t: int, y: int, x: int, label: int) -> tuple[int, int, int]:
    return moved(first_move(problem, labels, t, y, x), labels.places, label)


@inline
def source_word(problem: Problem, labels: Labels, t: int, y: int, x: int, label: int) -> int:
    """The pixel that a label copies, or the nearest one to it if it lies outside."""
    dx, dy, dt = displacement(problem, labels, t, y, x, label)
    (frames, rows, columns), (left, top, start) = problem.sources.shape, problem.origin
    frame, row = clamp(start + t + dt, 0, frames - 1), clamp(top + y + dy, 0, rows - 1)
    return problem.sources[np.uint32(frame), np.uint32(row), np.uint32(clamp(left + x + dx, 0, columns - 1))]


@inline
def allowance(problem: Problem, t: int, y: int, x: int) -> tuple[tuple, tuple]:
    """How far back and how far ahead a pixel may reach, along x, y and t."""
    (frames, rows, columns), (left, top, start) = problem.sources.shape, problem.origin
    sway, reach = (problem.sway, problem.reach) if problem.effect[t, y, x] else (0, 0)
    back = least(sway, left + x), least(sway, top + y), least(reach, start + t)
    right, down = least(sway, columns - 1 - left - x), least(sway, rows - 1 - top - y)
    return back, (right, down, least(reach, frames - 1 - start - t))


@inline
def label_cost(move: tuple, word: int, target: int, allowed: tuple) -> int:
    """Equation 6, or FULL for a move that is not allowed."""
    (dx, dy, dt), (back, ahead) = move, allowed
    # Each term is negative only past its limit. A clamp to negated bounds gave wrong results on a real GPU.
    room = add(back[0], dx) | add(back[1], dy) | add(back[2], dt)
    room |= sub(ahead[0], dx) | sub(ahead[1], dy) | sub(ahead[2], dt)
    spreads = (word & UNUSABLE != 0) & (narrow(dx | dy | dt) != 0)
    cost = colour_cost(word, target)
    return narrow(FULL) if (narrow(room) < 0) | spreads else cost


@inline
def shade(word: int, channel: int) -> int:
    """One channel, from 0 to 255."""
    return shift_down(level(word, channel), 2)


@inline
def shades_of(problem: Problem, labels: Labels, pixel: tuple, label: int) -> tuple[int, int, int]:
    word = source_word(problem, labels, pixel[0], pixel[1], pixel[2], label)
    return shade(word, 0), shade(word, 1), shade(word, 2)


@inline
def steadiness(problem: Problem, t: int, y: int, x: int) -> tuple[int, int]:
    """For the time edge that ends at this pixel: alpha, and the squared change at which its cost reaches CAP."""
    alpha = narrow(mul(problem.alpha, least(problem.effect[t, y, x], problem.effect[t - 1, y, x])) // 255)
    return alpha, narrow((CAP << ALPHA_BITS) // most(alpha, 1))


@inline
def change_cost(first: tuple, second: tuple, alpha: Vector, limit: Vector) -> Vector:
    """The first term of equation 7, between two triples of shades."""
    red, green = squared_gap(first[0], second[0]), squared_gap(first[1], second[1])
    squared = plus(plus(red, green), squared_gap(first[2], second[2]))
    return halved(times(lesser(squared, limit), alpha), ALPHA_BITS)


@inline
def offset(labels: Labels, axis: int, receiver: int, sender: int) -> int:
    """How far the receiver's centre is from the sender's. Once their boxes do not meet, more only adds a constant."""
    return clamp(sub(receiver, sender), 1 - labels.sizes[axis], labels.sizes[axis] - 1)


@inline
def weighted_places(labels: Labels, places: tuple, shifts: tuple, weight: int) -> tuple[Vector, Vector, Vector]:
    """Positions in the box, ready for `smoothness_cost`. They are lifted by the box's size, to stay positive."""
    x = times(plus(places[0], add(shifts[0], labels.sizes[0])), weight)
    y = times(plus(places[1], add(shifts[1], labels.sizes[1])), weight)
    return x, y, times(plus(places[2], add(shifts[2], labels.sizes[2])), weight)


@inline
def weighted_label(labels: Labels, label: int, shifts: tuple, weight: int) -> tuple[int, int, int]:
    places = labels.places[0, label], labels.places[1, label], labels.places[2, label]
    return weighted_places(labels, places, shifts, weight)


@inline
def smoothness_cost(first: tuple, second: tuple) -> Vector:
    """Equation 8, between two triples of weighted places."""
    return plus(plus(gap(first[0], second[0]), gap(first[1], second[1])), gap(first[2], second[2]))


@inline
def promise(cost: Vector, reply: Vector) -> Vector:
    """Ranks a sender's labels for a pruned message, lowest first.

    Without the receiver's last reply, the few chosen are often of no use to it; with all of it, early choices only
    confirm themselves. Either ends about 2% above the energy of exact messages, and half ends within 1%.
    """
    return plus(cost, halved(reply, 1))


@inline
def kin_shift(labels: Labels, shifts: tuple[int, int, int], later: int) -> int:
    """From a receiver's label to the sender's with the same displacement, but for `later` more frames."""
    return narrow(shifts[0] + shifts[1] * labels.strides[1] + (shifts[2] + later) * labels.strides[2])


@inline
def offsets(problem: Problem, labels: Labels, receiver: tuple, sender: tuple) -> tuple[int, int, int]:
    """`offset` along each axis, between two pixels given as (t, y, x)."""
    (t, y, x), (u, v, w), centres = receiver, sender, problem.centres
    along_x = offset(labels, 0, centres[t, y, x, 0], centres[u, v, w, 0])
    along_y = offset(labels, 1, centres[t, y, x, 1], centres[u, v, w, 1])
    return along_x, along_y, offset(labels, 2, centres[t, y, x, 2], centres[u, v, w, 2])


@inline
def decided_places(problem: Problem, labels: Labels, pixel: tuple, axis: int, chosen: NDArray) -> tuple:
    """For the edge from the pixel before, whose label is chosen: the offsets, the weight, and its weighted places."""
    t, y, x = pixel
    if not pixel[2 - axis]:
        zero = narrow(0)
        return (zero, zero, zero), zero, (zero, zero, zero)
    before, weight = (t - (axis == 2), y - (axis == 1), x - (axis == 0)), narrow(problem.smoothness[t, y, x, axis])
    return offsets(problem, labels, pixel, before), weight, weighted_label(labels, chosen[before], (0, 0, 0), weight)


@inline
def later_end(first: tuple, second: tuple) -> tuple[int, int, int]:
    """Of two neighbours, the one that holds their edge's weights."""
    return max(first[0], second[0]), max(first[1], second[1]), max(first[2], second[2])


@inline
def chain_pixel(axis: int, slab: int, chain: int, step: int) -> tuple[int, int, int]:
    """(t, y, x) of a pixel on a chain. Chains in space are grouped by frame, and chains in time by row."""
    if axis == 0:
        return slab, chain, step
    return (slab, step, chain) if axis == 1 else (step, slab, chain)
