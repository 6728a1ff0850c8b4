"""The one noise level that the tolerances are measured in."""

from collections.abc import Sequence

import numpy as np

from mdcore.compute.images import blur, high_pass, local_mse
from mdcore.frames.low_res import LowResFrame

LEAST_NOISE = 1.0
"""In 8-bit levels: what resampling and compression leave even of a clean clip."""

QUIET_SHARE = 0.05
"""The noise is measured in this quietest share of the picture."""


def noise_level(neighbours: Sequence[LowResFrame]) -> float:
    """The deviation of the noise on cells, in 8-bit levels, from two frames in a row.

    Jitter adds to what differs in time, and texture to what differs in space, so the smaller is taken.
    """
    first, second = neighbours[0].colour, neighbours[-1].colour
    in_time, in_space = local_mse(high_pass(first), high_pass(second), 7) / 2, local_mse(first, blur(first, 0.7), 7) * 2
    variance = min(np.quantile(errors[::4, ::4], QUIET_SHARE) for errors in (in_time, in_space))
    return float(np.sqrt(max(variance, LEAST_NOISE**2)))
