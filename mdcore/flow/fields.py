"""Move a field along itself, or follow one after another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Plane, blur, scaled
from mdcore.compute.jit import kernel
from mdcore.compute.pointers import addresses, word_at

F = np.float32

LEAST_IMPORTANCE = 30
"""In squared levels: what every cell has."""

SPLAT_SIGMA = 2
"""In cells: how far an important cell takes its surroundings along."""


def forward_splat(field: Field, importance: Plane, part: float) -> Field:
    """The field as seen by its cells once they have gone `part` of its way. Where they meet, `importance` weighs them.

    Unlike inverting it in place, this keeps a leaf whole as it passes over the ground.
    """
    sums = np.zeros((*importance.shape, 3), F)
    _splat(field, importance + F(LEAST_IMPORTANCE), part, sums)
    sums, where_none_lands = blur(sums, SPLAT_SIGMA), F(0.01)
    return scaled(sums[..., :2] + field * where_none_lands, 1 / (sums[..., 2] + where_none_lands))


@kernel
def _splat(field: Field, importance: Plane, part: float, sums: NDArray) -> None:
    rows, columns = importance.shape
    for y in range(rows):
        for x in range(columns):
            dx, dy, weight = field[y, x, 0], field[y, x, 1], importance[y, x]
            column, row = int(np.floor(F(x + 0.5) + dx * F(part))), int(np.floor(F(y + 0.5) + dy * F(part)))
            if 0 <= column < columns and 0 <= row < rows:
                sums[row, column, 0] += weight * dx
                sums[row, column, 1] += weight * dy
                sums[row, column, 2] += weight


def composed(flow: Field, fields: Sequence[Field]) -> NDArray[np.float32]:
    """A stack: `flow`, and from there each of the contiguous `fields`. They share one set of weights."""
    out = np.empty((len(fields), *flow.shape), F)
    _compose(flow, addresses(fields, flow.shape, F), out)
    return out


@kernel
def _compose(flow: Field, fields: NDArray, out: NDArray) -> None:
    rows, columns, _ = flow.shape
    corners, weights = np.empty((columns, 4), np.uint32), np.empty((columns, 4), F)
    for y in range(rows):
        for x in range(columns):
            across = min(max(F(x) + flow[y, x, 0], F(0)), F(columns - 1))
            down = min(max(F(y) + flow[y, x, 1], F(0)), F(rows - 1))
            left, top = int(across), int(down)
            for corner in range(4):
                right, low = corner & 1, corner >> 1
                corners[x, corner] = 2 * (min(top + low, rows - 1) * columns + min(left + right, columns - 1))
                weights[x, corner] = abs(F(left + 1 - right) - across) * abs(F(top + 1 - low) - down)
        for i in range(len(fields)):
            field = fields[i]
            for x in range(columns):
                dx, dy = flow[y, x, 0], flow[y, x, 1]
                for corner in range(4):
                    dx += weights[x, corner] * word_at(field, corners[x, corner], out)
                    dy += weights[x, corner] * word_at(field + 4, corners[x, corner], out)
                out[i, y, x, 0], out[i, y, x, 1] = dx, dy
