"""Keep a process's size level over a long shot. glibc's heap otherwise keeps all that each thread once needed."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """What one thread frees, any other can then use. This is process-wide, so only the command asks for it."""
    # Off Linux, libc_ver reads the interpreter's file, which may be a shim.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    import psutil  # not above: every command loads this module, and doctor must outlive a broken psutil

    if hasattr(psutil, "heap_trim"):  # not with musl
        psutil.heap_trim()
