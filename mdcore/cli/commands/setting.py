"""mdcore setting"""

from pathlib import Path

import click

from mdcore.cli.options import overwrite_option
from mdcore.errors import MdcoreError


@click.command("setting", no_args_is_help=True)
@click.argument("out", metavar="OUT")
@click.option("-o", "--output", metavar="FILE.setting", help="Where it goes.  [default: OUT/MotionDenoise.setting]")
@click.option(
    "--start", metavar="N", type=int, default=0, show_default=True, help="The comp frame of the job's first frame."
)
@overwrite_option
def command(out: str, output: str | None, start: int, overwrite: bool) -> None:
    """Write Loaders for a result, to drag into Resolve's or Fusion's node editor.

    OUT is a folder that mdcore denoise has written.
    """
    from mdcore.hosts.resolve_setting import loadable_frames, setting
    from mdcore.job.job import load_job
    from mdcore.media.files import atomic_write, write_bytes
    from mdcore.media.ledger import Ledger

    job = load_job(Path(out).expanduser())
    path = Path(output).expanduser() if output else job.folder / "MotionDenoise.setting"
    if path.suffix.lower() != ".setting":
        raise MdcoreError(f"-o is {path}; Fusion needs a name that ends in .setting.")
    if output and path.exists() and not overwrite:
        raise MdcoreError(f"{path} exists; add --overwrite to replace it, or use another name.")
    frames = loadable_frames(job)
    write_bytes(path, setting(job, frames, start).encode(), atomic_write if output else Ledger(job.folder).writing)
    click.echo(f"Drag this into the node editor, for comp frames {start + frames[0]} to {start + frames[-1]}: {path}")
    if job.extension.lower() != ".exr":
        click.echo(f"The plate is {job.extension}, which only Fusion Studio loads. For Resolve, use --format exr.")
