"""How much memory a run may count on."""

from contextlib import suppress
from pathlib import Path

import psutil

GB = 1e9

LIBRARY_BYTES = 400_000_000
"""What a process takes before it holds any frame."""

_SHARE_OF_FREE = 0.8


def free_memory() -> int:
    """A container sees the whole machine's memory, but is killed at its own limit."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free


def memory_budget(allowed: float | None) -> float:
    """In gigabytes: what is `allowed`, or else most of what is free."""
    return allowed or _SHARE_OF_FREE * free_memory() / GB
