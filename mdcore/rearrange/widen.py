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
from mdcore.rearrange.costs import detour_cost, frame_cost, stray_rate
from mdcore.rearrange.target import Target

CLOSE_ENOUGH = 48
"""A block in which no pixel costs more than this keeps its sources."""


def widen(frames: list[Guide], target: Target, squares: int, choices: Choices) -> None:
    """Improve `choices` in place. Up to `squares` times, a block tries every place of the square in one more frame:
    the nearest in time to the source of its dearest pixel."""
    picture, steps = target.picture, target.steps
    pictures = addresses([*frames, picture], picture.shape, picture.dtype)
    nearest = np.argsort(np.abs(steps[:, None] - steps), kind="stable")
    rules = target.sway, stray_rate(target.cell), min(squares, len(steps))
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
    (sway, rate, squares), (_, rows, columns, _), width = rules, choices.shape, shape[1]
    (steps, nearest), costs, sources = order, choices[0], choices[1]
    for row in range(rows):
        for column in range(columns):
            lanes, corner = (row * columns + column) * LANES, (block_start(row, shape[0]), block_start(column, width))
            goal, used = block_at(pictures[-1], width, corner[0], corner[1]), 0
            for _ in range(squares):
                cost, source = kept = load(costs, lanes), load(sources, lanes)
                if dearest(cost) <= CLOSE_ENOUGH:
                    break
                slot = _first_unused(nearest[lowest(if_less(cost, dearest(cost), FULL, source)) // PLACES], used)
                used |= 1 << slot
                scene = scene_points[slot, 0, row, column], scene_points[slot, 1, row, column]
                frame, toll = pictures[slot], frame_cost(steps[slot], scene, rate)
                for y in range(SIDE):
                    for x in range(SIDE):
                        move = move_to(y, x, scene, corner, shape, sway)
                        detour = detour_cost(move, scene, toll, rate)
                        kept = tried(kept, goal, frame, width, corner, move, detour, slot * PLACES + y * SIDE + x)
                store(costs, lanes, kept[0])
                store(sources, lanes, kept[1])
