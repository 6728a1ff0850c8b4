"""Refuse a job that memory or the disk cannot hold, before it starts."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from mdcore.compute.tasks import usable_cores
from mdcore.errors import MdcoreError
from mdcore.job.job import Job
from mdcore.media.clip import Source
from mdcore.settings import Resources, Settings
from mdcore.solvers.paper import paper_needs
from mdcore.solvers.plan import Plan, paper_blocks
from mdcore.solvers.solve import memory_needed

GB = 1e9


def within_memory(source: Source, settings: Settings, resources: Resources) -> Resources:
    """The resources, with fewer threads if that is what it takes to fit."""
    budget, tiles = resources.memory * GB if resources.memory else free_memory(), 0
    if settings.preset == "paper":
        plan = Plan(blocks=paper_blocks(source.shape, settings))
        tiles = paper_needs(source.shape, settings, plan, resources.model_copy(update={"memory": budget / GB})).memory
    for threads in range(resources.threads or usable_cores(), 0, -1):
        fewer = resources.model_copy(update={"threads": threads})
        if (needed := max(tiles, memory_needed(source.shape, settings, fewer, source.layout.frame_bytes))) <= budget:
            return fewer
    remedy = "use fewer frames" if needed == tiles else "lower --time-scale"
    raise MdcoreError(
        f"This job needs about {needed / GB:.1f} GB of memory, and {budget / GB:.1f} GB is "
        f"{'allowed' if resources.memory else 'free'}; {remedy}, use smaller frames or raise --memory."
    )


def free_memory() -> int:
    """A container sees the whole machine's memory, but is killed at its own limit."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free


def plate_bytes(source: Source, extension: str) -> float:
    """About what one frame takes when it is written again."""
    path = source.folder / source.files[len(source.files) // 2]
    if path.suffix == extension:
        return path.stat().st_size
    return source.layout.frame_bytes * {".jpg": 0.1, ".png": 0.5}.get(extension, 1)


def job_bytes(job: Job, frames: int) -> float:
    canvas = job.source.layout.canvas
    pixels, plate = canvas.width * canvas.height, plate_bytes(job.source, job.extension)
    sizes = {"plate": plate, "trend": plate, "displacement": pixels, "removed": 4 * pixels, "stmap": 2 * pixels}
    share = job.settings.crop[2] * job.settings.crop[3] / pixels if job.settings.crop else 1
    return frames * share * sum(sizes[layer] for layer in job.layers)


def bytes_freed(paths: Iterable[Path]) -> int:
    """By removing them. A file that has a second name frees nothing."""
    return sum(found.st_size for found in map(Path.lstat, paths) if found.st_nlink == 1)


def check_disk(folder: Path, needed: float, freed: int = 0) -> None:
    if needed > (free := shutil.disk_usage(folder).free + freed):
        raise MdcoreError(
            f"The frames need about {needed / GB:.2f} GB in {folder}, and {free / GB:.2f} GB is free"
            f"{', counting what they replace' * bool(freed)}; make room, or write fewer with --frames."
        )
