"""What it costs to copy a pixel, in the guide's levels. Every solver and every device uses these."""

from mdcore.compute.cells import SUBPIXELS
from mdcore.compute.int32 import add, distance, least, level, mul, narrow, shift_down
from mdcore.compute.jit import inline

STRAY_COST = 8
"""For each pixel between a source and the scene point that belongs here. This makes the pass fit other layers."""

STRAY_LIMIT = 48
"""Flow can be wrong, so a much better colour wins however far it has strayed."""

DELAY_COST, SWAY_COST = 1, 4
"""What a frame costs for each frame between it and now, and for each pixel that the scene point has swayed in it.
With the second, neighbours draw on the same few frames and move alike, which keeps a soft matte smooth."""

SWAY_LIMIT = 16
"""In a plain sky flow is wild, and a dearer frame would be passed over for one of a visibly wrong colour."""


def stray_rate(cell: int) -> int:
    """STRAY_COST for 256 subpixels. Flow on coarser cells is less sure of each pixel."""
    return round(STRAY_COST * 256 / SUBPIXELS / cell**0.5)


@inline
def colour_cost(word: int, target: int) -> int:
    red, green = distance(level(word, 0), level(target, 0)), distance(level(word, 1), level(target, 1))
    return add(add(red, green), distance(level(word, 2), level(target, 2)))


@inline
def strayed(dx: int, dy: int, scene: tuple) -> int:
    """In subpixels, from a move to the scene point."""
    return add(distance(mul(dx, SUBPIXELS), scene[0]), distance(mul(dy, SUBPIXELS), scene[1]))


@inline
def eased(cost: int, firmness: int) -> int:
    return shift_down(mul(cost, firmness), 8)


@inline
def stray_cost(subpixels: int, rate: int) -> int:
    return least(shift_down(mul(subpixels, rate), 8), STRAY_LIMIT)


@inline
def frame_cost(dt: int, scene: tuple, rate: int) -> int:
    sway = shift_down(mul(strayed(0, 0, scene), narrow(rate * SWAY_COST // STRAY_COST)), 8)
    return add(mul(distance(dt, 0), DELAY_COST), least(sway, SWAY_LIMIT))


@inline
def detour_cost(move: tuple, scene: tuple, toll: int, rate: int, firmness: int) -> int:
    """What a source costs besides its colour. `toll` is the `frame_cost`, and `firmness` is as in `Target`."""
    return eased(add(stray_cost(strayed(move[0], move[1], scene), rate), toll), firmness)


@inline
def own_cost(word: int, target: int, stray: int, effect: int, leeway: int) -> int:
    """The cost of leaving a pixel alone, whose `stray_cost` is `stray`. Nothing beats it where there is no effect."""
    colour = colour_cost(word, target)
    return add(narrow(0) if (colour <= leeway) | (effect == 0) else colour, eased(stray, effect))
