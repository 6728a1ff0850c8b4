"""Let a kernel read from many separate frames without stacking them, which would copy the whole window each time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray


def addresses(frames: Sequence[NDArray | None], shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[np.int64]:
    """Where each frame lies, or 0 for None. The caller keeps the frames alive while a kernel runs.

    The kernel reads them blindly, as contiguous arrays of this shape and type, so any other is refused.
    """
    for frame in frames:
        if frame is not None and ((frame.shape, frame.dtype) != (shape, dtype) or not frame.flags.c_contiguous):
            raise ValueError(
                f"A frame is {frame.dtype} of shape {frame.shape} with strides {frame.strides}, "
                f"and the kernel reads contiguous {np.dtype(dtype)} of shape {shape}."
            )
    return np.array([0 if frame is None else frame.ctypes.data for frame in frames], np.int64)


@intrinsic
def word_at(_: Any, address: Any, index: Any, like: Any) -> Any:
    """Element `index` of the frame at `address`, whose elements have the type of the array `like`."""

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_data_type(like.dtype)
        start = builder.inttoptr(arguments[0], element.as_pointer())
        position = context.cast(builder, arguments[1], index, address)
        return builder.load(builder.gep(start, [position]), align=1)

    return like.dtype(address, index, like), load
