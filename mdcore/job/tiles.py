"""A solver's tiles, if it has any, kept in the job's folder until every frame is written."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import timedelta
from itertools import starmap
from pathlib import Path

import numpy as np

from mdcore.compute.memory import GB
from mdcore.frames.footage import Footage
from mdcore.geometry import Displacement
from mdcore.job.budget import check_disk, job_bytes
from mdcore.job.job import Job
from mdcore.job.outputs import crop_box
from mdcore.media.files import write_bytes
from mdcore.media.progress import Progress
from mdcore.settings import Resources
from mdcore.solvers.devices import choose_device
from mdcore.solvers.kernels import CPU
from mdcore.solvers.paper.tiles import paper_needs, paper_seconds, scratch_folder, solve_tiles
from mdcore.solvers.solve import solver_for

TILES = ".mdcore-tiles"


def tile_folder(job: Job) -> Path:
    """Named for the job, so that no other job's tiles are ever read."""
    return job.folder / TILES / job.fingerprint()


def tile_files(job: Job) -> list[Path]:
    """Those that any job has left in this one's folder."""
    return list((job.folder / TILES).glob("*/*.tile"))


def remove_tiles(job: Job) -> None:
    shutil.rmtree(job.folder / TILES, ignore_errors=True)  # another task may be removing them too


class Tiles(Mapping[int, Displacement]):
    """Each tile is a file of bare little-endian numbers, mapped anew at every use so that none stays open."""

    def __init__(self, job: Job) -> None:
        self._job, self._folder, self._settings = job, tile_folder(job), job.solver_settings()
        self.boxes = solver_for(self._settings).tiles(job.source.shape, job.plan, crop_box(job))

    def __iter__(self) -> Iterator[int]:
        return iter(self.boxes)

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, number: int) -> Displacement:
        box = self.boxes[number]
        return np.memmap(self._path(number), "<i2", "r", shape=(self._job.source.count, box.height, box.width, 3))

    def _path(self, number: int) -> Path:
        return self._folder / f"{number}.tile"

    def _bytes(self, number: int) -> int:
        return 6 * self._job.source.count * self.boxes[number].width * self.boxes[number].height

    def _is_whole(self, number: int) -> bool:
        return self._path(number).exists() and self._path(number).stat().st_size == self._bytes(number)

    def missing(self, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if not self._is_whole(number)]

    def bytes_to_come(self, numbers: Iterable[int]) -> int:
        return sum(map(self._bytes, self.missing(numbers)))

    def solve(self, numbers: Sequence[int], footage: Footage, resources: Resources, progress: Progress) -> None:
        """Those that are missing. Any number of processes may do so at once."""
        todo = self.missing(numbers)
        if done := len(numbers) - len(todo):
            progress.note(f"{done} of the {len(numbers)} tiles are already done.")
        if not todo:
            return
        progress.note(self._forecast(todo, resources))
        solved = solve_tiles(footage, self._settings, self._job.plan, todo, resources)
        with closing(solved):  # type: ignore[type-var]
            for _ in progress.track("tiles", starmap(self._keep, solved), len(numbers), done):
                pass

    def _keep(self, number: int, displacement: Displacement) -> None:
        write_bytes(self._path(number), np.ascontiguousarray(displacement, "<i2").data)

    def _forecast(self, todo: Sequence[int], resources: Resources) -> str:
        problem = self._job.source.shape, self._settings, self._job.plan, resources
        needs = paper_needs(*problem)
        scratch = scratch_folder(needs, resources)
        time = ""
        if choose_device(resources.device) is CPU:
            time = f"{timedelta(seconds=max(1, round(paper_seconds(*problem, todo))))} (h:mm:ss), "
        return (
            f"Solving {len(todo)} tile{'s' * (len(todo) > 1)} takes about {time}{needs.memory / GB:.1f} GB of memory "
            + (f"and {needs.scratch / GB:.1f} GB of scratch in {scratch}." if scratch else "and no scratch.")
        )


def check_room(job: Job, frames: int, resources: Resources | None, freed: int = 0) -> None:
    """For this many frames and the tiles that are still to solve: the disk and, if they are solved here, scratch."""
    tiles = Tiles(job)
    to_come = tiles.bytes_to_come(tiles) if frames else 0
    check_disk(job.folder, job_bytes(job, frames) + to_come, freed)
    if to_come and resources:
        scratch_folder(paper_needs(job.source.shape, job.solver_settings(), job.plan, resources), resources)
