"""Sixteen unsigned 16-bit numbers at once, for loops too short or too tangled for the compiler to vectorise.

The arithmetic takes vectors or plain numbers, so a cost is written once: the CPU gives it vectors, and each GPU thread
gives it one number. LLVM picks the instructions, so this runs on any processor.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import ArrayLike, NDArray

from mdcore.compute import int32

LANES = 16
FULL = 0xFFFF

Vector = Any
"""Inside a kernel: a vector, or one number from 0 to FULL."""

_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_SHORTS = ir.VectorType(_SHORT, LANES)


def aligned(shape: tuple[int, ...], values: ArrayLike = 0) -> NDArray[np.uint16]:
    """An array that starts on a cache line, so that no aligned vector in it straddles two."""
    size, line = math.prod(shape), 2 * LANES
    room = np.zeros(size + line, np.uint16)
    start = -room.ctypes.data // room.itemsize % line
    out = room[start : start + size].reshape(shape)
    if np.any(values):  # zeros are left to the system, which hands out pages as they are touched
        out[...] = values
    return out


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("mdcore.Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _SHORTS)


VECTOR = _VectorType()


def llvm_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _as_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    def spread(value: Any, kind: Any) -> Any:
        empty = ir.Constant(_SHORTS, ir.Undefined)
        first = builder.insert_element(empty, context.cast(builder, value, kind, types.uint16), _INT(0))
        return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, LANES), None))

    pairs = zip(arguments, signature.args, strict=True)
    return [value if kind == VECTOR else spread(value, kind) for value, kind in pairs]


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), _SHORTS.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """From a contiguous uint16 array. Nothing is checked: the index may even be negative."""
    return VECTOR(array, index), lambda *call: call[1].load(_address(*call), align=2)


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def write(*call: Any) -> None:
        call[1].store(call[3][2], _address(*call), align=2)

    return types.void(array, index, VECTOR), write


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching from memory what will be loaded soon. Harmless past the array's end."""

    def hint(*call: Any) -> None:
        llvm_call(call[1], "llvm.prefetch.p0", ir.VoidType(), _address(*call), _INT(0), _INT(3), _INT(1))

    return types.void(array, index), hint


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return VECTOR(value), lambda *call: _as_vectors(*call)[0]


@intrinsic
def lowest(_: Any, values: Any) -> Any:
    return types.uint16(VECTOR), lambda *call: llvm_call(call[1], "llvm.vector.reduce.umin.v16i16", _SHORT, *call[3])


@intrinsic
def if_less(_: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    def choose(*call: Any) -> Any:
        builder, vectors = call[1], _as_vectors(*call)
        return builder.select(builder.icmp_unsigned("<", *vectors[:2]), *vectors[2:])

    return VECTOR(first, second, then, otherwise), choose


def _lanewise[Function: Callable[..., Any]](emit: Callable[[Any, Any, Any], Any]) -> Callable[[Function], Function]:
    """Give a function of two numbers a vector form, for when either argument is a vector."""

    @intrinsic
    def on_vectors(_: Any, first: Any, second: Any) -> Any:
        return VECTOR(first, second), lambda *call: emit(call[1], *_as_vectors(*call))

    def vector_form(first: Vector, second: Vector) -> Vector:
        return on_vectors(first, second)

    def register(on_numbers: Function) -> Function:
        def choose(first: Vector, second: Vector) -> Any:
            return vector_form if VECTOR in (first, second) else on_numbers

        overload(on_numbers, target="generic", jit_options={"forceinline": True})(choose)
        return on_numbers

    return register


def _llvm(name: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, first, second: llvm_call(builder, f"llvm.{name}.v16i16", _SHORTS, first, second)


@_lanewise(_llvm("uadd.sat"))
def plus(first: Vector, second: Vector) -> Vector:
    """Stops at FULL."""
    return int32.least(int32.add(first, second), FULL)


@_lanewise(lambda builder, first, second: builder.add(first, second))
def wrapped_plus(first: Vector, second: Vector) -> Vector:
    """Starts again at 0 after FULL, so it also adds signed numbers."""
    return int32.add(first, second) & FULL


@_lanewise(_llvm("usub.sat"))
def minus(first: Vector, second: Vector) -> Vector:
    """Stops at 0."""
    return int32.most(int32.sub(first, second), 0)


@_lanewise(_llvm("umin"))
def lesser(first: Vector, second: Vector) -> Vector:
    return int32.least(first, second)


@_lanewise(lambda builder, first, second: builder.mul(first, second))
def times(first: Vector, second: Vector) -> Vector:
    """A vector keeps only the low 16 bits of each product."""
    return int32.mul(first, second)


@_lanewise(lambda builder, first, second: builder.and_(first, second))
def both(first: Vector, second: Vector) -> Vector:
    """The bits that are set in both."""
    return int32.narrow(first & second)


@_lanewise(lambda builder, first, second: builder.lshr(first, second))
def halved(first: Vector, second: Vector) -> Vector:
    """`first`, halved `second` times."""
    return int32.shift_down(first, second)


@_lanewise(lambda builder, *pair: llvm_call(builder, "llvm.abs.v16i16", _SHORTS, builder.sub(*pair), ir.IntType(1)(0)))
def gap(first: Vector, second: Vector) -> Vector:
    """How far apart two numbers under 32768 are."""
    return int32.distance(first, second)


@_lanewise(lambda builder, *pair: builder.mul(*[builder.sub(*pair)] * 2))
def squared_gap(first: Vector, second: Vector) -> Vector:
    """Of two numbers under 256."""
    return int32.mul(int32.sub(first, second), int32.sub(first, second))
