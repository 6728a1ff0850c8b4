"""mdcore finish"""

from typing import Any

import click

from mdcore.cli.options import farm_folder, gather_options, setting_options, unmapped_option
from mdcore.job.displays import Display, progress_option, result_fields


@click.command("finish", no_args_is_help=True)
@click.argument("folder", metavar="OUT")
@unmapped_option
@progress_option
@setting_options("threads")
def command(folder: str, unmapped: str | None, progress: Display, **typed: Any) -> None:
    """End a farm job, after its tasks.

    It checks that every frame is there and whole, removes scratch, and writes the movie if one was asked for.
    """
    from mdcore.farm.work import run_finish

    job, indices = run_finish(farm_folder(folder, unmapped), gather_options(typed).threads, progress)
    first, last = job.numbers[indices[0]], job.numbers[indices[-1]]
    progress.finish(f"Frames {first} to {last}: {job.folder}", **result_fields(job, first, last))
