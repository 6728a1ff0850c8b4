"""The paper's energy on one tile of one shot, solved from coarse to fine."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.guide import UNUSABLE, Guide, pack, unpack
from mdcore.compute.jit import kernel
from mdcore.geometry import Box, Displacement
from mdcore.settings import MAX_SPACE_OFFSET, MAX_TIME_OFFSET, Settings
from mdcore.solvers.belief.edges import edge_weights
from mdcore.solvers.belief.energy import Problem, fixed_alpha


def solve_pyramid(
    sources: Guide,
    box: Box,
    effect: NDArray[np.uint8],
    beta: float,
    settings: Settings,
    run: Callable[[Problem], Displacement],
) -> Displacement:
    """For `box` of the frames `sources`; `effect` covers the box. Its corner lies on the coarsest level's grid."""

    def at_level(depth: int, sources: Guide, box: Box, effect: NDArray[np.uint8]) -> Displacement:
        centres = np.zeros((*effect.shape, 3), np.int16)
        if depth + 1 < settings.levels:
            half = Box(box.left // 2, box.top // 2, (box.width + 1) // 2, (box.height + 1) // 2)
            coarse = at_level(depth + 1, coarser(sources), half, np.ascontiguousarray(effect[::2, ::2, ::2]))
            _double(coarse, centres)
        return run(paper_problem(sources, box, effect, centres, beta, settings, depth))

    return at_level(0, sources, box, effect)


def coarser(sources: Guide) -> Guide:
    """Blurred in space but only sampled in time: a time-lapse is aliased in time, so a blur there would make ghosts."""
    return np.array([pack(cv2.pyrDown(unpack(frame).astype(np.uint16))) for frame in sources[::2]])


@kernel
def _double(coarse: Displacement, out: Displacement) -> None:
    """Interpolate linearly along each axis, and multiply by 2."""
    frames, rows, columns, _ = coarse.shape
    for t in range(out.shape[0]):
        for y in range(out.shape[1]):
            for x in range(out.shape[2]):
                for part in range(3):
                    total = 0
                    for u in (t // 2, min((t + 1) // 2, frames - 1)):
                        for v in (y // 2, min((y + 1) // 2, rows - 1)):
                            total += coarse[u, v, x // 2, part] + coarse[u, v, min((x + 1) // 2, columns - 1), part]
                    out[t, y, x, part] = np.sign(total) * ((abs(total) + 2) // 4)


def paper_problem(
    sources: Guide,
    box: Box,
    effect: NDArray[np.uint8],
    centres: Displacement,
    beta: float,
    settings: Settings,
    depth: int = 0,
) -> Problem:
    """Equations 5 to 8. `centres` are moved, in place, to the nearest allowed."""
    sway, reach = (settings.sway or MAX_SPACE_OFFSET) >> depth, MAX_TIME_OFFSET >> depth
    _make_allowed(centres, sources, box.left, box.top, effect, sway, reach)
    target = np.ascontiguousarray(sources[:, *box.slices])
    smoothness = edge_weights(target, settings.gamma, beta)
    origin, alpha = (box.left, box.top, 0), fixed_alpha(settings.alpha)
    return Problem(sources, origin, target, centres, smoothness, effect, alpha, sway, reach)


@kernel
def _make_allowed(
    centres: Displacement, sources: Guide, left: int, top: int, effect: NDArray, sway: int, reach: int
) -> None:
    frames, rows, columns = sources.shape
    for t in range(centres.shape[0]):
        for y in range(centres.shape[1]):
            for x in range(centres.shape[2]):
                dx = min(max(centres[t, y, x, 0], -sway, -left - x), sway, columns - 1 - left - x)
                dy = min(max(centres[t, y, x, 1], -sway, -top - y), sway, rows - 1 - top - y)
                dt = min(max(centres[t, y, x, 2], -reach, -t), reach, frames - 1 - t)
                if not effect[t, y, x] or sources[t + dt, top + y + dy, left + x + dx] & UNUSABLE:
                    dx = dy = dt = 0
                centres[t, y, x, 0], centres[t, y, x, 1], centres[t, y, x, 2] = dx, dy, dt
