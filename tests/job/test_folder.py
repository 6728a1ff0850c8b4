import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from mdcore.errors import MdcoreError
from mdcore.job import budget
from mdcore.job.folder import claim, locked
from mdcore.job.job import load_job
from mdcore.job.prepare import prepare
from mdcore.job.run import denoise, finish, solve_frames
from mdcore.job.settings import JobSettings, Options, Outputs
from mdcore.media import clip as clips
from mdcore.settings import Resources
from tests.media.making import load_all, save, save_all, shot, visible


@pytest.fixture
def clip(tmp_path):
    return save_all(tmp_path / "shot/in")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "shot/out"


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("[!.]*.*") if path.suffix != ".yaml"
    }


def test_ranges_and_threads_give_the_pixels_of_one_run(tmp_path):
    clip = save_all(tmp_path / "in", shot(24), "a.{:03d}.png", 100)
    denoise([clip], tmp_path / "whole", Options(time_scale=4, threads=2))
    for threads, frames in ((1, (117, 123)), (3, (105, 109)), (2, None)):
        denoise([clip], tmp_path / "pieces", Options(time_scale=4, threads=threads), frames=frames)
        assert len(visible(tmp_path / "pieces/plate")) == {1: 7, 3: 12, 2: 24}[threads]
    for layer in ("plate", "displacement"):
        assert np.array_equal(load_all(tmp_path / "pieces" / layer), load_all(tmp_path / "whole" / layer))


def test_each_frame_is_decoded_once_to_solve_it(clip, out, monkeypatch):
    job = denoise([clip], out, frames=(1, 1))
    read, original = [], clips.read_picture
    monkeypatch.setattr(clips, "read_picture", lambda path: read.append(path) or original(path))
    solve_frames(job, range(6), Resources())
    assert sorted(read) == visible(clip)


def test_a_finished_job_is_left_alone_and_can_gain_outputs(clip, out):
    denoise([clip], out)
    before = snapshot(out)
    denoise([clip / "a.####.png"], out, Options(threads=1))
    assert snapshot(out) == before
    denoise([clip], out, Options(stmap=True))
    assert snapshot(out).items() > before.items()


def test_changed_settings_need_overwrite_and_leave_nothing_old(clip, out):
    denoise([clip], out, Options(trend=True, movie="h264"))
    (out / "plate/notes.txt").write_text("mine")
    before = snapshot(out)
    with pytest.raises(MdcoreError, match=r"time_scale was left out.*--overwrite"):
        denoise([clip], out, Options(time_scale=4))
    assert snapshot(out) == before
    denoise([clip], out, Options(time_scale=4), frames=(2, 2), overwrite=True)
    left = {path.name for path in snapshot(out) if path.parent.name != "gain"}
    assert left == {"a.0002.png", "a.0002.exr", "notes.txt", "0.links"}


def test_changed_input_is_noticed_even_with_its_old_size_and_time(tmp_path, out):
    clip = save_all(tmp_path / "in", name="a.{}.dpx")
    denoise([clip], out, frames=(1, 2))
    old = (clip / "a.4.dpx").stat()
    os.utime(save(clip / "a.4.dpx", 255 - shot()[3]), ns=(old.st_atime_ns, old.st_mtime_ns))
    with pytest.raises(MdcoreError, match="input that has changed"):
        denoise([clip], out)


def test_a_changed_mask_is_noticed(clip, out):
    options = Options(mask=str(save(clip.parent / "mask.png")))
    denoise([clip], out, options, frames=(1, 1))
    save(clip.parent / "mask.png", shot()[1])
    with pytest.raises(MdcoreError, match="another mask"):
        denoise([clip], out, options)


@pytest.mark.parametrize("linked", [False, True])
def test_the_input_is_never_written_to(tmp_path, linked):
    clip = save_all(tmp_path / "out/plate")
    before = snapshot(clip)
    if linked:
        clip = tmp_path / "links"
        clip.mkdir()
        for path in before:
            (clip / path.name).symlink_to(path)
    with pytest.raises(MdcoreError, match="where the output would go"):
        denoise([clip], tmp_path / "out", overwrite=True)
    assert snapshot(tmp_path / "out") == before


def test_frames_that_no_job_wrote_are_never_removed(clip, out):
    before = snapshot(save_all(out / "plate", name="theirs.{}.png"))
    with pytest.raises(MdcoreError, match="not from this job"):
        denoise([clip], out, overwrite=True)
    assert snapshot(out) == before


def test_a_second_run_on_the_folder_is_turned_away(clip, out):
    with locked(out), pytest.raises(MdcoreError, match="Another mdcore"):
        denoise([clip], out)
    assert not visible(out)


def test_too_little_memory_or_disk_is_refused_with_figures(clip, out, monkeypatch):
    with pytest.raises(MdcoreError, match=r"needs about \d.* GB of memory, and 0.1 GB is allowed"):
        denoise([clip], out, Options(memory=0.1))
    assert not out.exists()
    monkeypatch.setattr(budget.shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(MdcoreError, match=r"need about .* is free"):
        denoise([clip], out)
    assert not visible(out / "plate")


def test_gaps_are_renumbered_and_recorded(clip, out):
    (clip / "a.0003.png").unlink()
    job = load_job(denoise([clip], out).folder)
    assert [path.name for path in visible(out / "plate")] == [f"a.000{number}.png" for number in range(1, 6)]
    assert job.source.paths() == visible(clip)


@pytest.mark.parametrize("moved", ["shot", "shot/out"])
def test_tasks_run_from_a_job_folder_that_has_moved(tmp_path, clip, out, moved):
    mask = str(save(clip.parent / "mask.png"))
    whole = denoise([clip], tmp_path / "whole", Options(mask=mask, cuts=[4]))
    job, _ = prepare([clip], out, JobSettings(mask=mask, cuts=[4]), Outputs())
    with locked(out):
        claim(job, overwrite=False)
    (tmp_path / "mount/deeper").mkdir(parents=True)
    job = load_job(Path(shutil.move(tmp_path / moved, tmp_path / "mount/deeper"), out.relative_to(tmp_path / moved)))
    solve_frames(job, range(3, 6), Resources())
    with pytest.raises(MdcoreError, match="Frames are missing: 1-3"):
        finish(job)
    solve_frames(job, range(4), Resources())
    finish(job)
    assert np.array_equal(load_all(job.folder / "plate"), load_all(whole.folder / "plate"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format_version: 3", "format version 3"),
        ("a: [", "not valid YAML"),
        ("format_version: 1", "mdcore_version"),
        ("", "no format_version"),
    ],
)
def test_a_job_file_that_cannot_be_used(tmp_path, text, cause):
    (tmp_path / "job.yaml").write_text(text)
    with pytest.raises(MdcoreError, match=cause):
        load_job(tmp_path)


VERSION_1 = """
format_version: 1
mdcore_version: 0.1.0
folder: /mnt/elsewhere/out
settings: {time_scale: 8, cuts: [1004]}
outputs: {}
names: {prefix: a., first: 1001, padding: 4, suffix: ''}
extension: .png
tone: {encoding: display, gain: 1.0, peak: 1.0}
plan: {}
source:
  folder: ../in
  stamp: 6f20404afde33659
  layout:
    display: [0, 0, 48, 32]
    canvas: [0, 0, 48, 32]
    parts: [{R: uint8, G: uint8, B: uint8}]
    depth: 8-bit
    encoding: display
  files: [a.0001.png, a.0002.png, a.0003.png, a.0004.png, a.0005.png, a.0006.png]
"""


def test_format_version_1_stays_readable(clip, out):
    out.mkdir()
    (out / "job.yaml").write_text(VERSION_1)
    job = load_job(out)
    assert job.solver_settings().cuts == (3,)
    solve_frames(job, range(1), Resources())
    assert visible(out / "plate") == [out / "plate/a.1001.png"]
