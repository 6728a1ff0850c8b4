"""The schedule: along rows, along columns, then along time, a few times over; then decode."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from mdcore.geometry import Displacement
from mdcore.solvers.belief.energy import Problem
from mdcore.solvers.belief.labels import Labels
from mdcore.solvers.belief.store import Store, message_store
from mdcore.solvers.belief.sweeps import decode, fill_costs, make_workspace, sweep

Turn = tuple[int, int, bool]
"""The axis, which of the store's two pairs of messages is the older, and whether this is the closing round."""

Each = Callable[[Callable[[int], None], range], Iterable[None]]
"""Like `map`, on any number of threads."""


def turns(iterations: int) -> Iterator[Turn]:
    for number in range(3 * iterations):
        yield number % 3, 1 + number % 2, number >= 3 * (iterations - 1)


def exchange(problem: Problem, labels: Labels, iterations: int, store: Store, each: Each = map) -> None:
    """Afterwards the store's parts add up to each pixel's beliefs, as in equation 9."""
    frames, rows, _ = problem.target.shape
    list(each(lambda t: fill_costs(problem, labels, store(), t, make_workspace(problem, labels)), range(frames)))
    for turn in turns(iterations):

        def one_slab(slab: int, turn: Turn = turn) -> None:
            sweep(problem, labels, store(), turn, slab, make_workspace(problem, labels))

        list(each(one_slab, range(rows if turn[0] == 2 else frames)))


def propagate(
    problem: Problem, labels: Labels, iterations: int, each: Each = map, scratch: Path | None = None
) -> Displacement:
    """frames x rows x columns x (dx, dy, dt). With `scratch`, the messages are kept on disk there."""
    shape = problem.target.shape
    chosen, out, workspace = (
        np.empty(shape, np.uint16),
        np.empty((*shape, 3), np.int16),
        make_workspace(problem, labels),
    )
    with message_store(shape, labels, scratch) as store:
        exchange(problem, labels, iterations, store, each)
        for t in range(shape[0]):
            decode(problem, labels, store(), t, workspace, chosen, out)
    return out
