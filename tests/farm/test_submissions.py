"""The schedulers that cannot run here: their files are held to the published formats, and their commands are run."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml

from tests.farm.farming import assert_same, done, error, farm, program

# From "Manual Job Submission" in Deadline 10's manual, and its CommandLine plugin.
JOB_KEYS = {"Plugin", "Name", "BatchName", "Frames", "ChunkSize", "Pool", "Priority", "OutputDirectory0"}
PLUGIN_KEYS = {"Executable", "Arguments", "ShellExecute", "SingleFramesOnly"}

# The children that OpenCue's cjsl-1.12.dtd allows, in its order.
CHILDREN = {
    "spec": "(facility )?(dept )?show shot user (email )?(uid )?(job )*(depends )*",
    "job": "(paused )?(priority )?(maxretries )?(autoeat )?(localbook )?(os )?(env )*(layers )?",
    "layers": "(layer )+",
    "layer": "cmd range chunk (cores )?(threadable )?(memory )?(gpus )?(gpu_memory )?(tags )?(services )?",
    "services": "(service )+",
    "depends": "(depend )*",
    "depend": "depjob (deplayer )?(depframe )?onjob (onlayer )?(onframe )?",
}

CLIENT = """#!{python}
import json, pathlib, sys
log = pathlib.Path(__file__).with_name("calls")
with log.open("a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
number = len(log.read_text().splitlines())
print(f"Result=Success\\nJobID=5f{number}\\n\\njob-{number:032x}")
"""


@pytest.fixture
def clients(tmp_path, monkeypatch):
    """Stand-ins, and no real client within reach."""
    for name in ("deadline", "deadlinecommand"):
        program(tmp_path / "bin" / name, CLIENT)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return lambda: [json.loads(line) for line in (tmp_path / "bin/calls").read_text().splitlines()]


def pairs(path):
    return dict(line.split("=", 1) for line in path.read_text("utf-8").splitlines())


def split_as_dotnet(line):
    words, quoted = [""], False
    for slashes, letter in re.findall(r"(\\*)([^\\])", line):
        if letter == '"':
            words[-1] += slashes[: len(slashes) // 2] + '"' * (len(slashes) % 2)
            quoted ^= len(slashes) % 2 == 0
        elif letter == " " and not quoted:
            words[-1:] = [words[-1] + slashes, ""]
        else:
            words[-1] += slashes + letter
    return words


def numbers(text):
    first, last = map(int, text.split("-"))
    return range(first, last + 1)


def test_deadline(local, out, clients):
    result = farm(local, out, "deadline", "--submit", "--pool", "comp", "--priority", 70)
    assert (result["job_id"], result["job_ids"]) == ("5f1", ["5f1", "5f2", "5f3"])
    for (job_file, plugin_file), after in zip(clients(), [None, "5f1", "5f2"], strict=True):
        job, plugin = pairs(out / job_file), pairs(out / plugin_file)
        assert job.pop("JobDependencies", None) == after
        assert (set(job), set(plugin)) == (JOB_KEYS, PLUGIN_KEYS)
        assert [job[key] for key in ("Plugin", "ChunkSize", "Pool", "Priority")] == ["CommandLine", "1", "comp", "70"]
        for task in numbers(job["Frames"]):
            line = plugin["Arguments"].replace("<STARTFRAME>", str(task)).replace("<QUOTE>", '"')
            printed = subprocess.check_output([plugin["Executable"], *split_as_dotnet(line)], text=True)
            assert re.findall(r"Progress: (\d+)%", printed)[-1] == "100"
    assert_same(local, out)


def valid_spec(text):
    spec = ElementTree.fromstring(text)
    for element in spec.iter():
        assert re.fullmatch(CHILDREN.get(element.tag, ""), "".join(f"{child.tag} " for child in element))
        assert re.fullmatch(r"\w{3,}", element.get("name", "any"), re.ASCII)
    return spec


def test_opencue(local, out, monkeypatch):
    sent = []
    api = SimpleNamespace(launchSpecAndWait=lambda text: sent.append(text) or [SimpleNamespace(id=lambda: "c0ffee")])
    monkeypatch.setitem(sys.modules, "opencue", SimpleNamespace(api=api, __spec__=True))
    assert farm(local, out, "opencue", "--submit", "--pool=comp", "--threads=2", "--memory=3")["job_id"] == "c0ffee"
    spec = valid_spec(*sent)
    assert [spec.findtext(f".//{tag}") for tag in ("cores", "memory", "tags")] == ["2.0", "2862m", "comp"]
    for layer in spec.iter("layer"):
        for task in numbers(layer.findtext("range")):
            subprocess.run(["sh", "-c", layer.findtext("cmd").replace("#IFRAME#", str(task))], check=True)
    assert_same(local, out)


def test_opencue_is_asked_for_no_more_than_it_gives(local, out):
    spec = valid_spec(Path(farm(local, out, "opencue", "--threads=32")["submission"]).read_text())
    assert (spec.findtext(".//maxretries"), spec.findtext(".//cores")) == ("1", "24.0")
    assert "--threads=24" in spec.findtext(".//cmd").split()


@pytest.mark.parametrize(
    ("shot", "pool", "wrong"), [("10", "comp", "$SHOT"), ("sh 010", "comp", "$SHOT"), ("sh010", "comp | 4k", "--pool")]
)
def test_a_name_that_opencue_would_refuse(local, out, monkeypatch, shot, pool, wrong):
    monkeypatch.setenv("SHOT", shot)
    assert f"{wrong} has" in error("farm", local.source.folder, "-o", out, "--scheduler=opencue", "--pool", pool)
    assert not out.exists()


def test_each_of_the_paper_presets_steps_waits_for_the_one_before(local, out):
    for scheduler in ("opencue", "openjd", "slurm"):
        farm(local, out, scheduler, "--preset=paper", "--device=cuda")
    order = [("frames", "tiles"), ("finish", "frames")]
    spec = valid_spec((out / "opencue.xml").read_text())
    assert [(it.findtext("deplayer"), it.findtext("onlayer")) for it in spec.iter("depend")] == order
    assert [layer.findtext("gpus") for layer in spec.iter("layer")] == ["1", None, None]
    steps = yaml.safe_load((out / "template.yaml").read_text())["steps"]
    assert [(step["name"], step["dependencies"][0]["dependsOn"]) for step in steps[1:]] == order
    assert re.findall(r"slurm/(\w+)\.sh", (out / "slurm/submit.sh").read_text()) == ["tiles", "frames", "finish"]


def test_deadline_cloud_gets_the_folder_as_its_bundle(local, out, clients):
    assert farm(local, out, "openjd", "--submit", "--queue=queue-1", "--priority=0")["job_id"] == f"job-{1:032x}"
    assert clients() == [["bundle", "submit", str(out), "--yes", "--queue-id=queue-1", "--priority=0"]]


def test_the_listed_commands_need_no_manager(local, out):
    subprocess.run(["sh", "-e", farm(local, out)["submission"]], check=True)
    assert_same(local, out)
    assert done("status", out)["complete"]


@pytest.mark.parametrize("scheduler", ["openjd", "slurm", "deadline", "none"])
def test_submit_without_a_client_writes_nothing(tmp_path, local, out, monkeypatch, scheduler):
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})
    assert "leave out --submit" in error("farm", local.source.folder, "-o", out, "--scheduler", scheduler, "--submit")
    assert not out.exists()


@pytest.mark.parametrize(
    ("scheduler", "name"),
    [
        ("deadline", "<startframe>"),
        ("deadline", "a\nPool=b"),
        ("deadline", "\u201ca\u201d"),
        ("opencue", "#IFRAME#"),
    ],
)
def test_a_path_that_the_scheduler_would_rewrite_is_refused(tmp_path, local, scheduler, name):
    assert "cannot carry" in error("farm", local.source.folder, "-o", tmp_path / name, "--scheduler", scheduler)
    assert not (tmp_path / name).exists()
