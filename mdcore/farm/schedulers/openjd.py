"""Open Job Description, the format of AWS Deadline Cloud. The job's folder is the bundle."""

from typing import Any

import yaml

from mdcore.farm.record import Stage
from mdcore.farm.submission import FINISH, Submission, arguments, ask_client, find_client


def files(submission: Submission) -> dict[str, str]:
    # Paths are parameters, whose values are never searched for {{ }}. A relative default starts from the template.
    parameters = [
        {"name": "Job", "type": "PATH", "objectType": "DIRECTORY", "dataFlow": "NONE", "default": "."},
        {"name": "Executable", "type": "STRING", "default": submission.program[0]},
    ]
    steps = submission.steps
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": submission.name,
        "parameterDefinitions": parameters,
        "steps": [_step(submission, step, before) for step, before in zip(steps, [None, *steps], strict=False)],
    }
    return {"template.yaml": yaml.safe_dump(template, sort_keys=False)}


def _step(submission: Submission, step: Stage, before: Stage | None) -> dict[str, Any]:
    amounts = {"vcpu": step.cores, "memory": step.mebibytes, "gpu": int(step.gpu)}
    words = [*submission.program[1:], *arguments(step, "{{Param.Job}}", "{{Task.Param.Task}}", "openjd")]
    # On a queue with job attachments, a path that no storage profile covers is mapped to an empty folder.
    words.append("--unmapped={{RawParam.Job}}")
    record: dict[str, Any] = {"name": step.name}
    if before:
        record["dependencies"] = [{"dependsOn": before.name}]
    if step.name != FINISH:
        tasks = {"name": "Task", "type": "INT", "range": f"0-{len(step.tasks) - 1}"}
        record["parameterSpace"] = {"taskParameterDefinitions": [tasks]}
    needs = [{"name": f"amount.worker.{name}", "min": least} for name, least in amounts.items() if least]
    action = {"command": "{{Param.Executable}}", "args": words}
    return record | {"hostRequirements": {"amounts": needs}, "script": {"actions": {"onRun": action}}}


def check_client() -> None:
    find_client("deadline")


def submit(submission: Submission) -> list[str]:
    command = [find_client("deadline"), "bundle", "submit", str(submission.folder), "--yes"]
    choices = {"--queue-id": submission.request.pool, "--priority": submission.request.priority}
    command += [f"{flag}={value}" for flag, value in choices.items() if value is not None]
    return [ask_client(command, r"\bjob-[0-9a-f]{32}\b")]
