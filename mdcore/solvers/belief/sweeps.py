"""The CPU's loops over pixels: their own costs, messages along one axis, and decoding. `store` explains the values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import bare_kernel, inline
from mdcore.compute.vectors import (
    FULL,
    LANES,
    aligned,
    if_less,
    lesser,
    load,
    lowest,
    minus,
    plus,
    prefetch,
    splat,
    store,
)
from mdcore.solvers.belief.energy import (
    Problem,
    allowance,
    chain_pixel,
    change_cost,
    decided_places,
    displacement,
    first_move,
    label_cost,
    later_end,
    moved,
    offsets,
    shade,
    shades_of,
    smoothness_cost,
    source_word,
    steadiness,
    weighted_places,
)
from mdcore.solvers.belief.labels import Labels
from mdcore.solvers.belief.messages import SENDER_ROOM, spatial_message, temporal_message, triple
from mdcore.solvers.belief.store import OWN, REPLY, held_at


class Workspace(NamedTuple):
    """One thread's scratch."""

    beliefs: NDArray[np.uint16]
    """For each pixel of a chain: its own cost plus the other axes' messages."""
    forward: NDArray[np.uint16]
    """For each pixel of a chain: the message from the pixel before."""
    shades: NDArray[np.uint16]
    costs: NDArray[np.uint16]
    spare: NDArray[np.uint16]
    message: NDArray[np.uint16]
    senders: NDArray[np.uint16]
    words: NDArray[np.uint32]
    steps: NDArray[np.int64]
    """From a search centre to each label's source, in the flattened sources."""


def make_workspace(problem: Problem, labels: Labels) -> Workspace:
    count, (_, rows, columns) = labels.places.shape[1], problem.sources.shape
    surrounded, chain = aligned((5, count), FULL), (max(problem.target.shape), count)
    moves = labels.places.astype(np.int64) - np.array(labels.sizes)[:, None] // 2
    return Workspace(
        beliefs=aligned(chain),
        forward=aligned(chain),
        shades=aligned((len(problem.target) + 2, 3, count))[1:-1],
        costs=surrounded[1],
        spare=surrounded[3],
        message=aligned((count,)),
        senders=aligned((SENDER_ROOM,)),
        words=np.empty(count, np.uint32),
        steps=np.array([1, columns, rows * columns]) @ moves,
    )


@bare_kernel
def _fetch_words(problem: Problem, labels: Labels, t: int, y: int, x: int, workspace: Workspace) -> None:
    (frames, rows, columns), words, centre = problem.sources.shape, workspace.words, problem.centres[t, y, x]
    column, row, frame = (
        problem.origin[0] + x + centre[0],
        problem.origin[1] + y + centre[1],
        problem.origin[2] + t + centre[2],
    )
    radius, span = labels.sizes[0] >> 1, labels.sizes[2] >> 1
    if radius <= column < columns - radius and radius <= row < rows - radius and span <= frame < frames - span:
        sources, middle = problem.sources.flat, (frame * rows + row) * columns + column
        for label in range(words.size):
            words[label] = sources[np.uint64(middle + workspace.steps[label])]
    else:
        for label in range(words.size):
            words[label] = source_word(problem, labels, t, y, x, label)


@bare_kernel
def _fetch_shades(problem: Problem, labels: Labels, t: int, y: int, x: int, workspace: Workspace, out: NDArray) -> None:
    _fetch_words(problem, labels, t, y, x, workspace)
    words = workspace.words
    for label in range(words.size):
        word = words[label]
        out[0, label], out[1, label], out[2, label] = shade(word, 0), shade(word, 1), shade(word, 2)


@bare_kernel
def fill_costs(problem: Problem, labels: Labels, values: NDArray, t: int, workspace: Workspace) -> None:
    frame = held_at(values, t, 0)[0]
    for y in range(values.shape[2]):
        for x in range(values.shape[3]):
            _fetch_words(problem, labels, t, y, x, workspace)
            own, target = values[OWN, frame, y, x], problem.target[t, y, x]
            words, places = workspace.words, labels.places
            first, allowed = first_move(problem, labels, t, y, x), allowance(problem, t, y, x)
            for label in range(own.size):
                own[label] = label_cost(moved(first, places, label), words[label], target, allowed)
            for label in range(labels.real, own.size):
                own[label] = FULL


@inline
def _pass_on(
    problem: Problem, labels: Labels, axis: int, sender: tuple, receiver: tuple, reply: NDArray, workspace: Workspace
) -> None:
    """Replace `workspace.message`, which the sender received, with the one that it sends on."""
    belief, message, costs, least = workspace.beliefs[sender[2 - axis]], workspace.message, workspace.costs, splat(FULL)
    for i in range(0, message.size, LANES):
        least = lesser(least, plus(load(belief, i), load(message, i)))
    floor = splat(lowest(least))
    for i in range(0, message.size, LANES):
        store(costs, i, minus(plus(load(belief, i), load(message, i)), floor))
    t, y, x = later_end(sender, receiver)
    shifts, weight = offsets(problem, labels, receiver, sender), problem.smoothness[t, y, x, axis]
    if axis < 2:
        spatial_message(labels, costs, shifts, weight, workspace.spare, message)
    else:
        alpha, limit = steadiness(problem, t, y, x)
        sent, edge = (costs, reply, workspace.shades[sender[0]]), (weight, alpha, limit, receiver[0] - sender[0])
        temporal_message(labels, sent, workspace.shades[receiver[0]], edge, shifts, workspace.senders, message)


@inline
def _clear(message: NDArray) -> None:
    for i in range(0, message.size, LANES):
        store(message, i, splat(0))


@bare_kernel
def sweep(problem: Problem, labels: Labels, values: NDArray, turn: tuple, slab: int, workspace: Workspace) -> None:
    """Send messages forth and back along every chain of one slab. `turn` is (axis, the older pair, whether closing)."""
    axis, message = turn[0], workspace.message
    length, chains = values.shape[3 - axis], values.shape[2 if axis == 0 else 3]
    ahead = values.strides[3 - axis] // values.itemsize
    for chain in range(chains):
        _clear(message)
        for step in range(length):
            t, y, x = pixel = chain_pixel(axis, slab, chain, step)
            frame, row = held_at(values, t, y)
            own, reply = values[OWN, frame, row, x], values[REPLY, frame, row, x]
            one, other = values[1, frame, row, x], values[2, frame, row, x]
            belief, forward = workspace.beliefs[step], workspace.forward[step]
            for i in range(0, message.size, LANES):
                store(belief, i, plus(plus(load(own, i), load(one, i)), load(other, i)))
                store(forward, i, load(message, i))
            for i in range(ahead, ahead + message.size, 2 * LANES):
                prefetch(own, i)
                prefetch(one, i)
                prefetch(other, i)
                if axis == 2:
                    prefetch(reply, i)
            if step + 1 < length:
                if axis == 2 and not step:
                    _fetch_shades(problem, labels, t, y, x, workspace, workspace.shades[t])
                if axis == 2:
                    _fetch_shades(problem, labels, t + 1, y, x, workspace, workspace.shades[t + 1])
                _pass_on(problem, labels, axis, pixel, chain_pixel(axis, slab, chain, step + 1), reply, workspace)
        _clear(message)
        for step in range(length - 1, -1, -1):
            t, y, x = pixel = chain_pixel(axis, slab, chain, step)
            frame, row = held_at(values, t, y)
            _record(values[:, frame, row, x], turn, workspace.forward[step], message)
            if step:
                _pass_on(
                    problem,
                    labels,
                    axis,
                    pixel,
                    chain_pixel(axis, slab, chain, step - 1),
                    workspace.forward[step],
                    workspace,
                )


@inline
def _record(parts: NDArray, turn: tuple, forward: NDArray, backward: NDArray) -> None:
    axis, older, closing = turn
    own, old, reply = parts[OWN], parts[older], parts[REPLY]
    for i in range(0, forward.size, LANES):
        if closing:
            store(own, i, plus(load(own, i), load(backward, i)))
            store(reply if axis == 2 else old, i, load(forward, i))
        else:
            store(old, i, plus(load(forward, i), load(backward, i)))
            if axis == 2:
                store(reply, i, load(backward, i))


@bare_kernel
def decode(
    problem: Problem, labels: Labels, values: NDArray, t: int, workspace: Workspace, chosen: NDArray, out: NDArray
) -> None:
    """Equation 10 for one frame; the frames before it must be done."""
    costs, shades, frame = workspace.message, workspace.shades[0], held_at(values, t, 0)[0]
    for y in range(values.shape[2]):
        for x in range(values.shape[3]):
            own = values[OWN, frame, y, x]
            for i in range(0, costs.size, LANES):
                store(costs, i, load(own, i))
            for axis in range(3):
                shifts, weight, there = decided_places(problem, labels, (t, y, x), axis, chosen)
                for i in range(0, costs.size, LANES):
                    here = weighted_places(labels, triple(labels.places, i), shifts, weight)
                    store(costs, i, plus(load(costs, i), smoothness_cost(here, there)))
            if t:
                _fetch_shades(problem, labels, t, y, x, workspace, shades)
                before = shades_of(problem, labels, (t - 1, y, x), chosen[t - 1, y, x])
                alpha, limit = steadiness(problem, t, y, x)
                for i in range(0, costs.size, LANES):
                    store(costs, i, plus(load(costs, i), change_cost(before, triple(shades, i), alpha, limit)))
            least = splat(FULL)
            for i in range(0, costs.size, LANES):
                store(costs, i, if_less(load(own, i), FULL, lesser(load(costs, i), FULL - 1), FULL))
                least = lesser(least, load(costs, i))
            # Among equals the centre wins, so that flat areas stay put; then the lowest number.
            floor, label = lowest(least), labels.real >> 1
            if costs[label] != floor:
                label = 0
                while costs[label] != floor:
                    label += 1
            chosen[t, y, x] = label
            out[t, y, x, 0], out[t, y, x, 1], out[t, y, x, 2] = displacement(problem, labels, t, y, x, label)
