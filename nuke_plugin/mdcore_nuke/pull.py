"""Render what a solve needs into a new folder."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import nuke
from mdcore_host import Cancelled, Failure, frames_to_pull, options

from mdcore_nuke.cache import frame_path, new_run
from mdcore_nuke.colour import colour_variables
from mdcore_nuke.denoiser import Denoiser, Frames
from mdcore_nuke.script import Node, full_size
from mdcore_nuke.status import is_busy

RECORD = "nuke.json"
"""The frames and the key of a run, for whenever its result is loaded."""


class Pulled(NamedTuple):
    folder: Path
    frames: Frames
    settings: dict[str, Any]
    variables: dict[str, str]


def pull(node: Denoiser, frames: Frames) -> Pulled:
    if is_busy(node):
        raise Failure(f"{node.title} is already working.", "Wait for it, or cancel it in the Progress panel.")
    available, view = node.input_frames(), node.view()
    if not available[0] <= frames[0] <= frames[1] <= available[1]:
        raise Failure(
            "Frames {} to {} were asked for, and the input has {} to {}.".format(*frames, *available),
            "Choose frames within those.",
        )
    is_locked = node.has("camera") and node.text("camera") == "lock"
    needed = frames_to_pull(node.text("preset"), int(node.number("time_scale")), frames, available, is_locked)
    settings = node.settings(needed)
    options(settings)  # so that a bad value is refused before the long render
    variables = colour_variables(settings["encoding"])
    folder = new_run(node)
    try:
        _render_inputs(node, folder, needed, view)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    (folder / RECORD).write_text(json.dumps({"frames": frames, "key": node.key()}))
    if node.input(1):
        settings.update(mask=str(folder / "mask"), mask_channel="A")
    return Pulled(folder, frames, settings, variables)


def _render_inputs(node: Denoiser, folder: Path, frames: Frames, view: str) -> None:
    node.set(running=folder.as_posix(), pulling=True)
    try:
        for name in ("input", "mask") if node.input(1) else ("input",):
            render(node.inner(f"Write_{name}"), folder / name, frames, view)
    finally:
        node.set(pulling=False)


def render(write: Node, folder: Path, frames: Frames, view: str) -> None:
    """`folder` is where the Write puts its frames."""
    if nuke.executing():
        raise Failure("Nuke is rendering something else.", "Wait for that, and do not solve from a render callback.")
    try:
        with full_size():
            nuke.execute(write.name, frames[0], frames[1], 1, [view])
    except (nuke.CancelledError, RuntimeError) as error:
        if isinstance(error, nuke.CancelledError) or str(error).startswith("Cancelled"):
            raise Cancelled from None
        raise Failure(f"Nuke could not render the {folder.name}: {error}", "Mend that, and try again.") from None
    for frame in range(frames[0], frames[1] + 1):
        path = frame_path(folder, frame)
        if not path.is_file() or not path.stat().st_size:
            raise Failure(
                f"Nuke did not write {path}.", "Check the disk's space, and any callback that alters Write nodes."
            )
