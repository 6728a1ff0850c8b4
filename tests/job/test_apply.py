import shutil

import numpy as np
import pytest

from mdcore.errors import MdcoreError
from mdcore.job.apply import apply_pass
from mdcore.job.run import denoise
from mdcore.job.settings import Options
from mdcore.media.progress import Progress
from tests.media.making import load, load_all, save, save_all, save_movie, shot, through_pass, visible

IDS = np.random.default_rng(0).integers(0, 1 << 32, (6, 32, 48, 1), np.uint32)


@pytest.fixture(scope="module")
def passes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    return denoise([save_all(folder / "in", first=1001)], folder / "out").folder / "displacement"


@pytest.mark.parametrize("first", [1001, 1])
@pytest.mark.parametrize("with_job", [True, False])
def test_a_layer_is_gathered_exactly(tmp_path, passes, first, with_job):
    given = passes if with_job else shutil.copytree(passes, tmp_path / "copy")
    apply_pass(given, [save_all(tmp_path / "ids", IDS, "id.{:04d}.exr", first)], tmp_path / "out")
    written = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert written == [".mdcore-made", *(path.name for path in visible(tmp_path / "ids"))]
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS, passes))


def test_a_pass_may_cover_part_of_the_layer(tmp_path, passes):
    shutil.copytree(passes, tmp_path / "part", ignore=shutil.ignore_patterns("*[1256].exr"))
    paths = apply_pass(tmp_path / "part", [save_all(tmp_path / "ids", IDS, "id.{}.exr", 1001)], tmp_path / "out")
    assert [path.name for path in paths] == ["id.1003.exr", "id.1004.exr"]
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS, passes)[2:4])


def test_a_layer_of_a_culled_shot_is_matched_by_the_original_numbers(tmp_path):
    (save_all(tmp_path / "in") / "a.0002.png").unlink()
    job = denoise([tmp_path / "in"], tmp_path / "job")
    paths = apply_pass(job.folder, [save_all(tmp_path / "ids", IDS, "id.{}.exr")], tmp_path / "out")
    assert [path.name for path in paths] == [f"id.000{number}.exr" for number in range(1, 6)]
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS[[0, 2, 3, 4, 5]], job.folder / "displacement"))


LONG_IDS = np.random.default_rng(1).integers(0, 1 << 16, (60, 32, 48, 1), np.uint16)


@pytest.mark.parametrize("source", ["stills", "movie"])
@pytest.mark.parametrize("frames", [None, (2, 4)])
@pytest.mark.parametrize("is_stepped_too", [False, True])
def test_a_stepped_pass_knows_its_frames_without_its_job(tmp_path, source, frames, is_stepped_too):
    clip = (
        save_all(tmp_path / "in", shot(60)) if source == "stills" else save_movie(tmp_path / "in.mp4", list(shot(60)))
    )
    job = denoise([clip], tmp_path / "job", Options(step=2, preset="draft"), frames=frames)
    copy = shutil.copytree(job.folder / "displacement", tmp_path / "copy")
    apply_pass(copy, [save_all(tmp_path / "ids", LONG_IDS[:: 1 + is_stepped_too])], tmp_path / "out")
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(LONG_IDS[::2], copy, int(bool(frames))))


@pytest.mark.parametrize(("step", "first"), [(1, 1), (1, 101), (2, 1)])
def test_a_pass_may_be_renumbered(tmp_path, step, first):
    job = denoise([save_all(tmp_path / "in")], tmp_path / "job", Options(step=step))
    (tmp_path / "copy").mkdir()
    for number, path in enumerate(visible(job.folder / "displacement"), 101):
        shutil.copy(path, tmp_path / f"copy/p.{number}.exr")
    apply_pass(tmp_path / "copy", [save_all(tmp_path / "ids", IDS, "id.{}.exr", first)], tmp_path / "out")
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS[::step], tmp_path / "copy"))
    (tmp_path / "copy/p.103.exr").replace(tmp_path / "copy/p.102.exr")
    with pytest.raises(MdcoreError, match="does not follow on"):
        apply_pass(tmp_path / "copy", [tmp_path / "ids"], tmp_path / "other")


def test_a_pass_may_be_pieced_together_from_several_jobs(tmp_path):
    for name, frames, first in (("head", shot()[:3], 1), ("tail", shot()[3:], 4)):
        job = denoise([save_all(tmp_path / name, frames, first=first)], tmp_path / f"{name}-job")
        shutil.copytree(job.folder / "displacement", tmp_path / "both", dirs_exist_ok=True)
    apply_pass(tmp_path / "both", [save_all(tmp_path / "ids", IDS, "id.{}.exr")], tmp_path / "out")
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS, tmp_path / "both"))


def test_a_pass_with_no_origin_in_its_header_goes_by_its_job(tmp_path):
    folder = denoise([save_all(tmp_path / "in")], tmp_path / "job", Options(step=2)).folder / "displacement"
    for path in visible(folder):
        save(path, load(path)[0])
    apply_pass(folder, [save_all(tmp_path / "ids", IDS, "id.{}.exr")], tmp_path / "out")
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS[::2], folder))


def test_a_movie_as_the_layer(tmp_path, passes):
    apply_pass(passes, [save_movie(tmp_path / "grade.mkv", list(255 - shot()), "ffv1", "bgr0")], tmp_path / "out")
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(255 - shot(), passes))


def test_a_matte_s_data_window_grows_to_hold_what_moved(tmp_path, passes):
    matte, window = np.zeros_like(IDS), np.s_[:, 8:20, 10:30]
    matte[window] = IDS[window]
    save_all(tmp_path / "matte", matte[window], "m.{}.exr", 1001, origin=(10, 8), display=(0, 0, 48, 32))
    paths = apply_pass(passes, [tmp_path / "matte"], tmp_path / "out")
    for (pixels, spec), wanted in zip(map(load, paths), through_pass(matte, passes), strict=True):
        assert np.array_equal(pixels, wanted[spec.y : spec.y + spec.height, spec.x : spec.x + spec.width])
        assert np.count_nonzero(pixels) == np.count_nonzero(wanted)


def test_what_does_not_fit_is_refused(tmp_path, passes):
    with pytest.raises(MdcoreError, match="48x20 and the pass is 48x32"):
        apply_pass(passes, [save_all(tmp_path / "small", shot()[:, :20], first=1001)], tmp_path / "out")
    short = save_all(tmp_path / "short", shot()[:4], first=1001)
    with pytest.raises(MdcoreError, match="nothing for frame 1005, which the pass has"):
        apply_pass(passes, [short], tmp_path / "out")
    with pytest.raises(MdcoreError, match="nothing for frame 1005, from which frame 1004"):
        apply_pass(passes, [short], tmp_path / "out", frames=(1004, 1004))
    with pytest.raises(MdcoreError, match="not a displacement pass"):
        apply_pass(short, [passes], tmp_path / "out")
    with pytest.raises(MdcoreError, match="not a displacement pass"):
        apply_pass(save(tmp_path / "blurred.1001.exr", np.full((32, 48, 3), 0.5, "f2")), [short], tmp_path / "out")
    with pytest.raises(MdcoreError, match="where the output would go"):
        apply_pass(passes, [short], short, frames=(1001, 1001), overwrite=True)


def test_a_stopped_run_carries_on_and_a_finished_one_needs_overwrite(tmp_path, passes):
    class Stop(Progress):
        def track(self, stage, items, total, done=0):
            for item in items:
                if stage == "apply":
                    raise KeyboardInterrupt
                yield item

    arguments = (passes, [save_all(tmp_path / "ids", IDS, "id.{}.exr", 1001)], tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        apply_pass(*arguments, threads=1, progress=Stop())
    assert 0 < len(visible(tmp_path / "out")) < 6
    apply_pass(*arguments)
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(IDS, passes))
    with pytest.raises(MdcoreError, match="--overwrite"):
        apply_pass(*arguments)
    save_all(tmp_path / "ids", ~IDS, "id.{}.exr", 1001)
    apply_pass(*arguments, overwrite=True)
    assert np.array_equal(load_all(tmp_path / "out"), through_pass(~IDS, passes))
