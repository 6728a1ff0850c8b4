import base64
import json
import re
import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from mdcore.media.passes import turned_offsets
from mdcore.media.picture import upright
from mdcore.tools.report import colours, digest


def page_data(page):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def decoded(address):
    return np.array(Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))), int)


def test_the_usual_flow_colours():
    right, down, left, up, still, half = colours.flow_colours(*np.array([[2, 0, -2, 0, 0, 1], [0, 2, 0, -2, 0, 0]]), 2)
    assert (right.tolist(), still.tolist(), half.tolist()) == ([255, 0, 0], [255, 255, 255], [255, 128, 128])
    assert np.array([down, left, up], int) == pytest.approx(
        np.array([(255, 229, 0), (0, 209, 255), (88, 0, 255)]), abs=15
    )
    assert colours.time_colours(np.array([-3, 0, 3]), 3).tolist() == [[*colours.EARLIER], [255] * 3, [*colours.LATER]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_turned_offsets_still_point_at_the_same_pixels(orientation):
    rng, (y, x) = np.random.default_rng(0), np.indices((4, 6))
    ids, source_x, source_y = np.arange(24).reshape(4, 6), rng.integers(0, 6, (4, 6)), rng.integers(0, 4, (4, 6))
    turned = turned_offsets(np.dstack([source_x - x, source_y - y, ids]).astype(np.int16), orientation)
    shown = upright(ids, orientation)
    y, x = np.indices(shown.shape)
    assert np.array_equal(shown[y + turned[..., 1], x + turned[..., 0]], upright(ids[source_y, source_x], orientation))
    assert np.array_equal(turned[..., 2], shown)


def test_a_long_clip_plays_in_runs_and_is_plotted_whole():
    count, steady = 1500, np.full((4, 6, 3), 100, np.uint8)
    summary, played = digest.Digest(count), digest.played_frames(count)
    for index in range(count):
        offsets = np.zeros((2, 3, 3), np.int16) if index in played else None
        summary.add(digest.Glimpse(1001 + index, "", steady + 20 * (index == 700), steady, offsets))
    data = summary.page_data()
    numbers = [frame["number"] for frame in data["frames"]]
    assert (len(numbers), numbers[0], numbers[-1], (np.diff(numbers) > 1).sum()) == (72, 1001, 2500, 2)
    assert len(data["jitter"]) == count - 2
    assert [row for row in data["jitter"] if row[1]] == [(1700, 10, 0), (1701, 20, 0), (1702, 10, 0)]
    assert decoded(data["row_slices"]["pairs"][0][0]).shape == (500, 6, 3)
    assert decoded(data["column_slices"]["pairs"][0][0]).shape == (4, 500, 3)


@pytest.mark.parametrize(("name", "options"), [("png", []), ("exr", []), ("exr", ["--format", "jpeg"])])
def test_a_preview_of_some_frames_shows_its_own_pixels(tmp_path, frames, save, run, name, options):
    clip = frames[:6] if name == "png" else ((frames[:6] / 255) ** 2.2).astype(np.float16)
    source = save(tmp_path / "in", clip, f"f.{{:04d}}.{name}")
    run("denoise", source, "-o", tmp_path / "out", "--crop", "40,4,48,32", "--frames", "2-3", *options)
    run("report", tmp_path / "out/preview", "-o", tmp_path / "page.html")
    shown = page_data(tmp_path / "page.html")["frames"]
    assert [(frame["number"], frame["name"]) for frame in shown] == [(2, f"f.0002.{name}"), (3, f"f.0003.{name}")]
    for layer, tolerance in (("before", 7), ("after", 12)):
        assert np.abs(decoded(shown[0]["pictures"][layer]) - frames[1, 4:36, 40:88]).mean() < tolerance


def test_one_large_grey_frame_is_shown_small(tmp_path, save, run):
    run("denoise", save(tmp_path / "in", np.full((1, 40, 1920, 1), 90, np.uint8)), "-o", tmp_path / "out")
    run("report", tmp_path / "out")
    pictures = page_data(tmp_path / "out/report.html")["frames"][0]["pictures"]
    assert decoded(pictures["after"]).shape == (20, 960, 3)
    assert (decoded(pictures["removed"]) == 128).all()


def test_what_is_missing_is_named(tmp_path, frames, save, run):
    assert "no " + str(tmp_path / "job.yaml") in run("report", tmp_path, status=1)
    run("denoise", save(tmp_path / "in", frames[:2]), "-o", tmp_path / "out")
    assert "ends in .html" in run("report", tmp_path / "out", "-o", tmp_path / "out/job.yaml", status=1)
    (tmp_path / "in/f.0002.png").unlink()
    assert "f.0002.png, is missing" in run("report", tmp_path / "out", status=1)
    shutil.rmtree(tmp_path / "out/plate")
    assert "no finished frames" in run("report", tmp_path / "out", status=1)


def test_the_input_is_said_to_be_touched_only_if_it_was(tmp_path, frames, save, run):
    run("denoise", save(tmp_path / "in", frames[:3]), "-o", tmp_path / "out", "--crop", "40,4,48,32")
    assert "touched" not in run("report", tmp_path / "out/preview")
    save(tmp_path / "in", frames[3:6])
    assert "touched" in run("report", tmp_path / "out/preview")
