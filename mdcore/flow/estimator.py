"""The way in. Callers write `estimator.optical_flow`, so that a benchmark can put another method in its place."""

import numpy as np

from mdcore.compute.images import Field, upsampled
from mdcore.flow.patch_match import match
from mdcore.flow.refine import refine_mesh
from mdcore.frames.low_res import NODE, LowResFrame


def optical_flow(first: LowResFrame, second: LowResFrame, noise: float, expected: Field | None = None) -> Field:
    """Where each cell of the first picture is found in the second. `expected` is a guess, at any resolution."""
    mesh = match(first.pyramid, second.pyramid, noise, expected).astype(np.float32)
    mesh = refine_mesh(first.pyramid[0], second.pyramid[0], noise, mesh)
    return np.ascontiguousarray(upsampled(mesh, NODE, first.colour.shape))
