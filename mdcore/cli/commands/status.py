"""mdcore status"""

import click

from mdcore.job.displays import Bar, Display, progress_option, result_fields


@click.command("status", no_args_is_help=True)
@click.argument("folder", metavar="OUT")
@progress_option
def command(folder: str, progress: Display) -> None:
    """Show what a job has done and what is missing.

    It looks at the files, and changes none. --progress json gives the same for programs.
    """
    from mdcore.farm.status import status_of

    status = status_of(folder)
    if isinstance(progress, Bar):  # this is the command's result, so it belongs on standard output
        click.echo(status.describe())
        return
    numbers = status.job.numbers
    progress.finish(
        status.describe(),
        complete=status.complete,
        done=status.done,
        total=len(status.indices),
        missing=[numbers[index] for index in status.faults.missing],
        damaged=[numbers[index] for index in status.faults.damaged],
        tasks_left=status.tasks_left,
        **result_fields(status.job, numbers[status.indices[0]], numbers[status.indices[-1]]),
    )
