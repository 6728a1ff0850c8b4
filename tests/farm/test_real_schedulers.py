"""Whole jobs through real schedulers, each with a task that is killed and retried."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.farm.farming import DYING, assert_same, done, error, farm, program

OPENJD = shutil.which("openjd", path=Path(sys.executable).parent) or shutil.which("openjd")
needs_openjd = pytest.mark.skipif(not OPENJD, reason="needs the openjd program: pip install openjd-cli")
needs_slurm = pytest.mark.skipif(
    "MDCORE_TEST_SLURM" not in os.environ, reason="needs a Slurm of its own: as root, run .ci/with-slurm pytest"
)


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def assert_killed_midway(out):
    status = done("status", out)
    assert (status["complete"], status["tasks_left"]) == (False, {"frames": [1]})
    assert 8 < status["done"] < 24


@needs_openjd
def test_openjd(tmp_path, local, out):
    farm(local, out, "openjd", "--threads=1", "--executable", program(out.parent / "md core", DYING))
    assert run(OPENJD, "run", out / "template.yaml").returncode
    assert_killed_midway(out)

    moved = Path(shutil.move(out, tmp_path / "mount"))
    rule = {"source_path_format": "POSIX", "source_path": str(out), "destination_path": str(moved)}
    rules = json.dumps({"version": "pathmapping-1.0", "path_mapping_rules": [rule]})
    again = run(OPENJD, "run", moved / "template.yaml", "-p", f"Job={out}", "--path-mapping-rules", rules)
    assert again.returncode == 0, again.stdout
    assert "openjd_progress: 100" in again.stdout
    assert_same(local, moved)


@needs_openjd
def test_openjd_on_a_queue_whose_job_attachments_map_the_folder_to_an_empty_one(tmp_path, local, out):
    farm(local, out, "openjd", "--threads=1")
    (session := tmp_path / "assetroot").mkdir()
    rule = {"source_path_format": "POSIX", "source_path": str(out), "destination_path": str(session)}
    rules = json.dumps({"version": "pathmapping-1.0", "path_mapping_rules": [rule]})
    ended = run(OPENJD, "run", out / "template.yaml", "--path-mapping-rules", rules)
    assert ended.returncode == 0, ended.stdout
    assert_same(local, out)


def wait_for(ids):
    deadline = time.monotonic() + 300
    while run("squeue", "--noheader", "--jobs", ",".join(ids)).stdout:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def described(job):
    return run("scontrol", "show", "job", job).stdout.split()


@needs_slurm
def test_slurm(local, out):
    choices = "--submit", "--pool=render", "--priority=70", "--threads=1", "--memory=1.5"
    _, tasks, finish = farm(local, out, "slurm", *choices, "--executable", program(out.parent / "md core", DYING))[
        "job_ids"
    ]
    assert {"Partition=render", "Nice=30", "CPUs/Task=1", "MinMemoryNode=1431M"} <= set(described(tasks))
    wait_for([tasks, finish])
    assert "JobState=CANCELLED" in described(finish)
    assert_killed_midway(out)

    _, tasks, finish = run("sh", out / "slurm/submit.sh").stdout.split()[1:]
    wait_for([tasks, finish])
    assert "JobState=COMPLETED" in described(finish)
    assert "Progress: 100%" in (out / f"slurm/logs/frames_{tasks}_1.log").read_text()
    assert_same(local, out)


@needs_slurm
def test_slurm_logs_to_a_path_with_a_backslash(tmp_path, local):
    out = tmp_path / "a\\n 100%j"
    wait_for(farm(local, out, "slurm", "--submit", "--threads=1", "--frames=1001")["job_ids"])
    assert "Frames 1001 to 1001" in (out / "slurm/logs/finish.log").read_text()


@needs_slurm
def test_slurm_says_why_it_refuses(local, out):
    message = error("farm", local.source.folder, "-o", out, "--scheduler=slurm", "--submit", "--pool=no such")
    assert "invalid partition" in message
