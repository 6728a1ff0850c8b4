"""Look further for the pixels that the search left far from their colour. They would show as speckle."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import Planes
from mdcore.compute.guide import Guide
from mdcore.compute.jit import bare_kernel, inline
from mdcore.compute.pointers import addresses
from mdcore.compute.vectors import FULL, LANES, if_less, load, lowest, store
from mdcore.rearrange.blocks import block_at, block_start
from mdcore.rearrange.choices import PLACES, SIDE, Choices, dearest, move_to, tried
from mdcore.rearrange.costs import STRAY_LIMIT, detour_cost, eased, frame_cost, stray_rate
from mdcore.rearrange.target import Target

GRAIN, CLOSE_ENOUGH = 12, 40
"""A block keeps its sources if no pixel costs more than the first, plus the second as eased by its firmness."""


def widen(frames: list[Guide], target: Target, squares: int, choices: Choices) -> None:
    """Improve `choices` in place. Up to `squares` times, a block tries the whole square in one more frame: the nearest
    in time to the source of its dearest pixel. It then does the same with the spread square, for what is still far off.
    """
    picture, steps = target.picture, target.steps
    pictures = addresses([*frames, picture], picture.shape, picture.dtype)
    nearest = np.argsort(np.abs(steps[:, None] - steps), kind="stable")
    rules = target.sway, stray_rate(target.cell), min(squares, len(steps)), target.firmness
    _widen(pictures, picture.shape, (steps, nearest), target.scene_points, rules, choices)


@inline
def _first_unused(slots: NDArray, used: int) -> int:
    """`used` has a bit for each slot."""
    rank = 0
    while used >> slots[rank] & 1:
        rank += 1
    return slots[rank]


@bare_kernel
def _widen(pictures: NDArray, shape: tuple, order: tuple, scene_points: Planes, rules: tuple, choices: Choices) -> None:
    (sway, rate, squares, firmness), (_, rows, columns, _), width = rules, choices.shape, shape[1]
    (steps, nearest), costs, sources = order, choices[0], choices[1]
    for row, column, is_spread in np.ndindex(rows, columns, 2):
        lanes, firm, used = (row * columns + column) * LANES, firmness[row, column], 0
        for _ in range(squares):
            cost, source = kept = load(costs, lanes), load(sources, lanes)
            if dearest(cost) <= GRAIN + eased(CLOSE_ENOUGH + is_spread * STRAY_LIMIT, firm):
                break
            slot = _first_unused(nearest[lowest(if_less(cost, dearest(cost), FULL, source)) // PLACES], used)
            used |= 1 << slot
            scene = scene_points[slot, 0, row, column], scene_points[slot, 1, row, column]
            corner, toll = (
                (block_start(row, shape[0]), block_start(column, width)),
                frame_cost(steps[slot], scene, rate),
            )
            frame, goal = pictures[slot], block_at(pictures[-1], width, corner[0], corner[1])
            for y in range(is_spread * SIDE, is_spread * SIDE + SIDE):
                for x in range(SIDE):
                    move = move_to(y, x, scene, corner, shape, sway)
                    detour = detour_cost(move, scene, toll, rate, firm)
                    kept = tried(kept, goal, frame, width, corner, move, detour, slot * PLACES + y * SIDE + x)
            store(costs, lanes, kept[0])
            store(sources, lanes, kept[1])
