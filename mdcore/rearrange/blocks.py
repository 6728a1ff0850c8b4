"""Sources are searched in blocks of 4 x 4 pixels that share their scene points. A block fills one vector."""

from typing import Any

import cv2
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mdcore.compute.cells import Planes
from mdcore.compute.guide import UNUSABLE
from mdcore.compute.int32 import least, mul, sub
from mdcore.compute.jit import inline
from mdcore.compute.vectors import LANES, VECTOR, Vector, both, halved, plus, times

BLOCK = 4


def on_blocks(planes: Planes, cell: int, shape: tuple[int, ...]) -> Planes:
    """From cells to the blocks of a picture of this shape. Any axes may come before the rows."""
    if cell == BLOCK:
        return planes
    rows, columns = (-(-side // BLOCK) for side in shape)
    out, rim = np.empty((*planes.shape[:-2], rows, columns), np.int16), BLOCK // cell + 1
    for place in np.ndindex(planes.shape[:-2]):
        padded = cv2.copyMakeBorder(planes[place], 0, rim, 0, rim, cv2.BORDER_REPLICATE)
        out[place] = cv2.resize(padded, None, fx=cell / BLOCK, fy=cell / BLOCK)[:rows, :columns]
    return out


@inline
def block_start(number: int, size: int) -> int:
    """Along one axis. A last block that would stick out overlaps the one before."""
    return least(mul(number, BLOCK), sub(size, BLOCK))


@inline
def lane_of(row: int, column: int) -> int:
    """Where a block's pixel lies in a vector: the upper half of the block in the even lanes, which needs no shuffle."""
    return 2 * (row % 2 * BLOCK + column) + row // 2


@intrinsic
def _halves_at(_: Any, address: Any, columns: Any) -> Any:
    """The low and the high 16 bits of the words of a block."""
    word, shorts = ir.IntType(32), ir.VectorType(ir.IntType(16), LANES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def row(number: int) -> Any:
            start = builder.add(arguments[0], builder.mul(arguments[1], arguments[1].type(4 * number)))
            return builder.load(builder.inttoptr(start, ir.VectorType(word, BLOCK).as_pointer()), align=4)

        def picked(first: Any, second: Any, lanes: list[int]) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(word, len(lanes))(lanes))

        upper, lower = (picked(row(top), row(top + 1), list(range(2 * BLOCK))) for top in (0, 2))
        alternate, bits = [lane + lane % 2 * LANES for lane in range(LANES)], upper.type([16] * 2 * BLOCK)
        pairs = (upper, builder.shl(lower, bits)), (builder.lshr(upper, bits), lower)
        halves = [picked(builder.bitcast(a, shorts), builder.bitcast(b, shorts), alternate) for a, b in pairs]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(VECTOR, 2)(types.int64, types.int64), emit


@inline
def block_at(frame: int, columns: int, top: int, left: int) -> tuple[Vector, Vector, Vector, Vector]:
    """Of the guide at this address: red, green, blue, and a cost that rules out an unusable pixel. Unchecked."""
    low, high = _halves_at(frame + 4 * (top * columns + left), columns)
    green = plus(halved(low, 10), times(both(high, 15), 64))
    return both(low, 1023), green, both(halved(high, 4), 1023), both(high, UNUSABLE >> 16)
