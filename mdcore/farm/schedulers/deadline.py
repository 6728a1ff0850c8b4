"""Thinkbox Deadline 10: a CommandLine job for each step, whose frames are the task numbers."""

import os
from collections.abc import Mapping
from subprocess import list2cmdline

from mdcore.errors import MdcoreError
from mdcore.farm.record import Stage
from mdcore.farm.submission import Submission, arguments, ask_client, find_client, refuse_tokens
from mdcore.media.files import write_bytes
from mdcore.media.ledger import Ledger

_REWRITTEN = r"(?i:<(?:STARTFRAME|ENDFRAME|QUOTE|AUXFILE)[%\d]*>)|[\u201c\u201d]"


def files(submission: Submission) -> dict[str, str]:
    refuse_tokens([str(submission.folder), *submission.program, submission.request.pool or ""], _REWRITTEN, "Deadline")
    texts = {}
    for step in submission.steps:
        texts[f"deadline/{step.name}_job.txt"] = _job_info(submission, step)
        texts[f"deadline/{step.name}_plugin.txt"] = _plugin_info(submission, step)
    return texts


def _job_info(submission: Submission, step: Stage, after: str | None = None) -> str:
    return _lines(
        {
            "Plugin": "CommandLine",
            "Name": f"{submission.name}_{step.name}",
            "BatchName": submission.name,
            "Frames": f"0-{len(step.tasks) - 1}",
            "ChunkSize": 1,
            "Pool": submission.request.pool,
            "Priority": submission.request.priority,
            "OutputDirectory0": submission.folder / "plate",
            "JobDependencies": after,
        }
    )


def _plugin_info(submission: Submission, step: Stage) -> str:
    # No shell is involved. Deadline is a .NET program, which splits arguments by Windows' rules on every system.
    executable, *start = submission.program
    folder = '"' + list2cmdline([f" {submission.folder}"])[2:]  # always in quotes: a mapped path may gain a space
    words = " ".join([*start, *arguments(step, folder, "<STARTFRAME>")]).replace('"', "<QUOTE>")
    return _lines({"Executable": executable, "Arguments": words, "ShellExecute": False, "SingleFramesOnly": True})


def _lines(values: Mapping[str, object]) -> str:
    return "".join(f"{key}={value}\n" for key, value in values.items() if value is not None)


def _client() -> str:
    return find_client("deadlinecommand", os.environ.get("DEADLINE_PATH"))


def check_client() -> None:
    _client()


def submit(submission: Submission) -> list[str]:
    ids: list[str] = []
    ledger = Ledger(submission.folder)
    for step in submission.steps:
        job, plugin = (submission.folder / f"deadline/{step.name}_{kind}.txt" for kind in ("job", "plugin"))
        write_bytes(job, _job_info(submission, step, ids[-1] if ids else None).encode(), ledger.writing)
        try:
            ids.append(ask_client([_client(), job, plugin], r"^JobID=(\w+)"))
        except MdcoreError as error:
            raise MdcoreError(f"{error} Already submitted: {', '.join(ids) or 'nothing'}.") from None
    return ids
