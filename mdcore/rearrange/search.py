"""Give each pixel its cheapest source. In each nearby frame it tries its own place and four at its scene point."""

from numpy.typing import NDArray

from mdcore.compute.cells import Planes
from mdcore.compute.guide import Guide
from mdcore.compute.jit import bare_kernel
from mdcore.compute.pointers import addresses
from mdcore.compute.vectors import LANES, load, store
from mdcore.rearrange.blocks import block_at, block_start
from mdcore.rearrange.choices import MIDDLE, PLACES, SIDE, UNMOVED, Choices, dearest, left_alone, move_to, tried
from mdcore.rearrange.costs import detour_cost, eased, frame_cost, stray_rate
from mdcore.rearrange.target import Target


def search(frames: list[Guide], target: Target) -> Choices:
    """`frames` are those of `target.steps`."""
    choices, picture = left_alone(frames[0], target), target.picture
    pictures = addresses([*frames, picture], picture.shape, picture.dtype)
    rules = target.sway, stray_rate(target.cell), target.firmness
    _search(pictures, picture.shape, target.steps, target.scene_points, rules, choices)
    return choices


@bare_kernel
def _search(
    pictures: NDArray, shape: tuple, steps: NDArray, scene_points: Planes, rules: tuple, choices: Choices
) -> None:
    """The target's picture comes after the frames. A row of blocks meets one frame at a time, to stay in the cache."""
    costs, sources, (_, rows, columns, _), width = choices[0], choices[1], choices.shape, shape[1]
    sway, rate, firmness = rules
    for row in range(rows):
        for slot in range(len(steps)):
            frame, across, down = pictures[slot], scene_points[slot, 0, row], scene_points[slot, 1, row]
            for column in range(columns):
                scene, lanes = (across[column], down[column]), (row * columns + column) * LANES
                kept, toll = (load(costs, lanes), load(sources, lanes)), frame_cost(steps[slot], scene, rate)
                firm = firmness[row, column]
                if dearest(kept[0]) <= eased(toll, firm):
                    continue
                corner = block_start(row, shape[0]), block_start(column, width)
                goal, detour = block_at(pictures[-1], width, *corner), detour_cost((0, 0), scene, toll, rate, firm)
                kept = tried(kept, goal, frame, width, corner, (0, 0), detour, slot * PLACES + UNMOVED)
                for y in range(MIDDLE, MIDDLE + 2):
                    for x in range(MIDDLE, MIDDLE + 2):
                        move = move_to(y, x, scene, corner, shape, sway)
                        detour = detour_cost(move, scene, toll, rate, firm)
                        kept = tried(kept, goal, frame, width, corner, move, detour, slot * PLACES + y * SIDE + x)
                store(costs, lanes, kept[0])
                store(sources, lanes, kept[1])
