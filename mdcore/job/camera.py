"""Tell the user, and job.yaml, what the camera did."""

from mdcore.geometry import within
from mdcore.job.integrity import spans
from mdcore.job.job import CameraRecord, Job, load_job, save_job
from mdcore.job.parts import StoredParts
from mdcore.media.progress import Progress


def report_camera(job: Job, indices: range, progress: Progress) -> Job:
    """For these frames, once they have been measured. The job that is returned has the record too."""
    parts, layout, is_locked = StoredParts(job, indices), job.source.layout, job.settings.camera == "lock"
    if parts.missing(parts) or not (path := job.solver().camera_path(parts, job.source.shape)):
        return job
    record = CameraRecord(nudges=[job.numbers[index] for index in indices if path.step(index)])
    if record.nudges and job.settings.camera == "steady":
        progress.note(
            f"The camera was nudged at frame{'s' * (len(record.nudges) > 1)} {spans(record.nudges)}, "
            "and the view steps there; --camera lock keeps one view."
        )
    if is_locked:
        record.covered = within(path.covered(), within(layout.display, layout.canvas))
        progress.note(
            f"Every frame covers {','.join(map(str, record.covered))} (left, top, width, height) of the locked view."
            if min(record.covered[2:])
            else "The camera moves too far to lock: no part of the view is in every frame. Use --camera steady."
        )
    if not is_locked and len(indices) < job.source.count:
        return job
    if (saved := load_job(job.folder)).camera != record and saved.identity() == job.identity():
        save_job(saved.model_copy(update={"camera": record}))
    return job.model_copy(update={"camera": record})
