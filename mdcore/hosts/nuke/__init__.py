"""mdcore install nuke"""

import os
import re
import shutil
from pathlib import Path

import click

from mdcore.hosts.installing import folder_files, install_files, remove_files, runtime_files, shipped, undo_option
from mdcore.media.files import atomic_write

FOLDER = "MotionDenoise"
MANIFEST = "installed.txt"
LINE = f'import nuke; nuke.pluginAddPath("./{FOLDER}")  # added by: mdcore install nuke'.encode()


@click.command("nuke")
@click.option(
    "--dest",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder on Nuke's plug-in path, such as a studio's NUKE_PATH.  [default: ~/.nuke]",
)
@undo_option
def command(dest: Path | None, undo: bool) -> None:
    """Install the MotionDenoise nodes, for Nuke 13 to 17.

    They run the Python that runs this command. Run it again after you upgrade or move mdcore.
    """
    # On Windows too, Nuke prefers HOME to the user's profile.
    home = (dest or Path(os.environ.get("HOME") or Path.home(), ".nuke")).expanduser().resolve()
    folder, init = home / FOLDER, (home / "init.py").resolve()
    if undo:
        removed = _remove_line(init) | remove_files(folder / MANIFEST)
        click.echo(f"Removed the nodes from {home}." if removed else f"The nodes are not installed in {home}.")
        return
    files = folder_files(shipped("nuke_plugin"), folder) | folder_files(shipped("gizmos"), folder / "gizmos")
    install_files(files | runtime_files(folder), folder / MANIFEST)
    _add_line(init)
    click.echo(f"Installed in {folder}.")
    if dest:
        click.echo(f"Unless Nuke already looks there, add {home} to NUKE_PATH.")
    click.echo("Restart Nuke, and find MotionDenoise in the Time menu.")


def _add_line(init: Path) -> None:
    """A file that ends without a newline still does afterwards, so that undoing can restore every byte."""
    text = init.read_bytes() if init.exists() else b""
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    if LINE not in text:
        with init.open("ab") as stream:
            stream.write(LINE + newline if not text or text.endswith(b"\n") else newline + LINE)


def _remove_line(init: Path) -> bool:
    text, line = init.read_bytes() if init.exists() else b"", re.escape(LINE)
    rest = re.sub(rb"(?m)(?:^|(?<=\A\xef\xbb\xbf))%b\r?\n|(?:\A|\r?\n)%b\Z" % (line, line), b"", text)
    if rest == text:
        return False
    if rest:
        with atomic_write(init) as partial:
            partial.write_bytes(rest)
            shutil.copymode(init, partial)
    else:
        init.unlink()
    return True
