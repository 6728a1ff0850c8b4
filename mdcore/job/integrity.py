"""Which of a job's frames are missing or damaged."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mdcore.errors import MdcoreError
from mdcore.job.job import Job
from mdcore.media.progress import SILENT, Progress
from mdcore.media.stills import read_header


@dataclass(frozen=True)
class Faults:
    """By the frames' indices."""

    missing: list[int]
    damaged: dict[int, list[Path]]

    def indices(self) -> set[int]:
        return {*self.missing, *self.damaged}

    def describe(self, job: Job) -> str:
        """Empty if nothing is wrong."""
        missing = spans(job.numbers[index] for index in self.missing)
        damaged = ", ".join(f"{path.parent.name}/{path.name}" for paths in self.damaged.values() for path in paths)
        parts = [f"Frames are missing: {missing}." * bool(missing), f"Files are damaged: {damaged}." * bool(damaged)]
        return " ".join(filter(None, parts))


def survey_frames(job: Job, indices: range, progress: Progress = SILENT) -> Faults:
    """It reads each file's header and its end, and decodes no whole frame."""
    damaged = {}
    for index in progress.track("check", indices, len(indices)):
        if paths := [path for layer in job.layers if _is_damaged(path := job.path(layer, index))]:
            damaged[index] = paths
    return Faults(job.missing(indices), damaged)


def _is_damaged(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        read_header(path)
    except MdcoreError:
        return True
    return False


def spans(numbers: Iterable[int]) -> str:
    """Rising numbers as 1-4, 7, 9-10."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
