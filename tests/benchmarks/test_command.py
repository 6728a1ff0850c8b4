import shutil
import sys
from unittest.mock import ANY, Mock

import cv2
import pytest
from click.testing import CliRunner

import mdcore
from benchmarks import best, cache, farm, features, peers, quality, real, speed
from benchmarks.__main__ import main
from benchmarks.clips import Stock, back_and_forth
from benchmarks.scenes import SCENES, render_clips
from benchmarks.timing import time_command

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)


def rows(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in result.output.splitlines() if "|" in line]


def test_quality_runs_the_peers_once(monkeypatch):
    words = ["quality", "--scenes", "wind", "--size", "64x48", "--frames", 8, "--presets", "default"]
    printed = rows(*words)
    given, peer, ours = printed[2:5]
    assert (given[2], ours[2]) == ("input", "default")
    assert peer[2] in peers.PEERS
    source, truth = render_clips("wind", 0, 64, 48, 8)
    for row, clip in ((given, source), (ours, mdcore.denoise(source).plate)):
        assert float(row[3].split()[0]) == pytest.approx(cv2.PSNR(clip.ravel(), truth.ravel()), abs=0.06)
    before, after, gain = map(float, printed[-1][2:5])
    assert gain == pytest.approx(after - before, abs=0.11)
    monkeypatch.delattr(peers, "run_peer")
    assert rows(*words) == printed


def test_real_footage_is_scored_at_each_width(tmp_path):
    clip = Stock(tmp_path, (96, 64), 5, None).clip("jpeg", 5)
    methods = [row[1:3] for row in rows("real", clip, "--widths", "72,0")[2:]]
    assert methods == [[size, name] for size in ("72x48", "96x64") for name in ("tmedian 6", "tmedian 10", "default")]


def test_the_median_is_credited_with_the_frames_that_it_wrote(tmp_path):
    assert speed.time_median(Stock(tmp_path, (32, 18), 4, None), 30)[0] == 10


def test_the_bare_command_runs_every_part_at_full_size(tmp_path, monkeypatch):
    for part in (quality, best, real, speed, features):
        monkeypatch.setattr(part, "run", Mock())
    for part in ("overhead", "projection"):
        monkeypatch.setattr(farm, part, Mock())
    monkeypatch.setattr("benchmarks.__main__.Stock", stock := Mock())
    rows()
    quality.run.assert_called_once_with(list(SCENES), ["default", "draft"], [0], (480, 270), 64)
    best.run.assert_called_once_with([0], (480, 270), 64)
    speed.run.assert_called_once_with(ANY, [60], presets=["default", "draft"], formats=["tiff"], threads=[0], peer=True)
    features.run.assert_called_once_with(ANY, 60, "tiff", list(features.FEATURES))
    farm.overhead.assert_called_once_with(ANY, "tiff", 400, 8)
    farm.projection.assert_called_once_with(ANY, "tiff", 400, [10, 50])
    real.run.assert_not_called()
    rows("--footage", tmp_path)
    real.run.assert_called_once_with([tmp_path], ["default"], [480, 0], 32, 1)
    stock.assert_any_call(ANY, (1920, 1080), 60, tmp_path)


def test_long_clips_have_no_jump():
    assert [back_and_forth(index, 3) for index in range(7)] == [0, 1, 2, 1, 0, 1, 2]
    assert back_and_forth(5, 1) == 0


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(SystemExit, match=r"(?s)failed.*the cause"):
        time_command(sys.executable, "-c", "raise SystemExit('the ' + 'cause')")
