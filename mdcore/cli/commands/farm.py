"""mdcore farm"""

from pathlib import Path
from typing import Any

import click

from mdcore.cli.options import frames_option, overwrite_option, setting_options, settings_option, source_and_options
from mdcore.farm.record import MAX_TASKS
from mdcore.farm.submission import SCHEDULERS, Request
from mdcore.job.displays import Display, progress_option, result_fields


@click.command("farm", no_args_is_help=True)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT", required=True, help="The job's folder, which every worker must see.")
@click.option(
    "--scheduler",
    type=click.Choice(SCHEDULERS, case_sensitive=False),
    required=True,
    help="openjd is for AWS Deadline Cloud, and deadline is Thinkbox's. none only lists the commands.",
)
@click.option("--tasks", type=click.IntRange(1, MAX_TASKS), help="How many a stage has. Left out, one per 48 frames.")
@click.option("--submit", is_flag=True, help="Hand the job over with the scheduler's own client, and print its id.")
@click.option(
    "--pool", "--queue", metavar="NAME", help="Deadline's pool, Slurm's partition, a queue id or OpenCue tag."
)
@click.option("--priority", type=click.IntRange(0, 100), help="Higher runs sooner. Left out, the farm's own default.")
@click.option("--executable", metavar="PATH", help="The workers' mdcore program. Left out, this Python, by its path.")
@frames_option
@overwrite_option
@progress_option
@settings_option
@setting_options()
def command(
    inputs: tuple[str, ...],
    output: str,
    submit: bool,
    frames: tuple[int, int] | None,
    overwrite: bool,
    progress: Display,
    settings_file: Path | None,
    **typed: Any,
) -> None:
    """Spread a clip over a render farm.

    INPUT and the settings are those of mdcore denoise, and so are the pixels. --threads and --memory are the cores and
    memory to ask for each task; left out, they are estimated. Run it again to make whatever is missing.
    """
    from mdcore.farm.launch import prepare_farm, scheduler_named

    request = Request(**{name: typed.pop(name) for name in Request.__dataclass_fields__})
    scheduler = scheduler_named(request.scheduler)
    if submit:
        scheduler.check_client()
    source, options = source_and_options(inputs, typed, settings_file)
    job, farm, submission = prepare_farm(
        source, output, options, request, frames=frames, overwrite=overwrite, progress=progress
    )
    path = job.folder / next(iter(scheduler.files(submission)))
    ids = scheduler.submit(submission) if submit else []
    progress.finish(
        f"Submitted to {request.scheduler} as job {', then '.join(ids)}: {job.folder}" if ids else f"Wrote {path}",
        scheduler=request.scheduler,
        submission=str(path),
        job_id=ids[0] if ids else None,
        job_ids=ids,
        tasks={stage.name: len(stage.tasks) for stage in farm.stages},
        **result_fields(job, job.numbers[farm.indices[0]], job.numbers[farm.indices[-1]]),
    )
