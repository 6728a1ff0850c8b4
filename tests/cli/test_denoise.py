import io
import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from mdcore.cli import main
from mdcore.job.displays import Bar
from mdcore.job.job import load_job
from mdcore.job.settings import Options
from tests.media.making import load_all, save, save_all, shot, visible


def mdcore(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def clip(tmp_path):
    return save_all(tmp_path / "it's 100% é #1", name="a.{}.png", first=-2)


def test_help_lists_every_setting_and_loads_nothing_slow():
    script = (
        "import sys; from mdcore.cli import main\n"
        "for words in ['--help'], ['denoise', '--help'], ['farm', '--help']: main(words, standalone_mode=False)\n"
        "assert not {'numba', 'numpy', 'cv2', 'OpenImageIO', 'av'} & set(sys.modules)"
    )
    text = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(f"--{name.replace('_', '-')}" in text for name in Options.model_fields)


def test_it_says_what_it_found(tmp_path, clip):
    (clip / "a.1.png").unlink()
    result = mdcore("denoise", clip, "-o", tmp_path / "out")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "1 gap, the first after 0" in result.stderr
    assert "Found 5 frames from a.-2.png to a.3.png, 48x32, 8-bit RGB, display." in result.stderr


def test_a_frame_list_is_meant_to_have_gaps(tmp_path, clip):
    (clip / "chosen.txt").write_text("a.0.png\na.2.png\n")
    result = mdcore("denoise", clip / "chosen.txt", "-o", tmp_path / "out")
    assert "Found 2 frames" in result.stderr
    assert "gap" not in result.stderr.replace(str(tmp_path), "")


def test_json_lines(tmp_path, clip):
    result = mdcore("denoise", clip, "-o", clip / "out", "--frames", "-2--1", "--progress", "json")
    *events, last = map(json.loads, result.stdout.splitlines())
    solve = [(event["done"], event["total"]) for event in events if event.get("stage") == "solve"]
    assert solve == [(0, 2), (1, 2), (2, 2)]
    assert (last["event"], last["first"], last["last"], last["preview"]) == ("done", -2, -1, False)
    assert {last["patterns"]["plate"] % number for number in (-2, -1)} == set(map(str, visible(clip / "out/plate")))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--time-scale", "1"], "--time-scale is '1'; it must be a whole number from 2 to 64."),
        (["--frames", "9-3"], "rising range"),
        (["--swey", "3"], "--sway"),
        (["--mask", "nowhere.png"], "Nothing is found"),
        (["--encoding", "sepia"], "linear, log, display"),
        (["-o", "out.mp4"], "--movie h264"),
    ],
)
def test_an_error_is_one_line_and_an_event(tmp_path, clip, arguments, says):
    result = mdcore("denoise", clip, "-o", tmp_path / "out", *arguments, "--progress", "json")
    (line,) = result.stderr.splitlines()
    assert result.exit_code
    assert says in line
    assert json.loads(result.stdout.splitlines()[-1]) == {"event": "error", "message": line.removeprefix("Error: ")}
    assert not (tmp_path / "out").exists()


def test_options_win_over_the_file_and_the_job_file_runs_it_again(tmp_path, clip, monkeypatch):
    save(tmp_path / "sky.png", shot()[0])
    (tmp_path / "s.yaml").write_text("time_scale: 6\nsway: 3\nmask: sky.png\ndetect_cuts: no\nstep: 2")
    monkeypatch.chdir(tmp_path)
    assert not mdcore(
        "denoise", clip, "-o", "a", "--settings", "s.yaml", "--sway", 5, "--cuts", 3, "--cuts", 1
    ).exit_code
    settings = load_job("a").settings
    assert (settings.time_scale, settings.sway, settings.detect_cuts, settings.cuts) == (6, 5, False, (1, 3))
    monkeypatch.chdir(clip)
    assert not mdcore("denoise", tmp_path / "a/job.yaml", "-o", tmp_path / "b").exit_code
    assert load_job(tmp_path / "b").settings == settings
    assert np.array_equal(load_all(tmp_path / "b/plate"), load_all(tmp_path / "a/plate"))
    assert "already done" in mdcore("denoise", tmp_path / "a/job.yaml", "-o", tmp_path / "a").stderr


def test_apply_remakes_the_plate(tmp_path, clip):
    mdcore("denoise", clip, "-o", tmp_path / "out")
    assert not mdcore("apply", tmp_path / "out/displacement", clip, "-o", tmp_path / "again").exit_code
    assert np.array_equal(load_all(tmp_path / "again"), load_all(tmp_path / "out/plate"))


def test_a_terminal_gets_a_bar_with_the_time_left(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    assert list(Bar().track("solve", "ab", 5, done=3)) == ["a", "b"]
    assert "3/5 [00:00<" in sys.stderr.getvalue()
