"""Flow to the nearest cell: match the patch around each node of a mesh, from coarse to fine."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Rgba, words
from mdcore.compute.jit import bare_kernel, inline
from mdcore.compute.patch import PATCH, patch_gap
from mdcore.frames.low_res import NODE, RIM

LOOK_AROUND = (0, 4, 2, 2, 3)
"""For each level from the finest: every offset this near is tried, since a thin stem is lost in the level above."""

AGREEMENT, PARTING = 48, 12
"""A match must be twice as good to lie AGREEMENT cells from its neighbours in all. Each counts for up to PARTING."""

Moves = NDArray[np.int32]
"""node rows x node columns x (dx, dy)."""


def match(first: list[Rgba], second: list[Rgba], noise: float, expected: Field | None) -> Moves:
    """`expected` is a guess, at any resolution and in cells."""
    moves = np.zeros((*first[-1].shape[:2], 2), np.int32)
    for depth in reversed(range(len(first))):
        pair = words(first[depth]), words(second[depth]), round(2 * PATCH**2 * noise)  # what noise adds to a gap
        rows, columns = ((side - 2 * RIM) // NODE for side in pair[0].shape)
        moves = 2 * moves[:rows, :columns].repeat(2, 0).repeat(2, 1)[:rows, :columns]
        guessed = moves if expected is None else np.rint(cv2.resize(expected, (columns, rows)) / 2**depth)
        guesses = guessed.astype(np.int32)
        _sweep(pair, moves, guesses, False, LOOK_AROUND[depth])
        _sweep(pair, moves, guesses, True, 0)
    return moves


@inline
def _gap(pair: tuple, top: int, left: int, move: tuple) -> int:
    rows, columns = pair[0].shape
    row, column = min(max(top + move[1], 0), rows - PATCH), min(max(left + move[0], 0), columns - PATCH)
    return patch_gap(pair[0], top * columns + left, pair[1], row * columns + column, columns)


@inline
def _cost(pair: tuple, top: int, left: int, move: tuple, neighbours: tuple) -> int:
    """A product, so that where nothing matches well the neighbours count for more."""
    discord = AGREEMENT
    for dx, dy in neighbours:
        discord += min(abs(dx - move[0]) + abs(dy - move[1]), PARTING)
    return (_gap(pair, top, left, move) + pair[2]) * discord


@inline
def _move_at(moves: Moves, y: int, x: int) -> tuple:
    row, column = min(max(y, 0), moves.shape[0] - 1), min(max(x, 0), moves.shape[1] - 1)
    return np.int64(moves[row, column, 0]), np.int64(moves[row, column, 1])


@inline
def _likest(pair: tuple, top: int, left: int, centre: tuple, reach: int) -> tuple:
    best, least = centre, 1 << 30
    for dy in range(centre[1] - reach, centre[1] + reach + 1):
        for dx in range(centre[0] - reach, centre[0] + reach + 1):
            gap = _gap(pair, top, left, (dx, dy))
            if gap < least:
                best, least = (dx, dy), gap
    return best


@bare_kernel
def _sweep(pair: tuple, moves: Moves, guesses: Moves, backwards: bool, reach: int) -> None:
    """Each node tries its neighbours' moves, rest, its guess and the likest patch in reach, then walks downhill."""
    rows, columns, _ = moves.shape
    still = np.int64(0), np.int64(0)
    for row, column in np.ndindex(rows, columns):
        y, x = (rows - 1 - row, columns - 1 - column) if backwards else (row, column)
        top, left = RIM + NODE * y - (PATCH - NODE) // 2, RIM + NODE * x - (PATCH - NODE) // 2
        near = (
            _move_at(moves, y - 1, x),
            _move_at(moves, y + 1, x),
            _move_at(moves, y, x - 1),
            _move_at(moves, y, x + 1),
        )
        best = _move_at(moves, y, x)
        least, likest = _cost(pair, top, left, best, near), _likest(pair, top, left, best, reach) if reach else best
        for move in (still, _move_at(guesses, y, x), near[0], near[1], near[2], near[3], likest):
            cost = least if move == best else _cost(pair, top, left, move, near)
            if cost < least:
                best, least = move, cost
        for _ in range(NODE):
            dx, dy = best
            for move in ((dx - 1, dy), (dx + 1, dy), (dx, dy - 1), (dx, dy + 1)):
                cost = _cost(pair, top, left, move, near)
                if cost < least:
                    best, least = move, cost
            if best == (dx, dy):
                break
        moves[y, x, 0], moves[y, x, 1] = best
