"""mdcore deletes or replaces only what it can show that it made, and only once nothing can refuse the run."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from mdcore.errors import MdcoreError
from mdcore.job import prepare
from mdcore.job.apply import apply_pass
from mdcore.job.run import denoise
from mdcore.job.settings import Options
from mdcore.media.clip import open_clip
from mdcore.media.progress import Progress
from tests.farm.farming import done, error
from tests.media.making import save, save_all, shot, visible
from tests.resolve.helpers import mdcore

PAPER_ON_DISK = {"preset": "paper", "iterations": 1, "memory": 0.401, "device": "cpu"}


@pytest.fixture
def clip(tmp_path):
    return save_all(tmp_path / "shot/frames")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "shot"


def snapshot(folder):
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def theirs(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("the user's own")
    return path


def is_intact(path):
    return path.read_text() == "the user's own"


def with_free_space(monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))


class Stop(Progress):
    """Ctrl-C, after the stage's second frame."""

    def __init__(self, stage):
        self.stage = stage

    def track(self, stage, items, total, done=0):
        for count, item in enumerate(items):
            if stage == self.stage and count == 1:
                raise KeyboardInterrupt
            yield item


@pytest.mark.parametrize("crop", [None, (0, 0, 16, 16)])
def test_a_strangers_movie_outlives_every_run(clip, out, crop):
    movie = theirs(out / ("preview/plate.mov" if crop else "plate.mov"))
    for time_scale in (4, 6):
        denoise([clip], out, Options(time_scale=time_scale, crop=crop, movie="h264"), overwrite=not crop)
        assert is_intact(movie)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("has_job", [False, True])
def test_a_strangers_movie_never_counts_as_done(clip, out, overwrite, has_job):
    if has_job:
        denoise([clip], out)
    theirs(out / "plate.mov")
    before = snapshot(out)
    with pytest.raises(MdcoreError, match=r"plate\.mov is in the way"):
        denoise([clip], out, Options(movie="prores"), overwrite=overwrite)
    assert snapshot(out) == before


def test_a_movie_that_arrives_while_the_farm_works(clip, out):
    done("farm", clip, "-o", out, "--scheduler=none", "--movie=prores")
    done("task", out, 0)
    movie = theirs(out / "plate.mov")
    assert not done("status", out)["complete"]
    assert "in the way" in error("finish", out)
    assert is_intact(movie)


def test_our_movie_stays_ours_in_a_copy_and_not_once_it_is_replaced(tmp_path, clip):
    denoise([clip], tmp_path / "a", Options(movie="h264"))
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copy)
    movie = theirs(tmp_path / "a/plate.mp4")
    for folder in "ab":
        denoise([clip], tmp_path / folder, Options(time_scale=4), overwrite=True)
    assert is_intact(movie)
    assert not (tmp_path / "b/plate.mp4").exists()


def test_frames_with_the_jobs_names_but_no_job(clip, out):
    save_all(out / "plate")
    before = snapshot(out)
    with pytest.raises(MdcoreError, match="not from this job"):
        denoise([clip], out, overwrite=True)
    assert snapshot(out) == before


def test_the_users_own_st_maps_are_neither_removed_nor_taken_for_ours(clip, out):
    denoise([clip], out)
    before = snapshot(save_all(out / "stmap", name="a.{:04d}.exr"))
    with pytest.raises(MdcoreError, match="not from this job"):
        denoise([clip], out, Options(stmap=True))
    denoise([clip], out, Options(time_scale=4), overwrite=True)
    assert snapshot(out / "stmap") == before


def test_a_layer_of_an_earlier_run_is_still_the_jobs(clip, out):
    for options in (Options(trend=True), Options(), Options(), Options(trend=True), Options()):
        denoise([clip], out, options)
    denoise([clip], out, Options(time_scale=4), overwrite=True)
    assert not list((out / "trend").iterdir())


@pytest.mark.parametrize(
    ("scheduler", "name"),
    [
        ("none", "tasks.sh"),
        ("none", "farm.yaml"),
        ("openjd", "template.yaml"),
        ("slurm", "slurm/submit.sh"),
        ("deadline", "deadline/finish_job.txt"),
        ("opencue", "opencue.xml"),
    ],
)
def test_a_farm_replaces_its_own_files_only(clip, out, scheduler, name):
    for tasks in (1, 2):
        done("farm", clip, "-o", out, "--scheduler", scheduler, "--tasks", tasks)
    denoise([clip], out)
    theirs(out / name)
    before = snapshot(out)
    assert "in the way" in error("farm", clip, "-o", out, "--scheduler", scheduler, "--overwrite", "--sway=2")
    assert snapshot(out) == before


@pytest.mark.parametrize("job_is_beside", [False, True])
def test_apply_never_replaces_the_footage(tmp_path, clip, job_is_beside):
    passes = denoise([clip], tmp_path / "job").folder / "displacement"
    passes = passes if job_is_beside else shutil.copytree(passes, tmp_path / "copy")
    before = snapshot(clip)
    with pytest.raises(MdcoreError, match=r"where the output would go|in the way"):
        apply_pass(passes, [save_all(tmp_path / "grade", 255 - shot())], clip, overwrite=True)
    assert snapshot(clip) == before


def test_a_refused_apply_keeps_its_earlier_frames(tmp_path, clip, monkeypatch):
    job, applied = denoise([clip], tmp_path / "job"), tmp_path / "applied"
    apply_pass(job.folder, [clip], applied, frames=(1, 4))
    before = snapshot(applied)
    with pytest.raises(MdcoreError, match="nothing for frame 5"):
        apply_pass(job.folder, [save_all(tmp_path / "short", shot()[:4])], applied, frames=(1, 4), overwrite=True)
    with_free_space(monkeypatch, 0)
    with pytest.raises(MdcoreError, match="make room"):
        apply_pass(job.folder, [clip], applied, overwrite=True)
    assert snapshot(applied) == before


@pytest.mark.parametrize("command", [["denoise"], ["denoise", "--sway=2"], ["farm", "--scheduler=none", "--sway=2"]])
def test_a_run_that_is_refused_for_disk_space_removes_nothing(clip, out, monkeypatch, command):
    denoise([clip], out, frames=(1, 2))
    before = snapshot(out)
    with_free_space(monkeypatch, 1000)
    assert "make room" in error(*command, clip, "-o", out, "--overwrite")
    assert snapshot(out) == before


def test_the_room_of_what_is_replaced_counts(clip, out, monkeypatch):
    denoise([clip], out, Options(trend=True, removed=True))
    with_free_space(monkeypatch, 0)
    assert not denoise([clip], out, Options(time_scale=4), overwrite=True).missing()


def test_a_run_that_is_refused_for_scratch_removes_nothing(tmp_path, clip, out):
    denoise([clip], out)
    before = snapshot(out)
    with pytest.raises(MdcoreError, match="--scratch"):
        denoise([clip], out, Options(**PAPER_ON_DISK, scratch=tmp_path / "nowhere"), overwrite=True)
    assert snapshot(out) == before


@pytest.mark.parametrize("stage", ["solve", "encode"])
@pytest.mark.parametrize("earlier_time_scale", [4, 16])
def test_a_stopped_overwrite_carries_on(clip, out, stage, earlier_time_scale):
    denoise([clip], out, Options(time_scale=earlier_time_scale))
    options = Options(threads=1, movie="h264")
    with pytest.raises(KeyboardInterrupt):
        denoise([clip], out, options, overwrite=True, progress=Stop(stage))
    finished = snapshot(out / "plate").items()
    assert len(finished) >= 2
    assert not denoise([clip], out, options, overwrite=True).missing()
    assert snapshot(out / "plate").items() >= finished
    denoise([clip], out, options, overwrite=True)
    assert not snapshot(out / "plate").items() & finished


def test_the_report_and_the_setting_replace_their_own_only(clip, out):
    denoise([clip], out)
    for command, name in ((["report"], "report.html"), (["setting"], "MotionDenoise.setting")):
        mdcore(*command, out)
        mdcore(*command, out, *["--start=3"] * (command == ["setting"]))
        theirs(out / name)
        assert "in the way" in mdcore(*command, out, status=1)
        assert is_intact(out / name)


def by_version_0_2(clip, out, monkeypatch, *arguments, **named):
    """It wrote no hidden records."""
    with monkeypatch.context() as patch:
        patch.setattr(prepare, "__version__", "0.2.0")
        denoise([clip], out, *arguments, **named)
    (out / ".mdcore-made").unlink(missing_ok=True)
    return snapshot(out / "plate")


def test_an_earlier_versions_finished_job_gains_a_movie(clip, out, monkeypatch):
    frames = by_version_0_2(clip, out, monkeypatch, Options(movie="h264"))
    assert done("status", out)["complete"]
    for codec in ("h264", "prores"):
        job = denoise([clip], out, Options(movie=codec))
        assert (job.mdcore_version, len(open_clip(job.movie_path(codec)))) == ("0.2.0", 6)
    assert snapshot(out / "plate") == frames
    denoise([clip], out, overwrite=True)
    assert not list(out.glob("plate.*"))


@pytest.mark.parametrize("lacks", ["a frame", "a whole file", "a layer"])
def test_an_earlier_versions_frames_are_never_mixed_with_new_ones(clip, out, monkeypatch, lacks):
    by_version_0_2(clip, out, monkeypatch, frames=(1, 5) if lacks == "a frame" else None)
    if lacks == "a whole file":
        os.truncate(visible(out / "plate")[2], 100)
    with pytest.raises(MdcoreError, match=r"another version of mdcore \(0.2.0\)"):
        denoise([clip], out, Options(movie="h264", trend=lacks == "a layer"))


def test_a_movie_from_before_an_earlier_versions_job_is_not_its_own(clip, out, monkeypatch):
    by_version_0_2(clip, out, monkeypatch, Options(movie="prores"))
    os.utime(movie := theirs(out / "plate.mov"), (0, 0))
    denoise([clip], out, overwrite=True)
    assert is_intact(movie)


def test_a_mask_that_is_typed_wins_over_the_jobs_of_the_same_name(tmp_path, clip, monkeypatch):
    for folder, level in (("one", 255), ("two", 0)):
        save(tmp_path / folder / "mask.png", shot()[0] * 0 + level)
    monkeypatch.chdir(tmp_path / "one")
    done("denoise", clip, "-o", "../o", "--mask", "mask.png")
    monkeypatch.chdir(tmp_path / "two")
    done("denoise", "../o/job.yaml", "-o", "out", "--mask", "mask.png")
    assert open_clip(Path("out/plate")).read_display(2).tolist() == shot()[2].tolist()
