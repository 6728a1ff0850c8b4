"""The installed plugin as a whole: its types, the oldest Python, and its self-test."""

import json
import operator
import subprocess
import sys
from pathlib import Path

from tests.hosts.helpers import need_python


def test_it_passes_mypy_against_nukes_stubs(plugin, tmp_path):
    options = ["--disallow-untyped-defs", "--no-incremental", f"--cache-dir={tmp_path}"]
    checked = subprocess.run([sys.executable, "-m", "mypy", *options, "."], cwd=plugin, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_self_test_passes_in_python_3_7(start, plugin):
    python, nuke = need_python("3.7"), start(gui=False)
    command = [python, "-I", Path(__file__).with_name("far_nuke.py"), plugin, plugin / "mdcore_self_test.py"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        for name, arguments in map(json.loads, process.stdout):
            print(json.dumps(operator.attrgetter(name)(nuke)(*arguments)), file=process.stdin, flush=True)
        said = process.stderr.read()
    assert said.startswith("The self-test passed.\nNuke on Python 3.7"), said
    assert (nuke.script.children, nuke.node_objects) == ([], 1)


def test_the_self_test_notices_a_nuke_that_differs(nuke, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(
        "tests.nuke.standin.pictures.Renderer.TimeOffset", lambda render, node, frame: render(node.input(0), frame)
    )
    nuke.commands["Nuke/Help/MotionDenoise self-test"]()
    assert nuke.said[0].startswith("The self-test failed.")
    assert "result: 0 of" in nuke.said[0]
    assert "applied: 0 of" not in nuke.said[0]
    assert not nuke.script.children
