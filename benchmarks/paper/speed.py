"""How fast the paper preset is."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import mdcore
from benchmarks.clips import Stock
from benchmarks.paper.dense import dense_belief
from benchmarks.paper.figures import PAPER, one_level
from benchmarks.paper.tables import as_displacement, tabulate
from benchmarks.scenes import render_clips
from benchmarks.score import paper_energy
from benchmarks.timing import time_mdcore
from mdcore import Resources
from mdcore.api import ArrayFootage
from mdcore.geometry import whole_frame
from mdcore.solvers.belief.energy import Problem
from mdcore.solvers.belief.labels import make_labels
from mdcore.solvers.belief.pyramid import solve_pyramid


def dense(clip: NDArray) -> NDArray:
    def run(problem: Problem) -> NDArray:
        tables = tabulate(problem, make_labels(PAPER.search_radius, PAPER.search_frames))
        return as_displacement(tables, dense_belief(tables, PAPER.iterations))

    footage, finest = ArrayFootage(clip, PAPER), one_level(clip)
    beta = mdcore.make_plan(footage, PAPER).beta
    return solve_pyramid(finest.sources, whole_frame(footage.shape), finest.effect, beta, PAPER, run)


def ours(clip: NDArray, threads: int | None) -> NDArray:
    return mdcore.denoise(clip, PAPER, resources=Resources(threads=threads, device="cpu")).displacement


def speed() -> None:
    """At the paper's defaults, on 96 x 54 x 12 pixels of wind, beside a plain dense solver."""
    solvers: dict[str, Callable[[NDArray], NDArray]] = {
        "dense, one thread": dense,
        "ours, one thread": partial(ours, threads=1),
        "ours, all threads": partial(ours, threads=None),
    }
    clip, rates = render_clips("wind", 0, 96, 54, 12)[0], []
    for name, solve in solvers.items():
        solve(clip[:3, :8, :8])  # compile
        start = time.perf_counter()
        displacement = solve(clip)
        rates.append(np.prod(clip.shape[:3]) / (time.perf_counter() - start))
        energy = paper_energy(clip, displacement)
        print(f"  {name:18} energy {energy:.2f} {rates[-1]:9,.0f} pixels/s {rates[-1] / rates[0]:5.1f}x")


def large() -> None:
    """The paper's own case, 300 x 300 x 300 pixels with 7 x 7 x 7 labels, as a whole command allowed 2 GB."""
    options = "--preset", "paper", "--search-frames", 3, "--memory", 2, "--device", "cpu"
    with tempfile.TemporaryDirectory(prefix="mdcore-benchmark-") as name:
        folder = Path(name)
        time_mdcore(
            "denoise", Stock(folder / "tiny", (16, 16), 4, None).clip("tiff", 4), "-o", folder / "warm", *options
        )
        timing = time_mdcore(
            "denoise", Stock(folder, (300, 300), 300, None).clip("tiff", 300), "-o", folder / "out", *options
        )
    print(f"  {timing.seconds:.0f} s, {300**3 / timing.seconds:,.0f} pixels/s, {timing.megabytes:.0f} MB at the peak")
