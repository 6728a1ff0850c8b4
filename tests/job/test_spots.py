"""Protecting and avoiding, from files."""

import numpy as np
import pytest

import mdcore
from mdcore.errors import MdcoreError
from mdcore.job.confidence import read_confidence
from mdcore.job.job import load_job
from mdcore.job.run import denoise
from mdcore.job.settings import Options, checked_options, read_settings
from mdcore.media.picture import upright
from mdcore.media.progress import Progress
from tests.media.making import load_all, save, save_all, shot, visible

SPOT = np.zeros((32, 48), np.uint8)
SPOT[8:20, 10:24] = 255


class Notes(Progress):
    text = ""

    def note(self, message):
        self.text += message + "\n"


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("protect: 1,2,3,4", ((1, 2, 3, 4),)),
        ("protect: [1, 2, 3, 4]", ((1, 2, 3, 4),)),
        ("protect: 1, 2, 3, 4; 5 6 7 8;", ((1, 2, 3, 4), (5, 6, 7, 8))),
        ("protect: [[1, 2, 3, 4], [5, 6, 7, 8]]", ((1, 2, 3, 4), (5, 6, 7, 8))),
        ("protect:\n- 1,2,3,4\n- 5,6,7,8", ((1, 2, 3, 4), (5, 6, 7, 8))),
        ("protect: 1,2,3; 4,5,6,7,8", None),
        ("avoid_frames: 57", (57,)),
        ("avoid-frames: 60 - 62, 57 61", (57, 60, 61, 62)),
        ("avoid_frames: [-3--2, 0010]", (-3, -2, 10)),
        ("avoid_frames: 62-60", None),
        ("avoid_frames: 1-99999999999", None),
    ],
)
def test_the_ways_that_people_write_them(tmp_path, line, wanted):
    (path := tmp_path / "s.yaml").write_text(line)
    if wanted:
        assert list(read_settings(path).values()) == [wanted]
        assert list(checked_options(read_settings(path)).model_dump(exclude_unset=True).values()) == [wanted]
    else:
        with pytest.raises(MdcoreError, match="it must be"):
            read_settings(path)


@pytest.mark.parametrize("orientation", [1, 3, 5, 6, 8])
def test_a_rectangle_is_measured_on_the_upright_picture(tmp_path, orientation):
    save_all(tmp_path / "in", shot()[:2], "a.{}.tif", attributes={"Orientation": orientation})
    job = denoise([tmp_path / "in"], tmp_path / "out", Options(protect="3,5,99,10", preset="draft"))
    stored = np.zeros((32, 48), bool)
    stored[mdcore.Box(*load_job(job.folder).solver_settings().protect[0]).slices] = True
    shown = upright(stored, orientation)
    assert shown[5:15, 3:].all()
    assert shown.sum() == shown[5:15, 3:].size
    assert np.array_equal(load_all(job.folder / "plate")[:, stored], shot()[:2, stored])


@pytest.mark.parametrize(
    ("numbers", "typed", "frames"),
    [
        ([1003, 1004], "", [2, 3]),
        ([1003, 1004], "m.1003.png", [2, 3]),
        ([1003], "m.####.png", [2]),
        ([1003], "m.1003.png", range(6)),
    ],
)
def test_a_matte_may_cover_only_some_frames(tmp_path, numbers, typed, frames):
    save_all(tmp_path / "in", first=1001)
    folder, notes = save_all(tmp_path / "roto", [SPOT] * len(numbers), "m.{}.png", numbers[0]), Notes()
    options = Options(avoid=str(folder / typed), avoid_frames="1006")
    job = denoise([tmp_path / "in"], tmp_path / "out", options, progress=notes)
    matte = np.array([SPOT * (index in frames) for index in range(6)])
    wanted = mdcore.denoise(shot(), mdcore.Settings(avoid_frames=[5]), avoid=matte)
    assert np.array_equal(load_all(job.folder / "plate"), wanted.plate)
    assert ("frames 1001-1006 is avoided in all frames" in notes.text) == (len(frames) == 6)
    assert denoise(load_job(job.folder), tmp_path / "again", options).fingerprint() == job.fingerprint()


def test_a_roto_whose_alpha_is_mostly_blank(tmp_path):
    save_all(tmp_path / "in")
    roto, notes = [np.dstack([0 * SPOT] * 3 + [SPOT * (index == 1)]) for index in range(6)], Notes()
    denoise([tmp_path / "in"], tmp_path / "out", Options(avoid=str(save_all(tmp_path / "roto", roto))), progress=notes)
    assert "avoid is channel A" in notes.text


def test_marks_that_do_not_fit_the_clip(tmp_path):
    save_all(tmp_path / "in", first=1001)
    for options, cause in [
        ({"avoid": str(save_all(tmp_path / "roto", [SPOT] * 2))}, "no frame number in common"),
        ({"avoid": str(save(tmp_path / "small.png", SPOT[:9]))}, "avoid .* 48x9; make it 48x32"),
        ({"avoid_frames": "1005-1007"}, "1001 to 1006"),
        ({"protect": "48,0,9,9"}, "none of the 48x32 frame"),
        ({"protect": "4,4,-2,9"}, "none of the 48x32 frame"),
    ]:
        with pytest.raises(MdcoreError, match=cause):
            denoise([tmp_path / "in"], tmp_path / "out", Options(**options))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "preset", "reach"), [("mask", "best", 8), ("avoid", "default", 21)])
def test_a_changed_matte_has_only_the_frames_that_it_reaches_solved_again(tmp_path, name, preset, reach):
    light = np.random.default_rng(0).uniform(0.8, 1, (30, 1, 1, 1))
    save_all(tmp_path / "in", (shot(30) * light).astype(np.uint8))
    mattes = save_all(tmp_path / "mattes", [SPOT * (name == "mask")] * 30)

    def run(out, overwrite=False):
        options = Options(preset=preset, time_scale=2, trend=True, **{name: str(mattes)})
        job = denoise([tmp_path / "in"], tmp_path / out, options, overwrite=overwrite)
        return [path.stat().st_mtime_ns for path in visible(job.folder / "plate")]

    before = run("out")
    save(mattes / "a.0003.png", SPOT * (name == "mask"))
    assert run("out") == before  # saved again, as it was
    save(mattes / "a.0003.png", SPOT[::-1, ::-1])
    with pytest.raises(MdcoreError, match=rf"solve again the frames that this reaches \(1-{3 + reach}\)"):
        run("out")
    assert np.flatnonzero(np.not_equal(run("out", True), before)).tolist() == list(range(3 + reach))
    run("fresh")
    for layer in ("plate", "displacement", "gain", "trend"):
        assert np.array_equal(load_all(tmp_path / "out" / layer), load_all(tmp_path / "fresh" / layer))


def test_confidence_is_added_to_a_job_and_names_the_least_sure_frame(tmp_path):
    clip, notes = np.repeat(shot()[:1], 5, axis=0), Notes()  # so that both take their tone from all
    clip[2, SPOT > 0] = 0, 0, 90
    save_all(tmp_path / "in", clip, first=1001)
    mask = 255 - SPOT + SPOT // 255
    options = {"mask": str(save(tmp_path / "m.png", mask))}
    assert read_confidence(denoise([tmp_path / "in"], tmp_path / "out", Options(**options)), 0) is None
    job = denoise([tmp_path / "in"], tmp_path / "out", Options(**options, confidence=True), progress=notes)
    assert notes.text.splitlines()[-1].startswith("The least sure frames, with their mean confidence: 1003 (0.")
    wanted = mdcore.denoise(clip, mask=mask, confidence=True).confidence.astype(np.float16)
    assert np.array_equal(load_all(job.folder / "confidence")[..., 0], wanted)
    assert np.array_equal(read_confidence(job, 2), wanted[2])
