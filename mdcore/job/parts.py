"""The parts of a solver's first pass, in the job's folder. Measurements stay, and tiles go once the frames are made."""

import hashlib
import math
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import starmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from mdcore.frames.footage import Footage
from mdcore.job.budget import check_disk, job_bytes
from mdcore.job.job import Job
from mdcore.job.outputs import crop_box
from mdcore.media.files import write_bytes
from mdcore.media.progress import Progress
from mdcore.settings import Resources

TILES, MEASUREMENTS = ".mdcore-tiles", ".mdcore-camera"


def tile_files(job: Job) -> list[Path]:
    """Those that any job has left in this one's folder."""
    return list((job.folder / TILES).glob("*/*.tile"))


def remove_tiles(job: Job) -> None:
    shutil.rmtree(job.folder / TILES, ignore_errors=True)  # another task may be removing them too


def remove_other_measurements(job: Job) -> None:
    for folder in set((job.folder / MEASUREMENTS).glob("*")) - {StoredParts(job).folder}:
        shutil.rmtree(folder, ignore_errors=True)


class StoredParts(Mapping[int, NDArray]):
    """Those that these frames need, or all. Each is a file of bare numbers, opened anew at every use."""

    def __init__(self, job: Job, frames: Sequence[int] | None = None) -> None:
        self.first_pass = job.solver().first_pass(job.source.shape, job.plan, crop_box(job))
        self._shapes = self.first_pass.parts(frames or range(job.source.count))
        # The folder is named for all that its parts depend on, so that no other job's are ever read.
        if self.first_pass.is_measurement:
            read = job.source.model_dump(exclude={"folder"}), job.tone, job.mdcore_version
            self.folder, self._suffix = (
                job.folder / MEASUREMENTS / hashlib.sha256(to_json(read)).hexdigest()[:16],
                "links",
            )
        else:
            self.folder, self._suffix = job.folder / TILES / job.fingerprint(), "tile"

    def __iter__(self) -> Iterator[int]:
        return iter(self._shapes)

    def __len__(self) -> int:
        return len(self._shapes)

    def __contains__(self, number: object) -> bool:
        return number in self._shapes

    def __getitem__(self, number: int) -> NDArray:
        return np.memmap(self._path(number), self.first_pass.dtype, "r", shape=self._shapes[number])

    def _path(self, number: int) -> Path:
        return self.folder / f"{number}.{self._suffix}"

    def _bytes(self, number: int) -> int:
        return np.dtype(self.first_pass.dtype).itemsize * math.prod(self._shapes[number])

    def _is_whole(self, number: int) -> bool:
        return self._path(number).exists() and self._path(number).stat().st_size == self._bytes(number)

    def missing(self, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if not self._is_whole(number)]

    def bytes_to_come(self, numbers: Iterable[int]) -> int:
        return sum(map(self._bytes, self.missing(numbers)))

    def make(self, numbers: Sequence[int], footage: Footage, resources: Resources, progress: Progress) -> None:
        """Those that are missing. Any number of processes may do so at once."""
        todo = self.missing(numbers)
        if (done := len(numbers) - len(todo)) and not self.first_pass.is_measurement:
            progress.note(f"{done} of the {len(numbers)} tiles are already done.")
        if not todo:
            return
        if forecast := self.first_pass.forecast(todo, resources):
            progress.note(forecast)
        with closing(self.first_pass.run(footage, todo, resources)) as made:
            for _ in progress.track(self.first_pass.name, starmap(self._keep, made), len(numbers), done):
                pass

    def _keep(self, number: int, values: NDArray) -> None:
        write_bytes(self._path(number), np.ascontiguousarray(values, self.first_pass.dtype).data)


def check_room(job: Job, frames: int, resources: Resources | None, freed: int = 0) -> None:
    """For this many frames and the parts that are still to make: the disk and, if they are made here, scratch."""
    parts = StoredParts(job)
    to_come = parts.bytes_to_come(parts) if frames else 0
    check_disk(job.folder, job_bytes(job, frames) + to_come, freed)
    if to_come and resources:
        parts.first_pass.check_scratch(resources)
