"""mdcore apply"""

from typing import Any

import click

from mdcore.cli.options import frames_option, gather_options, overwrite_option, setting_options
from mdcore.job.displays import Display, progress_option


@click.command("apply", no_args_is_help=True)
@click.argument("displacement", metavar="PASS")
@click.argument("layer", metavar="LAYER...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FOLDER", required=True, help="The frames go straight into this folder.")
@click.option("--gain", is_flag=True, help="Also deflicker the layer's colours, by the gain beside the pass.")
@click.option(
    "--filter",
    type=click.Choice(["exact", "smooth"]),
    default="exact",
    help="exact copies pixels. smooth lets neighbours' sources vote, for a soft matte.",
)
@frames_option
@overwrite_option
@progress_option
@setting_options("format", "threads")
def command(
    displacement: str,
    layer: tuple[str, ...],
    output: str,
    gain: bool,
    filter: str,
    frames: tuple[int, int] | None,
    overwrite: bool,
    progress: Display,
    **typed: Any,
) -> None:
    """Move another layer's pixels just as the plate's were moved.

    PASS is a job's OUT/displacement. LAYER is a regrade, a matte or an AOV of the same shot, given like any INPUT.
    """
    from mdcore.job.apply import apply_pass

    options = gather_options(typed)
    paths = apply_pass(
        displacement,
        layer,
        output,
        frames=frames,
        format=options.format,
        gain=gain,
        filter=filter,
        threads=options.threads,
        overwrite=overwrite,
        progress=progress,
    )
    progress.finish(
        f"{paths[0].name} to {paths[-1].name}: {paths[0].parent}", folder=str(paths[0].parent), count=len(paths)
    )
