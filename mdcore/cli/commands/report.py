"""mdcore report"""

from typing import Any

import click

from mdcore.cli.options import gather_options, setting_options
from mdcore.job.displays import Display, progress_option


@click.command("report", no_args_is_help=True)
@click.argument("out", metavar="OUT")
@click.option("-o", "--output", metavar="PAGE.html", help="Where the page goes.  [default: OUT/report.html]")
@progress_option
@setting_options("threads")
def command(out: str, output: str | None, progress: Display, **typed: Any) -> None:
    """Write a web page for judging a result by eye.

    OUT is a folder that mdcore denoise has written. The page is one file, and needs no network.
    """
    from mdcore.tools.report.run import report

    page = report(out, output, gather_options(typed).threads, progress)
    progress.finish(f"Open this in a web browser: {page}", page=str(page))
