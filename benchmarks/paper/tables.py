"""The paper's energy as plain float32 tables, which the rival solvers share. Pixels are numbered in scan order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import unpack
from mdcore.solvers.belief.energy import ALPHA_BITS, SCALE, Problem
from mdcore.solvers.belief.labels import Labels

FORBIDDEN = 1e7


class Tables(NamedTuple):
    shape: tuple[int, int, int]
    sizes: tuple[int, int, int]
    box: NDArray[np.float32]
    """(dx, dy, dt) x labels, from the search centre."""
    centres: NDArray[np.float32]
    colours: NDArray[np.float32]
    """pixels x 3 x labels."""
    own: NDArray[np.float32]
    weights: NDArray[np.float32]
    """pixels x axes: gamma x lambda of the edge from the pixel before."""
    alpha: np.float32


def tabulate(problem: Problem, labels: Labels) -> Tables:
    """For a problem that covers its whole clip."""
    frames, rows, columns = problem.target.shape
    clip, box = unpack(problem.sources).astype(np.float32) / 4, labels.places[:, : labels.real].astype(int)
    box -= np.array(labels.sizes)[:, None] // 2
    middles = np.indices((frames, rows, columns)).reshape(3, -1) + problem.centres.reshape(-1, 3).T[::-1]
    colours = np.empty((labels.real, problem.target.size, 3), np.float32)
    own = np.empty(colours.shape[:2], np.float32)
    for label, move in enumerate(box.T):
        at = middles + move[::-1, None]
        nearest = np.clip(at, 0, np.array([[frames], [rows], [columns]]) - 1)
        colours[label] = clip[tuple(nearest)]
        own[label] = np.where((at == nearest).all(0), np.abs(colours[label] - clip.reshape(-1, 3)).sum(1), FORBIDDEN)
    return Tables(
        (frames, rows, columns),
        labels.sizes,
        box.astype(np.float32),
        problem.centres.reshape(-1, 3).astype(np.float32),
        colours.transpose(1, 2, 0).copy(),
        own.T.copy(),
        problem.smoothness.reshape(-1, 3).astype(np.float32) / np.float32(SCALE),
        np.float32(problem.alpha / (SCALE << ALPHA_BITS)),
    )


def as_displacement(tables: Tables, chosen: NDArray) -> NDArray[np.int16]:
    return (tables.centres + tables.box.T[chosen.ravel()]).astype(np.int16).reshape(*tables.shape, 3)
