"""Give each node of a grid one of a few labels, by tree-reweighted min-sum belief propagation."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel

ROUNDS = 8


def cheapest_labels(costs: NDArray[np.float32], seams: NDArray[np.float32]) -> NDArray[np.intp]:
    """`costs` is rows x columns x labels. `seams` has one more axis: what two labels cost on neighbouring nodes."""
    heard = np.zeros((4, *costs.shape), np.float32)
    for _ in range(ROUNDS):
        _sweep(costs, seams, heard)
    return np.argmin(costs + heard.sum(0), axis=2)


@kernel
def _sweep(costs: NDArray, seams: NDArray, heard: NDArray) -> None:
    """Rightwards, leftwards, downwards and upwards. `heard` holds the messages that came in each of those ways."""
    rows, columns, labels = costs.shape
    belief, message = np.empty(labels, np.float32), np.empty(labels, np.float32)
    for way, (dy, dx) in enumerate(((0, 1), (0, -1), (1, 0), (-1, 0))):
        for row in range(rows - abs(dy)):
            for column in range(columns - abs(dx)):
                y, x = rows - 1 - row if dy < 0 else row, columns - 1 - column if dx < 0 else column
                for label in range(labels):
                    total = costs[y, x, label] + heard[:, y, x, label].sum()
                    belief[label], message[label] = total * np.float32(0.5) - heard[way ^ 1, y, x, label], np.inf
                for ours in range(labels):
                    for theirs in range(labels):
                        seam = (seams[y, x, ours, theirs] + seams[y + dy, x + dx, ours, theirs]) * np.float32(0.5)
                        message[theirs] = min(message[theirs], belief[ours] + seam)
                least = message.min()
                for label in range(labels):
                    heard[way, y + dy, x + dx, label] = message[label] - least
