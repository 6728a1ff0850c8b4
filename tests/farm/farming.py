import json
import sys

import numpy as np
from click.testing import CliRunner

from mdcore.cli import main
from tests.media.making import load_all, visible

DYING = """#!{python}
# mdcore, except that task 1 is killed after its third frame, once.
import os, pathlib, signal, sys
from mdcore.cli import main
from mdcore.farm import work

mark, write_frame = pathlib.Path(__file__).with_name("killed"), work.write_frame

def write_then_die(job, solved):
    write_frame(job, solved)
    if len(job.missing(range(8, 24))) <= 13:
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)

if sys.argv[1] == "task" and sys.argv[3] == "1" and not mark.exists():
    work.write_frame = write_then_die
main()
"""


def events(*words):
    result = CliRunner().invoke(main, [*map(str, words), "--progress=json"], catch_exceptions=False)
    said = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.exit_code == 0) == (said[-1]["event"] == "done")
    return said


def done(*words):
    last = events(*words)[-1]
    assert last["event"] == "done", last
    return last


def error(*words):
    last = events(*words)[-1]
    assert last["event"] == "error", last
    return last["message"]


def farm(local, out, scheduler="none", *words):
    """Frames 1001-1008 and 1009-1024."""
    return done(
        "farm", local.source.folder, "-o", out, "--scheduler", scheduler, "--tasks", 2, "--time-scale=16", *words
    )


def assert_same(local, out):
    for layer in local.layers:
        assert [path.name for path in visible(out / layer)] == [path.name for path in visible(local.folder / layer)]
        assert np.array_equal(load_all(out / layer), load_all(local.folder / layer))
    assert load_all(out / "displacement").any()
    assert not [*out.rglob("*.mdcore-part"), *out.glob(".mdcore-tiles")]


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace("{python}", sys.executable))
    path.chmod(0o755)
    return path
