"""The default preset's full-size kernels, with a thread for each pixel. Each is the twin of the CPU's of its name."""

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from mdcore.compute.cells import Planes, at_pixel, placement
from mdcore.compute.cubic import TAPS, cubic_sample
from mdcore.compute.guide import UNUSABLE, Guide
from mdcore.compute.int32 import add, level, mul, narrow
from mdcore.rearrange.blocks import BLOCK, block_start, lane_of
from mdcore.rearrange.choices import MIDDLE, PLACES, SIDE, UNMOVED, Choices, left_alone, move_to
from mdcore.rearrange.costs import colour_cost, detour_cost, frame_cost, stray_rate
from mdcore.rearrange.target import Target
from mdcore.solvers.gpu.launch import OnCard, fetched, gpu_kernel, on_card, per_pixel, resident
from mdcore.trend.interpolate.morph import CONTROLS, FIRST_X, FIRST_Y, LAST_X, LAST_Y, MIX, morphed
from mdcore.trend.merge import SUMS, nearest, squared_rounding


def _cells(shape: tuple[int, ...], cell: int, stream: object) -> tuple[OnCard, OnCard]:
    return on_card(placement(shape[0], cell), stream), on_card(placement(shape[1], cell), stream)


def weighted_sums(guides: list[Guide], warps: Planes, cell: int) -> NDArray[np.int32]:
    stream, shape = cuda.per_thread_default_stream(), guides[0].shape
    out, planes = cuda.device_array((SUMS, *shape), np.int32, stream=stream), on_card(warps, stream)
    cells = _cells(shape, cell, stream)
    for number, guide in enumerate(guides):
        add_frame[per_pixel(shape, stream)](resident(guide, stream), number, planes, *cells, out)
    return fetched(out, stream)


@gpu_kernel
def add_frame(frame: OnCard, number: int, warps: OnCard, down: OnCard, across: OnCard, sums: OnCard) -> None:
    (x, y), (rows, columns) = cuda.grid(2), frame.shape
    if x >= columns or y >= rows:
        return
    dx, dy = at_pixel(warps[number, 0], y, x, down, across), at_pixel(warps[number, 1], y, x, down, across)
    weight, word = at_pixel(warps[number, 2], y, x, down, across), frame[nearest(y, dy, rows), nearest(x, dx, columns)]
    parts = level(word, 0), level(word, 1), level(word, 2), narrow(1), squared_rounding(dx), squared_rounding(dy)
    for part in range(SUMS):
        sums[part, y, x] = add(sums[part, y, x] if number else 0, mul(weight, parts[part]))


def morph(first: NDArray[np.int64], last: NDArray[np.int64], controls: Planes, cell: int) -> Guide:
    stream = cuda.per_thread_default_stream()
    pictures = (resident(picture, stream) for picture in (first, last, TAPS))
    out = cuda.device_array(first.shape, np.uint32, stream=stream)
    dissolve[per_pixel(first.shape, stream)](
        *pictures, on_card(controls, stream), *_cells(first.shape, cell, stream), out
    )
    return fetched(out, stream)


@gpu_kernel
def dissolve(
    first: OnCard, last: OnCard, taps: OnCard, controls: OnCard, down: OnCard, across: OnCard, out: OnCard
) -> None:
    x, y = cuda.grid(2)
    if x >= out.shape[1] or y >= out.shape[0]:
        return
    control = cuda.local.array(CONTROLS, np.int32)
    for plane in range(CONTROLS):
        control[plane] = at_pixel(controls[plane], y, x, down, across)
    early = cubic_sample(first, x, y, control[FIRST_X], control[FIRST_Y], taps)
    late = cubic_sample(last, x, y, control[LAST_X], control[LAST_Y], taps)
    out[y, x] = morphed(early, late, control[MIX])


def search(frames: list[Guide], target: Target) -> Choices:
    stream, blocks = cuda.per_thread_default_stream(), target.leeway.shape
    arrays = target.picture, target.scene_points, target.firmness, left_alone(frames[0], target)
    given = [on_card(array, stream) for array in arrays]
    for slot, (frame, dt) in enumerate(zip(frames, target.steps.tolist(), strict=True)):
        launch = search_frame[per_pixel((blocks[0] * BLOCK, blocks[1] * BLOCK), stream)]
        launch(resident(frame, stream), slot, dt, target.sway, stray_rate(target.cell), *given)
    return fetched(given[-1], stream)


@gpu_kernel
def search_frame(
    frame: OnCard,
    slot: int,
    dt: int,
    sway: int,
    rate: int,
    picture: OnCard,
    scene_points: OnCard,
    firmness: OnCard,
    choices: OnCard,
) -> None:
    across, down = cuda.grid(2)
    row, column, lane = down // BLOCK, across // BLOCK, lane_of(down % BLOCK, across % BLOCK)
    if row >= choices.shape[1] or column >= choices.shape[2]:
        return
    corner = block_start(row, frame.shape[0]), block_start(column, frame.shape[1])
    y, x = corner[0] + down % BLOCK, corner[1] + across % BLOCK
    scene = scene_points[slot, 0, row, column], scene_points[slot, 1, row, column]
    toll, first = frame_cost(dt, scene, rate), MIDDLE * SIDE + MIDDLE
    for place in (UNMOVED, first, first + 1, first + SIDE, first + SIDE + 1):
        dx, dy = move_to(place // SIDE, place % SIDE, scene, corner, frame.shape, sway)
        dx, dy = mul(dx, place != UNMOVED), mul(dy, place != UNMOVED)
        word = frame[y + dy, x + dx]
        cost = add(colour_cost(word, picture[y, x]), detour_cost((dx, dy), scene, toll, rate, firmness[row, column]))
        if cost < choices[0, row, column, lane] and not word & UNUSABLE:
            choices[0, row, column, lane], choices[1, row, column, lane] = cost, slot * PLACES + place
