"""Move a field along itself. Unlike inverting it in place, this keeps a leaf whole as it passes over the ground."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.trend.planes import Field, Plane, scaled, soft

F = np.float32

LEAST_CLAIM = 30
"""In squared levels: what every cell has."""

SPREAD = 2
"""In cells: how far a strong claim takes its surroundings along."""


def carried(field: Field, claim: Plane, part: float) -> Field:
    """The field as seen by its cells once they have gone `part` of its way. Where they meet, `claim` weighs them."""
    sums = np.zeros((*claim.shape, 3), F)
    _splat(field, claim + F(LEAST_CLAIM), part, sums)
    sums, where_none_lands = soft(sums, SPREAD), F(0.01)
    return scaled(sums[..., :2] + field * where_none_lands, 1 / (sums[..., 2] + where_none_lands))


@kernel
def _splat(field: Field, claim: Plane, part: float, sums: NDArray) -> None:
    rows, columns = claim.shape
    for y in range(rows):
        for x in range(columns):
            dx, dy, weight = field[y, x, 0], field[y, x, 1], claim[y, x]
            column, row = int(np.floor(F(x + 0.5) + dx * F(part))), int(np.floor(F(y + 0.5) + dy * F(part)))
            if 0 <= column < columns and 0 <= row < rows:
                sums[row, column, 0] += weight * dx
                sums[row, column, 1] += weight * dy
                sums[row, column, 2] += weight
