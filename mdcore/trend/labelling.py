"""Choose one of a few pictures for each place, with seams where they agree: tree-reweighted belief propagation."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Plane, Rgba, downsampled, local_mse
from mdcore.compute.jit import kernel

LABEL_NODES = 2
"""A label covers this many nodes each way."""

ROUNDS = 40
"""Dear seams join large areas, which take this long to settle."""


def choose_pictures(
    pictures: Sequence[Rgba], costs: Sequence[Plane], seam_cost: float | Plane, tolerance: float
) -> NDArray:
    """The pictures and their costs are on nodes. A seam costs a tenth of `seam_cost` between pictures that agree, and
    all of it on top where they differ by much more than `tolerance`, in squared levels. `seam_cost` may vary by place.
    """
    stack = np.array([downsampled(cost, LABEL_NODES) for cost in costs])
    seams = np.zeros((len(pictures), *stack.shape), np.float32)
    for first, second in combinations(range(len(pictures)), 2):
        error = downsampled(local_mse(pictures[first], pictures[second], 1), LABEL_NODES)
        seams[first, second] = seams[second, first] = seam_cost * (0.1 + error / (error + tolerance))
    return cheapest_labels(stack, seams)


def cheapest_labels(costs: NDArray[np.float32], seams: NDArray[np.float32]) -> NDArray[np.intp]:
    """`costs` is labels x rows x columns. `seams` has one more axis first: what two labels cost side by side."""
    # Rows are swept as the columns of the transpose, so that both vectorise.
    turned, turned_seams = np.ascontiguousarray(costs.mT), np.ascontiguousarray(seams.mT)
    sideways, upright = (np.zeros((2, *it.shape), np.float32) for it in (turned, costs))
    for _ in range(ROUNDS):
        _sweep(np.add(turned, upright.sum(0).mT, order="C"), turned_seams, sideways)
        _sweep(known := np.add(costs, sideways.sum(0).mT, order="C"), seams, upright)
    return np.argmin(known + upright.sum(0), axis=0)


@kernel
def _sweep(costs: NDArray, seams: NDArray, heard: NDArray) -> None:
    """Downwards and upwards. `heard` holds the messages that came in each of those ways, and `costs` all else."""
    labels, rows, columns = costs.shape
    belief, least, half = np.empty((labels, columns), np.float32), np.empty(columns, np.float32), np.float32(0.5)
    for way in range(2):
        for row in range(rows - 1):
            y = np.uint64(rows - 1 - row if way else row)
            to = np.uint64(rows - 2 - row if way else row + 1)
            for label in range(labels):
                own, ahead, back = costs[label, y], heard[way, label, y], heard[1 - way, label, y]
                for x in range(columns):
                    belief[label, x] = (own[x] + ahead[x] - back[x]) * half
            least[:] = np.inf
            for theirs in range(labels):
                message = heard[way, theirs, to]
                message[:] = np.inf
                for ours in range(labels):
                    for x in range(columns):
                        cost = belief[ours, x] + (seams[ours, theirs, y, x] + seams[ours, theirs, to, x]) * half
                        message[x] = cost if cost < message[x] else message[x]
                for x in range(columns):
                    least[x] = message[x] if message[x] < least[x] else least[x]
            for label in range(labels):
                for x in range(columns):
                    heard[way, label, to, x] -= least[x]
