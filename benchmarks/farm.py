"""What splitting a job costs, and how long a farm would take, from steps that are timed here one at a time."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from benchmarks.clips import Stock, tiny_clip
from benchmarks.table import Table, verdict
from benchmarks.timing import time_mdcore
from mdcore.compute.tasks import usable_cores
from mdcore.farm.work import open_farm

MOST_CPU = 1.15
MOST_SERIAL = 0.05


@dataclass(frozen=True)
class Spent:
    cpu: float
    wall: float


def _spent(*arguments: object) -> Spent:
    before = os.times()
    wall, after = time_mdcore(*arguments).seconds, os.times()
    return Spent(after.children_user + after.children_system - before.children_user - before.children_system, wall)


def _prepare(clip: Path, out: Path, tasks: int) -> Spent:
    return _spent("farm", clip, "-o", out, "--scheduler", "none", "--tasks", tasks)


def _compile(stock: Stock, kind: str) -> None:
    time_mdcore("denoise", tiny_clip(stock.folder, kind), "-o", stock.folder / "tiny" / "out", "--overwrite")


def overhead(stock: Stock, kind: str, frames: int, tasks: int) -> None:
    _compile(stock, kind)
    clip, out = stock.clip(kind, frames), stock.folder / "out"
    local = _spent("denoise", clip, "-o", out).cpu
    shutil.rmtree(out)
    prepare = _prepare(clip, out, tasks).cpu
    count = len(open_farm(out)[1].stage("frames").tasks)
    work = sum(_spent("task", out, number).cpu for number in range(count))
    finish = _spent("finish", out).cpu
    shutil.rmtree(out)
    total = prepare + work + finish
    ratio, serial = total / local, (prepare + finish) / total
    checks = {f"{MOST_CPU}x": ratio <= MOST_CPU, f"{MOST_SERIAL:.0%} serial": serial < MOST_SERIAL}
    headings = dict.fromkeys(("Local", "Prepare", "Tasks", "Finish", "All steps", "x local", "Serial share"), 6)
    table = Table(f"CPU seconds for {frames} {kind} frames of {stock}, in {count} tasks.", headings | {"Verdict": 12})
    seconds = (f"{value:.1f}" for value in (local, prepare, work, finish, total))
    table.row(*seconds, f"{ratio:.2f}", f"{serial:.1%}", verdict(checks))


def projection(stock: Stock, kind: str, frames: int, machines: Sequence[int]) -> None:
    _compile(stock, kind)
    title = (
        f"A projection of wall seconds for {frames} {kind} frames of {stock}, on machines like this one "
        f"({usable_cores()} cores), each with one task. It leaves out queueing and the load on shared storage."
    )
    table = Table(title, dict.fromkeys(("Machines", "Frames a task", "Prepare", "Task", "Finish", "Projected"), 6))
    clip, out = stock.clip(kind, frames), stock.folder / "out"
    for count in machines:
        prepare = _prepare(clip, out, count).wall
        job, farm = open_farm(out)
        shares = [farm.stage("frames").share(number) for number in range(len(farm.stage("frames").tasks))]
        # The slowest task is one of the longest, with context to read on both sides.
        slowest = max(shares, key=lambda share: (len(share), -abs(share.start - frames // 2)))
        task = _spent("task", out, shares.index(slowest)).wall
        for layer, index in product(job.layers, job.missing()):  # stand-ins, so that the finish has every file to check
            if not (path := job.path(layer, index)).exists():  # a task also writes the gains of its sources
                path.hardlink_to(job.path(layer, slowest.start))
        finish = _spent("finish", out).wall
        shutil.rmtree(out)
        table.row(count, len(slowest), *(f"{value:.1f}" for value in (prepare, task, finish, prepare + task + finish)))
