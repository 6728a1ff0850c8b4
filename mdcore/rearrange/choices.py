"""Each pixel's cheapest source so far, while the search runs."""

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.cells import SUBPIXEL_BITS
from mdcore.compute.int32 import add, clamp, least, most, shift_down, sub
from mdcore.compute.jit import bare_kernel, inline
from mdcore.compute.vectors import FULL, LANES, Vector, gap, if_less, lesser, lowest, minus, plus
from mdcore.geometry import Displacement
from mdcore.rearrange.blocks import BLOCK, block_at, block_start, lane_of
from mdcore.rearrange.costs import eased, own_cost, stray_cost, stray_rate, strayed
from mdcore.rearrange.target import Target

Choices = NDArray[np.uint16]
"""(cost, source) x block rows x block columns x lanes. A source is PLACES times its frame's slot, plus its place."""

SIDE = 8
"""Of the square of places around a block's scene point, which are numbered in reading order."""

MIDDLE = SIDE // 2 - 1
"""The scene point lies between this row or column of the square and the next."""

UNMOVED, PLACES = 2 * SIDE * SIDE, 4 * SIDE * SIDE
"""A second square follows, spread out over the whole reach, and then the block's own place."""


def left_alone(own: NDArray, target: Target) -> Choices:
    choices = np.empty((2, *target.leeway.shape, LANES), np.uint16)
    pictures = own, target.picture, target.effect
    _own_costs(pictures, target.leeway, target.firmness, target.scene_points[0], stray_rate(target.cell), choices[0])
    choices[1] = UNMOVED
    return choices


@bare_kernel
def _own_costs(pictures: tuple, leeway: NDArray, firmness: NDArray, scene: NDArray, rate: int, out: NDArray) -> None:
    own, goal, effect = pictures
    for row, column in np.ndindex(leeway.shape):
        top, left = np.uint64(block_start(row, len(own))), np.uint64(block_start(column, own.shape[1]))
        stray = stray_cost(strayed(0, 0, (scene[0, row, column], scene[1, row, column])), rate)
        stray = eased(stray, int(firmness[row, column]))
        for y in range(BLOCK):
            for x in range(BLOCK):
                pixel = top + np.uint64(y), left + np.uint64(x)
                cost = own_cost(own[pixel], goal[pixel], stray, effect[pixel], int(leeway[row, column]))
                out[row, column, lane_of(y, x)] = cost


@inline
def _offset(step: int, scene: int, start: int, size: int, sway: int) -> int:
    wanted = add(shift_down(scene, SUBPIXEL_BITS), step)
    return clamp(wanted, most(-start, -sway), least(size - BLOCK - start, sway))


@inline
def move_to(row: int, column: int, scene: tuple, corner: tuple, shape: tuple, sway: int) -> tuple[int, int]:
    """(dx, dy) of a place in the square, or of the nearest that is in reach and keeps the block in the frame.

    `corner` is the block's top and left.
    """
    stride = 1 if row < SIDE else max(2, 2 * sway // SIDE)
    across, down = (column - MIDDLE) * stride, (row % SIDE - MIDDLE) * stride
    return _offset(across, scene[0], corner[1], shape[1], sway), _offset(down, scene[1], corner[0], shape[0], sway)


@inline
def tried(
    kept: tuple, goal: tuple, frame: int, columns: int, corner: tuple, move: tuple, detour: int, source: int
) -> tuple:
    """A block's costs and sources, with this one where it is cheaper. `detour` is what it costs besides colour."""
    red, green, blue, unusable = block_at(frame, columns, corner[0] + move[1], corner[1] + move[0])
    cost = plus(plus(gap(red, goal[0]), gap(green, goal[1])), plus(gap(blue, goal[2]), plus(unusable, detour)))
    return lesser(cost, kept[0]), if_less(cost, kept[0], source, kept[1])


@inline
def dearest(costs: Vector) -> int:
    return sub(FULL, lowest(minus(FULL, costs)))


def displacement_of(choices: Choices, target: Target) -> Displacement:
    out = np.empty((*target.picture.shape, 3), np.int16)
    _decode(choices[1], target.steps, target.scene_points, target.sway, out)
    return out


@bare_kernel
def _decode(sources: NDArray, steps: NDArray, scene_points: NDArray, sway: int, out: Displacement) -> None:
    shape = out.shape[:2]
    for row, column in np.ndindex(sources.shape[:2]):
        corner = block_start(row, shape[0]), block_start(column, shape[1])
        for y in range(BLOCK):
            for x in range(BLOCK):
                source = sources[row, column, lane_of(y, x)]
                slot, place = np.uint64(source // PLACES), source % PLACES
                scene = scene_points[slot, 0, row, column], scene_points[slot, 1, row, column]
                (dx, dy), moves = move_to(place // SIDE, place % SIDE, scene, corner, shape, sway), place != UNMOVED
                pixel = out[np.uint64(corner[0] + y), np.uint64(corner[1] + x)]
                pixel[0], pixel[1], pixel[2] = dx * moves, dy * moves, steps[slot]
