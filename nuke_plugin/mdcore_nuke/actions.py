"""What the buttons do."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Callable

import nuke
from mdcore_host import Cancelled, Event, Failure, Mdcore, record, split_options, temporary_log

from mdcore_nuke.cache import UNDER_WAY, checked, frame_path
from mdcore_nuke.denoiser import Denoiser, denoisers, denoisers_of_any_version
from mdcore_nuke.pull import RECORD, Pulled, pull
from mdcore_nuke.running import LOG, run, run_here, tell
from mdcore_nuke.status import is_current, refresh
from mdcore_nuke.upstream import upstream


def solve_all(force: bool = False) -> list[str]:
    """Solve the script's MotionDenoise nodes, upstream ones first, and return the names of those that were solved.

    It blocks, and needs no interface. Disabled nodes are left, as are those that are up to date unless `force` is
    true. It raises mdcore_host.Failure at the first that fails. Save the script afterwards to keep the results.
    """
    nodes = [Denoiser(node.name) for node in denoisers_of_any_version() if not node.number("disable")]
    solved = []
    for node in sorted(nodes, key=lambda node: len(upstream(node))):
        if force or not is_current(node):
            solve(node, run_here)
            solved.append(node.title)
    return solved


def solve(node: Denoiser, runner: Callable[..., None] = run) -> None:
    _solve(node, pull(node, node.wanted_frames()), "result", runner)


def preview(node: Denoiser) -> None:
    _solve(node, pull(node, (nuke.frame(), nuke.frame())), "preview", run)


def _solve(node: Denoiser, pulled: Pulled, slot: str, runner: Callable[..., None]) -> None:
    folder = pulled.folder

    def work(mdcore: Mdcore) -> Event:
        mdcore.variables = pulled.variables
        return mdcore.denoise(str(folder / "input"), folder / "out", pulled.settings, pulled.frames)

    def then(outcome: Callable[[], Event]) -> None:
        try:
            outcome()
        except Cancelled:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        for owner in _owners("running", folder):
            _adopt(owner, slot, folder)

    _watch(node, folder, work, then, runner)


def submit(node: Denoiser) -> None:
    scheduler, extra = node.text("scheduler"), split_options(node.typed("farm_options"))
    folder, frames, settings, variables = pull(node, node.wanted_frames())

    def work(mdcore: Mdcore) -> Event:
        mdcore.variables = variables
        return mdcore.submit(str(folder / "input"), folder / "out", settings, scheduler, frames, extra)

    def then(outcome: Callable[[], Event]) -> None:
        message = outcome()["message"]
        for owner in _owners("running", folder):
            owner.set(farm_job=folder.as_posix())
        tell(f"{message}\nPress 'Load farm result', under Farm, when it has finished.")

    _watch(node, folder, work, then, run)


def load(node: Denoiser) -> None:
    if not node.typed("farm_job"):
        raise Failure(f"{node.title} has no farm job.", "Press 'Submit to farm' first.")
    folder = checked(Path(node.text("farm_job")))
    if not (folder / RECORD).is_file():
        raise Failure(f"There is no farm job in {folder}.", "Correct 'job folder', or submit it again.")

    def then(outcome: Callable[[], Event]) -> None:
        status = outcome()
        if not status["complete"]:
            raise Failure(f"The farm has not finished. {status['message']}", "Try again later.")
        for owner in _owners("farm_job", folder):
            _adopt(owner, "result", folder)
            owner.set(farm_job="")
            refresh(owner)

    run(node.title, folder / LOG, lambda mdcore: mdcore.status(folder / "out"), then)


def check(node: Denoiser) -> None:
    heading = f"The plugin is version {record()['version']}, and it can start mdcore."
    run("Checking mdcore", temporary_log(), Mdcore.doctor, lambda findings: tell(f"{heading}\n{findings()}"))


def _watch(
    node: Denoiser,
    folder: Path,
    work: Callable[[Mdcore], Event],
    then: Callable[[Callable[[], Event]], None],
    runner: Callable[..., None],
) -> None:
    """Run it, with the node marked as busy meanwhile."""

    def finish(outcome: Callable[[], Event]) -> None:
        UNDER_WAY.discard(folder)
        try:
            then(outcome)
        finally:
            for other in denoisers():
                refresh(other)

    UNDER_WAY.add(folder)
    refresh(node)
    runner(node.title, folder / LOG, work, finish)


def _owners(knob: str, folder: Path) -> list[Denoiser]:
    """Found afresh, since the node may have been renamed, moved into a Group, copied or deleted by now."""
    owners = [node for node in denoisers() if Path(node.text(knob)) == folder]
    if not owners:
        tell(f"The MotionDenoise node is no longer in the script. Its job is in {folder / 'out'}")
    return owners


def _adopt(node: Denoiser, slot: str, folder: Path) -> None:
    made = json.loads((folder / RECORD).read_text())
    first, last = made["frames"]
    for layer in ("plate", "displacement"):
        for frame in range(first, last + 1):
            path = frame_path(folder / "out" / layer, frame)
            if not path.is_file():
                raise Failure(f"The result lacks {path}.", "Solve it again.", folder / LOG)
    node.set(**{slot: folder.as_posix(), f"{slot}_first": first, f"{slot}_last": last, f"{slot}_key": made["key"]})
    if slot == "preview":
        node.set(show_preview=True)
    else:
        node.set(solved=True, show_preview=False, preview="")
    nuke.modified(True)
