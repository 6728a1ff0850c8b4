"""Pictures as the candidates are compared: on nodes of two cells each way, patch by patch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Plane, Rgba, blur, downsampled, grey, local_mse

NODE_CELLS = 2

PATCH_SIGMA = 1.4
"""In nodes: the size of a patch."""

TOLERANCE = 20
"""In variances of the noise: a frame that differs from a patch by this much bears it out by half."""

LIKENESS = 0.2
"""In contrasts: a patch that is this far from every frame, besides noise, is half unreal."""


@dataclass(frozen=True)
class Patches:
    colour: Rgba
    detail: Plane
    """The brightness, less its surroundings'."""
    contrast: Plane
    """The root mean square of that, in 8-bit levels."""


def patches_of(picture: Rgba, cells: int = NODE_CELLS) -> Patches:
    """`picture` has so many pixels to a node."""
    colour = downsampled(picture, cells)
    brightness = grey(colour)
    detail = brightness - blur(brightness, 3)
    return Patches(colour, detail, np.sqrt(blur(detail * detail, PATCH_SIGMA)))


def on_nodes(field: Field) -> Field:
    """From cells, both its places and its unit. Flow has no finer detail, since its mesh is coarser still."""
    return downsampled(field, NODE_CELLS) * np.float32(1 / NODE_CELLS)


def patch_error(first: Rgba, second: Rgba) -> Plane:
    """In squared 8-bit levels."""
    return blur(local_mse(first, second, 1), PATCH_SIGMA)


def outlier_weight(error: NDArray, noise: float) -> NDArray:
    """From 0 where a `patch_error` is only noise, to 1 where the patches show different things."""
    squared = np.square(error / np.float32(TOLERANCE * noise**2))
    return squared / (1 + squared)


def unreality(picture: Patches, details: list[Plane], noise: float) -> Plane:
    """From 0 to 1: how unlike its detail is to the likest of these, which are those of real frames."""
    least = np.min([blur((picture.detail - detail) ** 2, PATCH_SIGMA) for detail in details], axis=0)
    return least / (least + (np.float32(1.5 * noise) + np.float32(LIKENESS) * picture.contrast) ** 2)
