"""Belief propagation on the GPU: a block of threads for each chain. It follows `belief.sweeps` number for number."""

import numpy as np
from numba import cuda, int32, uint16

from mdcore.compute.int32 import narrow
from mdcore.compute.vectors import FULL, lesser, minus, plus
from mdcore.errors import MdcoreError
from mdcore.geometry import Displacement
from mdcore.solvers.belief.energy import (
    Problem,
    allowance,
    chain_pixel,
    change_cost,
    decided_places,
    displacement,
    label_cost,
    later_end,
    offsets,
    shades_of,
    smoothness_cost,
    source_word,
    steadiness,
    weighted_label,
)
from mdcore.solvers.belief.labels import Labels
from mdcore.solvers.belief.propagate import turns
from mdcore.solvers.belief.store import OWN, PARTS, REPLY, store_shape
from mdcore.solvers.gpu.launch import OnCard, fetched, gpu_kernel, on_card
from mdcore.solvers.gpu.messages import (
    BALLOT,
    COSTS,
    MESSAGE,
    NO_VOTE,
    ROWS,
    SPARE,
    WARP,
    block_least,
    device_function,
    spatial_message,
    temporal_message,
)

MOST_LABELS = 8000
"""What fits the 48 KB of shared memory that every card gives a block."""

MOST_THREADS = 128
FORWARD_BYTES = 400_000_000
"""Limits how many chains are under way, since each keeps its forward messages."""

ONE_BLOCK_DECODES = 1 << 25
"""Up to this many labels in all, one block decodes sooner than a launch for each wavefront would."""


def propagate(problem: Problem, labels: Labels, iterations: int, **_: object) -> Displacement:
    stream, shape, count = cuda.per_thread_default_stream(), problem.target.shape, labels.places.shape[1]
    if count > MOST_LABELS:
        raise MdcoreError(
            f"A GPU takes up to {MOST_LABELS} labels, not {labels.real}; search less, or use --device cpu."
        )
    given = on_card(problem, stream), on_card(labels, stream)
    values = cuda.device_array(store_shape(shape, labels), np.uint16, stream=stream)
    threads, pixels = min(MOST_THREADS, count + -count % WARP), problem.target.size
    fill_costs[min(pixels, 1 << 16), threads, stream](*given, values)
    forward = cuda.device_array(
        min(pixels * count, max(max(shape) * count, FORWARD_BYTES // 2)), np.uint16, stream=stream
    )
    for axis, older, closing in turns(iterations):
        blocks = forward.size // (shape[2 - axis] * count)
        sweep[blocks, threads, stream, 2 * ROWS * count](*given, values, axis, older, closing, forward)
    chosen = cuda.device_array(shape, np.uint16, stream=stream)
    out, fronts = cuda.device_array((*shape, 3), np.int16, stream=stream), sum(shape) - 2
    lines = shape[0] * shape[1]
    if pixels * count <= ONE_BLOCK_DECODES:
        decode[1, min(lines, 256), stream](*given, values, 0, fronts, chosen, out)
    else:
        for front in range(fronts):
            decode[-(-lines // WARP), WARP, stream](*given, values, front, front + 1, chosen, out)
    return fetched(out, stream)


@gpu_kernel
def fill_costs(problem: Problem, labels: Labels, values: OnCard) -> None:
    _, frames, rows, columns, count = values.shape
    for pixel in range(cuda.blockIdx.x, frames * rows * columns, cuda.gridDim.x):
        t, y, x = pixel // (rows * columns), pixel // columns % rows, pixel % columns
        for label in range(cuda.threadIdx.x, count, cuda.blockDim.x):
            word = source_word(problem, labels, t, y, x, label)
            move = displacement(problem, labels, t, y, x, label)
            cost = label_cost(move, word, problem.target[t, y, x], allowance(problem, t, y, x))
            values[OWN, t, y, x, label] = cost if label < labels.real else FULL
            for part in range(1, PARTS):
                values[part, t, y, x, label] = 0


@device_function
def _arrive(parts: OnCard, turn: tuple, backward: bool, forward: OnCard, board: OnCard) -> int:
    """Take in MESSAGE at a pixel: record it, and leave the costs to send on in COSTS and the reply in SPARE."""
    (axis, older, closing), count, lowest = turn, parts.shape[1], narrow(FULL)
    for label in range(cuda.threadIdx.x, count, cuda.blockDim.x):
        message = board[MESSAGE * count + label]
        cost = plus(plus(parts[OWN, label], parts[1, label]), plus(parts[2, label], message))
        board[COSTS * count + label], lowest = cost, lesser(lowest, cost)
        if axis == 2:
            board[SPARE * count + label] = forward[label] if backward else parts[REPLY, label]
        if not backward:
            forward[label] = message
        elif closing:
            parts[OWN, label] = plus(parts[OWN, label], message)
            parts[REPLY if axis == 2 else older, label] = forward[label]
        else:
            parts[older, label] = plus(forward[label], message)
            if axis == 2:
                parts[REPLY, label] = message
    return lowest


@device_function
def _pass_on(problem: Problem, labels: Labels, axis: int, ends: tuple, lowest: int, shared: tuple) -> None:
    (sender, receiver), (board, ballot), count = ends, shared, labels.places.shape[1]
    floor = block_least(lowest, ballot)
    for label in range(cuda.threadIdx.x, count, cuda.blockDim.x):
        board[COSTS * count + label] = minus(board[COSTS * count + label], floor)
    cuda.syncthreads()
    t, y, x = later_end(sender, receiver)
    shifts, weight = offsets(problem, labels, receiver, sender), problem.smoothness[t, y, x, axis]
    if axis < 2:
        spatial_message(labels, shifts, weight, board)
    else:
        alpha, limit = steadiness(problem, t, y, x)
        temporal_message(problem, labels, ends, (weight, alpha, limit), shifts, shared)


@gpu_kernel
def sweep(
    problem: Problem, labels: Labels, values: OnCard, axis: int, older: int, closing: bool, forward: OnCard
) -> None:
    board = cuda.shared.array(0, uint16)
    ballot = cuda.shared.array(BALLOT, int32)
    _, frames, rows, columns, count = values.shape
    length, chains = values.shape[3 - axis], rows if axis == 0 else columns
    if cuda.threadIdx.x < WARP:
        ballot[cuda.threadIdx.x] = NO_VOTE
    cuda.syncthreads()
    for number in range(cuda.blockIdx.x, frames * rows * columns // length, cuda.gridDim.x):
        slab, chain = number // chains, number % chains
        for way in (1, -1):
            for label in range(cuda.threadIdx.x, count, cuda.blockDim.x):
                board[MESSAGE * count + label] = 0
            for done in range(length):
                step = done if way > 0 else length - 1 - done
                t, y, x = pixel = chain_pixel(axis, slab, chain, step)
                kept = forward[(cuda.blockIdx.x * length + step) * count :]
                lowest = _arrive(values[:, t, y, x], (axis, older, closing), way < 0, kept, board)
                if done + 1 < length:
                    ends = pixel, chain_pixel(axis, slab, chain, step + way)
                    _pass_on(problem, labels, axis, ends, lowest, (board, ballot))


@device_function
def _decide(problem: Problem, labels: Labels, own: OnCard, pixel: tuple, chosen: OnCard) -> int:
    t, y, x = pixel
    left, above = decided_places(problem, labels, pixel, 0, chosen), decided_places(problem, labels, pixel, 1, chosen)
    before, shades, alpha, limit = (
        decided_places(problem, labels, pixel, 2, chosen),
        (narrow(0), narrow(0), narrow(0)),
        0,
        0,
    )
    if t:
        shades = shades_of(problem, labels, (t - 1, y, x), chosen[t - 1, y, x])
        alpha, limit = steadiness(problem, t, y, x)
    best, winner = narrow(FULL), labels.real >> 1
    for label in range(labels.real):
        if own[label] < FULL:
            cost = plus(own[label], change_cost(shades, shades_of(problem, labels, pixel, label), alpha, limit))
            for shifts, weight, there in (left, above, before):
                cost = plus(cost, smoothness_cost(weighted_label(labels, label, shifts, weight), there))
            cost = lesser(cost, FULL - 1)
            if cost < best or (cost == best and label == labels.real >> 1):
                best, winner = cost, label
    return winner


@gpu_kernel
def decode(
    problem: Problem, labels: Labels, values: OnCard, first: int, stop: int, chosen: OnCard, out: OnCard
) -> None:
    """Equation 10 on the wavefronts where x + y + t is `first` up to `stop`. More than one needs a single block."""
    frames, rows, columns = chosen.shape
    for front in range(first, stop):
        for line in range(cuda.grid(1), frames * rows, cuda.gridsize(1)):
            t, y = line // rows, line % rows
            x = front - t - y
            if 0 <= x < columns:
                label = chosen[t, y, x] = _decide(problem, labels, values[OWN, t, y, x], (t, y, x), chosen)
                out[t, y, x, 0], out[t, y, x, 1], out[t, y, x, 2] = displacement(problem, labels, t, y, x, label)
        cuda.syncthreads()
