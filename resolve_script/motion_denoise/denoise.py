"""One run: ask, export, solve or submit, and load."""

import contextlib
import shutil
import traceback
from pathlib import Path
from typing import Any, Dict, Iterator, Optional, Tuple

import mdcore_host
from mdcore_host import Cancelled, Failure, Mdcore

from .dialog import Request, ask
from .export import export, export_mask
from .host import Host, say
from .nodes import Tool, extent
from .results import Result, await_result, load


def denoise(host: Host, source: Tool) -> Optional[str]:
    """Returns what the user must still do, if anything."""
    request = ask(host, source)
    if not request:
        raise Cancelled
    folder = mdcore_host.new_folder(request.folder, source.Name)
    with host.running(folder) as mdcore, _explained(mdcore, folder):
        say("To stop, choose Cancel in the Motion Denoise menu.")
        result, settings = _export(host, source, request, folder)
        footage = str(folder / "input")
        if request.scheduler:
            sent = mdcore.submit(
                footage, result.folder, settings, request.scheduler, result.numbers, request.farm_options
            )
            await_result(source, result)
            return f"{sent['message']}\n\nWhen it has finished, choose Motion Denoise > Load Result on the Fusion page."
        mdcore.denoise(footage, result.folder, settings, result.numbers)
        _load(host, source, result)
    say(f"Frames {result.frames[0]} to {result.frames[-1]} are loaded from {result.folder}.")
    return None


def _export(host: Host, source: Tool, request: Request, folder: Path) -> Tuple[Result, Dict[str, Any]]:
    """The range, and as many frames around it as bear on the result."""
    settings, whole = dict(request.settings), extent(host.comp, source)
    wanted, available = (request.frames[0], request.frames[-1]), (whole[0], whole[-1])
    first, last = mdcore_host.frames_to_pull(
        settings["preset"], settings["time_scale"], wanted, available, settings["camera"] == "lock"
    )
    frames = range(first, last + 1)
    say(f"Rendering frames {frames[0]} to {frames[-1]} of {source.Name} to {folder}.")
    offset = export(host.comp, source, folder / "input", frames)
    if request.mask:
        export_mask(host.comp, request.mask, source, folder / "mask", frames)
        settings.update(mask=str(folder / "mask"), mask_channel="R")
    return Result(folder / "result", request.frames, offset), settings


def _load(host: Host, source: Tool, result: Result) -> None:
    """The user was free to work during the solve."""
    if not source.GetAttrs():
        raise Failure(
            "The node was deleted, or its comp closed, during the solve.",
            f'The result is safe: run mdcore setting "{result.folder}", and drag the file that it writes into a comp.',
        )
    load(host.comp, source, result)


@contextlib.contextmanager
def _explained(mdcore: Mdcore, folder: Path) -> Iterator[None]:
    """Every failure reaches the log and names it. A cancelled run leaves nothing."""
    try:
        yield
    except Exception as error:
        if mdcore.cancelled():
            shutil.rmtree(str(folder), ignore_errors=True)
            raise Cancelled from None
        raise logged(error, mdcore.log) from None


def logged(error: Exception, log: Path) -> Failure:
    """Call this while the error is being handled."""
    with contextlib.suppress(OSError), log.open("a", encoding="utf-8") as stream:  # the disk may be full
        traceback.print_exc(file=stream)
    if isinstance(error, Failure):
        return Failure(error.cause, error.remedy, log)
    return Failure(f"{type(error).__name__}: {error}", "Run Self-Test from the Motion Denoise menu.", log)
