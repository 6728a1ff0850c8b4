"""OpenCue: one job with a layer for each step, whose frames are the task numbers."""

import getpass
import os
import re
import shlex
from collections.abc import Mapping
from importlib.util import find_spec
from itertools import pairwise
from subprocess import list2cmdline
from xml.etree import ElementTree

from mdcore.errors import MdcoreError
from mdcore.farm.record import Stage
from mdcore.farm.submission import Submission, arguments, refuse_tokens
from mdcore.libraries import pip_install

SPEC = "opencue.xml"
_MOST_RETRIES, _MOST_CORES = 1, 24
"""Cuebot lowers anything higher to these, without a word."""
# Cuebot takes the version from this address, and the DTD from its own files.
_PROLOGUE = """<?xml version="1.0"?>
<!DOCTYPE spec PUBLIC "SPI Cue  Specification Language" "http://localhost:8080/spcue/dtd/cjsl-1.12.dtd">
"""
_REWRITTEN = r"#(?:[IZ]?FRAME|FRAME_(?:START|END|CHUNK)|FRAMESPEC|LAYER|JOB)#"


def files(submission: Submission) -> dict[str, str]:
    refuse_tokens([str(submission.folder), *submission.program, submission.request.pool or ""], _REWRITTEN, "OpenCue")
    spec, name = ElementTree.Element("spec"), submission.name
    place = {"show": os.environ.get("SHOW", "testing"), "shot": os.environ.get("SHOT", "default")}
    _check_name("$SHOT", place["shot"])
    for tag in submission.request.pool.replace(" ", "").split("|") if submission.request.pool else ():
        _check_name("--pool", tag)
    user = {"user": getpass.getuser(), "uid": os.getuid() if hasattr(os, "getuid") else None}
    _fill(spec, {"facility": os.environ.get("FACILITY"), **place, **user})
    job = ElementTree.SubElement(spec, "job", name=name)
    _fill(job, {"paused": False, "priority": submission.request.priority, "maxretries": _MOST_RETRIES})
    layers, depends = ElementTree.SubElement(job, "layers"), ElementTree.SubElement(spec, "depends")
    for step in submission.steps:
        layer = ElementTree.SubElement(layers, "layer", name=step.name, type="Render")
        _fill(layer, _layer(submission, step))
        _fill(ElementTree.SubElement(layer, "services"), {"service": "default"})
    for before, step in pairwise(submission.steps):
        depend = ElementTree.SubElement(depends, "depend", type="LAYER_ON_LAYER", anyframe="False")
        _fill(depend, {"depjob": name, "deplayer": step.name, "onjob": name, "onlayer": before.name})
    ElementTree.indent(spec)
    return {SPEC: _PROLOGUE + ElementTree.tostring(spec).decode() + "\n"}


def _check_name(origin: str, name: str) -> None:
    if not re.fullmatch(r"[\w.-]{3,}", name, re.ASCII):
        raise MdcoreError(f"{origin} has {name!r}; OpenCue takes three or more letters, digits, _, . or -.")


def _layer(submission: Submission, step: Stage) -> dict[str, object]:
    step = step.model_copy(update={"cores": min(step.cores, _MOST_CORES)})
    join = list2cmdline if os.name == "nt" else shlex.join  # a worker runs the command as a script
    return {
        "cmd": join([*submission.program, *arguments(step, str(submission.folder), "#IFRAME#", limited=True)]),
        "range": f"0-{len(step.tasks) - 1}",
        "chunk": 1,
        "cores": float(step.cores),  # without a decimal point it would count hundredths
        "threadable": step.cores > 1,
        "memory": f"{step.mebibytes}m",
        "gpus": 1 if step.gpu else None,
        "gpu_memory": "1g" if step.gpu else None,
        "tags": submission.request.pool,
    }


def _fill(parent: ElementTree.Element, values: Mapping[str, object]) -> None:
    for tag, value in values.items():
        if value is not None:
            ElementTree.SubElement(parent, tag).text = str(value)


def check_client() -> None:
    if not find_spec("opencue"):
        raise MdcoreError(f"--submit needs OpenCue's client; install it with: {pip_install('opencue-pycue')}")


def submit(submission: Submission) -> list[str]:
    import opencue  # type: ignore[import-not-found, import-untyped, unused-ignore]

    try:
        jobs = opencue.api.launchSpecAndWait((submission.folder / SPEC).read_text("utf-8"))
    except opencue.exception.CueException as error:
        raise MdcoreError(f"The farm did not take the job: {error}") from None
    return [job.id() for job in jobs]
