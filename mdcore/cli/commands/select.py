"""mdcore select"""

from collections import Counter
from typing import Any

import click

from mdcore.cli.options import gather_options, overwrite_option, setting_options
from mdcore.job.displays import Display, progress_option


@click.command("select", no_args_is_help=True)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="LIST.txt", required=True, help="The frame list, or a folder for frames.txt.")
@click.option("-n", "--count", metavar="N", type=int, help="How many frames to keep. Left out, all the good ones.")
@overwrite_option
@progress_option
@setting_options("step", "skip_bad", "threads")
def command(
    inputs: tuple[str, ...], output: str, count: int | None, overwrite: bool, progress: Display, **typed: Any
) -> None:
    """Pick an even run of good frames from a long, messy capture.

    Night, fog and blocked frames drop out. It writes a frame list for mdcore denoise and, beside that, contact sheets
    of what was kept and dropped. INPUT is as for mdcore denoise.
    """
    from mdcore.tools.select.run import select

    made = select(inputs, output, count, gather_options(typed), overwrite=overwrite, progress=progress)
    kept, faults = made.choice.kept, made.choice.faults
    if faults:
        progress.note(f"Spoilt frames: {', '.join(f'{n} {fault}' for fault, n in Counter(faults.values()).items())}.")
    if forced := len(faults.keys() & kept):
        progress.note(f"It took {forced} of them to reach {len(kept)} frames; lower --count to leave them out.")
    more = f" and {len(made.sheets) - 1} more" if len(made.sheets) > 1 else ""
    progress.finish(
        f"Kept {len(kept)} of {made.total} frames: {made.frame_list}\nContact sheet: {made.sheets[0]}{more}",
        frame_list=str(made.frame_list),
        sheets=[str(path) for path in made.sheets],
        kept=len(kept),
        total=made.total,
    )
