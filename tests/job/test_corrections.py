"""The gain and the camera's record in a job's folder, and what format 1 means."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml

from benchmarks.scenes import render_clips
from mdcore import MdcoreError
from mdcore.cli.options import source_and_options
from mdcore.job.apply import apply_pass
from mdcore.job.job import load_job
from mdcore.job.run import denoise
from mdcore.job.settings import Options
from mdcore.media.progress import Progress
from tests.media.making import as_type, load_all, save_all, shot, through_pass

FORMAT_1 = Path(__file__).parent / "format_1"
"""Written by mdcore 0.2.0, for `flickering()` in a folder named clip."""


@cache
def flickering():
    return (shot() * np.array([1, 0.7, 1.1, 0.8, 1, 0.75])[:, None, None, None]).clip(0, 255).astype(np.uint8)


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message


@pytest.mark.parametrize(("dtype", "name"), [("uint8", "a.{}.png"), ("float16", "a.{}.exr")])
def test_the_gain_remakes_the_plate_and_leaves_alpha(tmp_path, dtype, name):
    clip = as_type(np.concatenate([flickering(), shot()[..., :1]], -1), dtype)
    save_all(tmp_path / "in", clip, name, attributes={"oiio:UnassociatedAlpha": 1})
    out = denoise([tmp_path / "in"], tmp_path / "out", Options(removed=True)).folder
    plate, exact = load_all(out / "plate"), through_pass(clip, out / "displacement")
    assert np.array_equal(plate[..., 3], exact[..., 3])
    assert np.ptp(plate[..., :3].mean((1, 2, 3), float)) < 0.4 * np.ptp(clip[..., :3].mean((1, 2, 3), float))
    assert np.allclose(
        load_all(out / "removed") * (255 if dtype == "uint8" else 1), (clip - plate.astype(float))[..., :3], atol=0.01
    )
    apply_pass(out, [tmp_path / "in"], tmp_path / "again", gain=True)
    assert np.array_equal(load_all(tmp_path / "again"), plate)


def test_a_part_of_a_job_has_the_gains_that_it_needs(tmp_path):
    out = denoise([save_all(tmp_path / "in", flickering())], tmp_path / "out", frames=(3, 3)).folder
    apply_pass(out, [tmp_path / "in"], tmp_path / "again", gain=True)
    assert np.array_equal(load_all(tmp_path / "again"), load_all(out / "plate"))
    (out / "gain/a.0005.exr").unlink()
    with pytest.raises(MdcoreError, match="lacks frame 5"):
        apply_pass(out, [tmp_path / "in"], tmp_path / "other", gain=True)


def test_a_linear_layer_gets_the_light_of_a_display_plate(tmp_path):
    out = denoise([save_all(tmp_path / "in", flickering())], tmp_path / "out").folder
    layer = save_all(tmp_path / "layer", as_type(flickering(), "float32"), "a.{}.exr")
    apply_pass(out, [layer], tmp_path / "again", gain=True)
    assert np.abs(255 * load_all(tmp_path / "again") ** (1 / 2.2) - load_all(out / "plate")).mean() < 0.5


def test_a_job_of_format_1_is_not_deflickered(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "old")
    save_all(tmp_path / "clip", flickering())
    source, options = source_and_options([str(tmp_path / "old/job.yaml")], {}, None)
    assert (options.deflicker, options.time_scale, source.layers) == ("off", 16, ["plate", "displacement"])
    out = denoise(source, tmp_path / "new", options).folder
    assert np.array_equal(load_all(out / "plate"), through_pass(flickering(), out / "displacement"))
    with pytest.raises(MdcoreError, match="only a deflickered job"):
        apply_pass(out, [tmp_path / "clip"], tmp_path / "again", gain=True)


def test_the_run_and_the_job_name_the_nudges_and_what_a_lock_covers(tmp_path):
    clip = save_all(tmp_path / "in", render_clips("nudged", 3, 256, 180, 30)[0], first=101)
    denoise([clip], tmp_path / "steady", Options(preset="draft"), progress=(notes := Notes()))
    assert "nudged at frames 112, 122" in notes.text
    assert "--camera lock" in notes.text
    assert yaml.safe_load((tmp_path / "steady/job.yaml").read_text())["camera"]["nudges"] == [112, 122]
    denoise([clip], tmp_path / "lock", Options(preset="draft", camera="lock"), frames=(101, 101), progress=notes)
    covered = load_job(tmp_path / "lock").camera.covered
    assert 230 < covered.width < 254
    assert ",".join(map(str, covered)) in notes.text
