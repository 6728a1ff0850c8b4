"""Find a card, and trust it only once it has given the CPU's numbers."""

import os
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from mdcore.compute.cubic import LANE_BITS
from mdcore.compute.guide import pack
from mdcore.errors import MdcoreError
from mdcore.geometry import Box
from mdcore.rearrange.target import Target
from mdcore.settings import Settings
from mdcore.solvers.belief.labels import make_labels
from mdcore.solvers.belief.pyramid import paper_problem
from mdcore.solvers.gpu import belief, pictures
from mdcore.solvers.kernels import CPU, Device
from mdcore.trend.interpolate.morph import CONTROLS


def _reporting_memory(function: Callable) -> Callable:
    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except Exception as error:
            # The driver's libraries raise several types for this, and all name it alike.
            if "OUT_OF_MEMORY" not in str(error):
                raise
            raise MdcoreError(
                "The GPU ran out of memory; close what else uses it, or run the same command with --device cpu."
            ) from error

    return call


def on_gpu(name: str) -> Device:
    kernels: tuple[Callable, ...] = pictures.weighted_sums, pictures.morph, pictures.search, belief.propagate
    return Device(name, *map(_reporting_memory, kernels))


def trial(device: Device, seed: int = 0) -> Iterator[NDArray]:
    """Each kernel's answer to a tiny random question."""
    random = np.random.default_rng(seed)
    levels = random.integers(300, 420, (3, 4, 5, 3))
    clip, effect = pack(levels), random.choice(np.array([0, 90, 255, 255], np.uint8), levels.shape[:3])
    frames, keys = list(clip), (levels << LANE_BITS * np.arange(3)).sum(-1)

    def planes(low: int, high: int, *shape: int) -> NDArray[np.int16]:
        return random.integers(low, high, (*shape, 2, 3), np.int16)

    yield device.weighted_sums(frames, planes(-40, 40, 3, 3), 2)
    yield device.morph(keys[0], keys[1], planes(-20, 60, CONTROLS), 2)
    steps = np.array([0, -1, 1], np.int32)
    leeway, firmness, scene_points = (it[..., :1, :2].copy() for it in (*planes(0, 257, 2), planes(-40, 40, 3, 2)))
    yield device.search(frames, Target(clip[1], effect[0], leeway, firmness, steps, scene_points, 2, 3))
    centres = random.integers(-1, 2, (3, 2, 2, 3), np.int16)
    problem = paper_problem(clip, Box(1, 1, 2, 2), effect[:, :2, :2].copy(), centres, 1e-3, Settings())
    yield device.propagate(problem, make_labels(1, 1), 2)


def card_name() -> str:
    return os.fsdecode(cuda.get_current_device().name)


def open_card() -> Device:
    remedy = "install or update the NVIDIA driver, or use --device cpu."
    if not cuda.is_available():
        raise MdcoreError(f"No usable NVIDIA card was found; {remedy}")
    try:
        device = on_gpu(card_name())
        matches = all(np.array_equal(*pair) for pair in zip(trial(device), trial(CPU), strict=True))
    except MdcoreError:
        raise
    except Exception as error:
        raise MdcoreError(f"The GPU failed a trial ({' '.join(str(error).split())[:200]}); {remedy}") from error
    if not matches:
        raise MdcoreError(f"The GPU's pixels differ from the CPU's; {remedy}")
    return device
