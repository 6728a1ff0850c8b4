"""Compare two small squares of 8-bit RGBA pixels, in a form that LLVM turns into a few sum-of-differences steps."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mdcore.compute.vectors import llvm_call

PATCH = 8

_INT = ir.IntType(32)
_BYTES, _INTS = ir.VectorType(ir.IntType(8), 4 * PATCH), ir.VectorType(_INT, 4 * PATCH)


@intrinsic
def patch_gap(_: Any, first: Any, here: Any, second: Any, there: Any, columns: Any) -> Any:
    """The summed absolute difference. Pictures are contiguous uint32, with flat indices of the corners, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def row(picture: int, number: int) -> Any:
            data = context.make_array(signature.args[picture])(context, builder, arguments[picture]).data
            start = builder.add(arguments[picture + 1], builder.mul(arguments[4], arguments[4].type(number)))
            pointer = builder.bitcast(builder.gep(data, [start]), _BYTES.as_pointer())
            return builder.zext(builder.load(pointer, align=1), _INTS)

        differences = (builder.sub(row(0, number), row(2, number)) for number in range(PATCH))
        gaps = (llvm_call(builder, f"llvm.abs.v{4 * PATCH}i32", _INTS, d, ir.IntType(1)(0)) for d in differences)
        return llvm_call(builder, f"llvm.vector.reduce.add.v{4 * PATCH}i32", _INT, reduce(builder.add, gaps))

    return types.int32(first, types.intp, second, types.intp, types.intp), emit
