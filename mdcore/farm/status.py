"""How far a job has got, from its files alone."""

from dataclasses import dataclass
from pathlib import Path

from mdcore.farm.record import load_farm
from mdcore.job.integrity import Faults, spans, survey_frames
from mdcore.job.job import Job, load_job
from mdcore.job.movie import lacks_movie
from mdcore.job.parts import StoredParts


@dataclass(frozen=True)
class Status:
    job: Job
    indices: range
    faults: Faults
    tasks_left: dict[str, list[int]]
    """By stage, leaving out the stages that are done."""
    movie_left: bool

    @property
    def done(self) -> int:
        return len(self.indices) - len(self.faults.indices())

    @property
    def complete(self) -> bool:
        return self.done == len(self.indices) and not self.movie_left

    def describe(self) -> str:
        lines = [f"{self.done} of {len(self.indices)} frames are done.", self.faults.describe(self.job)]
        lines += [f"Tasks left in the {stage} stage: {spans(tasks)}." for stage, tasks in self.tasks_left.items()]
        lines += ["The movie is still to be written."] * self.movie_left
        return "\n".join(filter(None, lines))


def status_of(folder: str | Path) -> Status:
    """Of a farm's job or a local one."""
    job = load_job(folder)
    farm = load_farm(job.folder, job.fingerprint())
    indices = farm.indices if farm else range(job.source.count)
    faults = survey_frames(job, indices)
    tasks_left = {}
    for stage in farm.stages if farm and faults.indices() else ():
        undone = faults.indices() if stage.name == "frames" else set((parts := StoredParts(job)).missing(parts))
        if left := [number for number in range(len(stage.tasks)) if not undone.isdisjoint(stage.share(number))]:
            tasks_left[stage.name] = left
    return Status(job, indices, faults, tasks_left, len(indices) == job.source.count and lacks_movie(job))
