"""Cut a job into tasks where that repeats the least work, and estimate what each task needs."""

import math
from itertools import pairwise

from mdcore.compute.memory import GB
from mdcore.farm.record import MAX_TASKS, Stage
from mdcore.job.budget import within_memory
from mdcore.job.job import Job
from mdcore.job.parts import StoredParts
from mdcore.settings import Resources
from mdcore.solvers.guided.presets import key_spacing

_KEYS_A_TASK = 6
_FEWEST_FRAMES = 48
"""Left to itself, a task is long enough that starting up and reading its context are a small part of it."""
_PIXELS_A_CORE = 500_000
_MOST_CORES = 8
_HEADROOM = 1.25


def stages_of(job: Job, indices: range, tasks: int | None, resources: Resources) -> list[Stage]:
    shape, settings = job.source.shape, job.solver_settings()
    solver, parts = job.solver(), StoredParts(job, indices)
    first_pass = parts.first_pass
    cores = resources.threads or min(_MOST_CORES, max(1, shape[1] * shape[2] // _PIXELS_A_CORE))
    # The estimates are for a worker, whatever memory and card this machine has.
    worker = Resources(threads=cores, memory=resources.memory or 1e6, device="cpu")
    threads = within_memory(job.source, settings, worker).threads or cores
    needed = solver.stream_memory(shape, threads, job.source.layout.frame_bytes)

    def stage(name: str, parts: list[range], memory: int, gpu: bool) -> Stage:
        bounds = [(part[0], part[-1]) for part in parts]
        asked = resources.memory or math.ceil(_HEADROOM * memory / GB)
        return Stage(name=name, cores=cores, memory=asked, gpu=gpu and resources.device == "cuda", tasks=bounds)

    count = tasks or min(MAX_TASKS, math.ceil(len(indices) / max(_FEWEST_FRAMES, _KEYS_A_TASK * key_spacing(settings))))
    frames = stage("frames", cut_frames(indices, count, solver.split_units()), needed, first_pass.is_measurement)
    if not parts:
        return [frames]
    shares, memory = cut_runs(first_pass.runs(parts), tasks), max(needed, first_pass.memory(worker))
    return [stage(first_pass.name, shares, memory, not first_pass.is_measurement), frames]


def cut_frames(indices: range, count: int, units: list[int]) -> list[range]:
    """On multiples of the first of the units that leaves a piece for every task."""
    for unit in units:
        edges = [indices.start, *range(indices.start // unit * unit + unit, indices.stop, unit), indices.stop]
        if len(edges) > count:
            break
    return [range(edges[part.start], edges[part.stop]) for part in _evenly(len(edges) - 1, count)]


def cut_runs(runs: list[list[int]], count: int | None) -> list[range]:
    """Whole runs, or parts of one, since frames are read once for each run that a task touches."""
    count = count or min(MAX_TASKS, len(runs))
    if count <= len(runs):
        return [range(runs[part[0]][0], runs[part[-1]][-1] + 1) for part in _evenly(len(runs), count)]
    shares = zip(runs, _evenly(count, len(runs)), strict=True)
    return [range(run[part[0]], run[part[-1]] + 1) for run, share in shares for part in _evenly(len(run), len(share))]


def _evenly(length: int, count: int) -> list[range]:
    count = min(count, length)
    return [range(*ends) for ends in pairwise(length * at // count for at in range(count + 1))]
