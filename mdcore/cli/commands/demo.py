"""mdcore demo"""

from pathlib import Path

import click

from mdcore.job.displays import Display, progress_option


@click.command("demo")
@click.option("-o", "--output", metavar="FOLDER", default="mdcore-demo", show_default=True, help="Where it all goes.")
@progress_option
def command(output: str, progress: Display) -> None:
    """Make a sample clip, denoise it, and show before and after."""
    from mdcore.tools.demo.run import ANIMATION, RESULT, STILL, run_demo

    folder = Path(output).expanduser()
    run_demo(folder, progress)
    progress.finish(
        f"Picture:   {folder / STILL}\n"
        f"Animation: {folder / ANIMATION} (any web browser plays it)\n"
        f"The job:   {folder / RESULT} (give it to mdcore report for a closer look)",
        picture=str(folder / STILL),
        animation=str(folder / ANIMATION),
        folder=str(folder / RESULT),
    )
