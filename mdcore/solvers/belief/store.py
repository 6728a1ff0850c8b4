"""Where messages are kept: in memory if they fit, otherwise in a memory-mapped scratch file.

Each label of each pixel has four numbers in place of six messages and a cost:

OWN     its own cost.
1, 2    each the sum of the two messages along one axis. A sweep needs only the other axes' sums, and overwrites the
        older one.
REPLY   the message from the next frame, which guides the pruning of the one sent there.

In the closing round, messages from pixels later in the scan are added to OWN, as equation 10 wants them, and the other
three take the messages from earlier pixels. The four then add up to the belief.
"""

import math
import mmap
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.vectors import aligned
from mdcore.errors import MdcoreError
from mdcore.solvers.belief.labels import Labels

OWN, REPLY, PARTS = 0, 3, 4
_BLOCK = 1 << 24

Store = Callable[[], NDArray[np.uint16]]
"""Gives PARTS x frames x rows x columns x labels, all 0 at first. Keep the array no longer than one slab's work."""


def store_shape(shape: tuple[int, ...], labels: Labels) -> tuple[int, ...]:
    return (PARTS, *shape, labels.places.shape[1])


def store_bytes(shape: tuple[int, ...], labels: Labels) -> int:
    return 2 * math.prod(store_shape(shape, labels))


@contextmanager
def message_store(shape: tuple[int, ...], labels: Labels, scratch: Path | None) -> Iterator[Store]:
    """In a file in the folder `scratch`, or in memory for None."""
    if scratch is None:
        values = aligned(store_shape(shape, labels))
        yield lambda: values
        return
    # The file has no name, so the system removes it however the process ends.
    with tempfile.TemporaryFile(dir=scratch, buffering=0) as file:
        _reserve(file, store_bytes(shape, labels), scratch)

        def mapped() -> NDArray[np.uint16]:
            """Each caller gets a mapping of its own, whose pages leave the process when it is dropped."""
            return np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint16).reshape(store_shape(shape, labels))

        yield mapped


def _reserve(file: IO[bytes], size: int, scratch: Path) -> None:
    """A mapped page that finds no room on the disk kills the process, so all the room is taken first."""
    try:
        if hasattr(os, "posix_fallocate"):
            with _turn_in(scratch):
                os.posix_fallocate(file.fileno(), 0, size)
        else:  # macOS and Windows
            while left := size - file.tell():
                file.write(bytes(min(left, _BLOCK)))
    except OSError as error:
        raise MdcoreError(
            f"The messages need {size / 1e9:.1f} GB of scratch in {scratch}: {error.strerror}. Run this again when "
            "there is room, name another folder with --scratch, or allow more --memory."
        ) from None


@contextmanager
def _turn_in(folder: Path) -> Iterator[None]:
    """Two runs that reserve at the same moment could each get half, and both fail."""
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # a network disk may not lock folders
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
