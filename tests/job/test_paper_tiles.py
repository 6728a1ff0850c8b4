"""The paper preset as a job: its tiles on disk, and what it says and checks before it starts."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import mdcore
from mdcore.errors import MdcoreError
from mdcore.geometry import Box
from mdcore.job import parts, prepare
from mdcore.job.budget import within_memory
from mdcore.job.run import denoise
from mdcore.job.settings import Options
from mdcore.media.clip import open_clip
from mdcore.media.progress import Progress
from mdcore.settings import Resources, Settings
from mdcore.solvers import devices
from mdcore.solvers.paper import tiles as paper
from mdcore.solvers.paper.tiles import paper_needs
from mdcore.solvers.plan import Plan
from tests.media.making import load_all, save, save_all, shot, through_pass, visible

QUICK = {"preset": "paper", "iterations": 1, "search_radius": 1}


class Watcher(Progress):
    def __init__(self, stop_after=None):
        self.notes, self.counts, self.stop_after = [], [], stop_after

    def note(self, message):
        self.notes.append(message)

    def track(self, stage, items, total, done=0):
        for count, item in enumerate(items, done + 1):
            if stage == "tiles":
                self.counts.append((count, total))
                if count == self.stop_after:
                    raise KeyboardInterrupt
            yield item


@pytest.fixture
def clip(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "TILE_BYTES", 1)  # six tiles
    return save_all(tmp_path / "in", shot() // 3)  # so dark that the other presets would brighten its proxy


def stopped(clip, out):
    with pytest.raises(KeyboardInterrupt):
        denoise([clip], out, Options(**QUICK), progress=Watcher(stop_after=4))
    return sorted(out.rglob("*.tile"))


def test_a_stopped_run_resumes_from_its_tiles(tmp_path, clip, monkeypatch):
    expected = mdcore.denoise(shot() // 3, Settings(**QUICK)).plate
    kept = stopped(clip, tmp_path / "out")
    assert len(kept) == 4
    kept[0].write_bytes(b"cut short")
    monkeypatch.delattr(prepare, "make_plan")
    denoise([clip], tmp_path / "out", Options(**QUICK), progress=(watcher := Watcher()))
    assert watcher.counts == [(4, 6), (5, 6), (6, 6)]
    assert np.array_equal(load_all(tmp_path / "out/plate"), expected)
    assert np.array_equal(through_pass(shot() // 3, tmp_path / "out/displacement"), expected)
    assert not (tmp_path / "out" / parts.TILES).exists()


def test_tiles_stay_until_every_frame_is_written(tmp_path, clip):
    denoise([clip], tmp_path / "out", Options(**QUICK), frames=(1, 3))
    denoise([clip], tmp_path / "out", Options(**QUICK), frames=(4, 6), progress=(watcher := Watcher()))
    assert not watcher.counts
    assert not list(tmp_path.rglob("*.tile"))


def test_another_jobs_tiles_are_neither_lost_unasked_nor_used(tmp_path, clip):
    stopped(clip, tmp_path / "out")
    with pytest.raises(MdcoreError, match=r"alpha was 2\.0"):
        denoise([clip], tmp_path / "out", Options(**QUICK, alpha=9))
    denoise([clip], tmp_path / "out", Options(**QUICK, alpha=9), overwrite=True, progress=(watcher := Watcher()))
    assert len(watcher.counts) == 6


def test_a_preview_solves_only_its_tiles_and_an_empty_mask_none(tmp_path, clip):
    whole = denoise([clip], tmp_path / "out", Options(**QUICK))
    part = denoise([clip], tmp_path / "out", Options(**QUICK, crop=(10, 2, 12, 8)), progress=(watcher := Watcher()))
    assert len(watcher.counts) == 2
    assert np.array_equal(load_all(part.folder / "plate"), load_all(whole.folder / "plate")[:, 2:10, 10:22])
    denoise([clip], tmp_path / "black", Options(**QUICK, mask=str(save(tmp_path / "mask.png", shot()[0] * 0))))
    assert np.array_equal(load_all(tmp_path / "black/plate"), shot() // 3)


def test_it_forecasts_and_checks_scratch(tmp_path, clip):
    tight = {"preset": "paper", "iterations": 1, "memory": 0.401, "device": "cpu"}
    with pytest.raises(MdcoreError, match="--scratch"):
        denoise([clip], tmp_path / "out", Options(**tight, scratch=tmp_path / "nowhere"))
    denoise([clip], tmp_path / "out", Options(**tight, scratch=tmp_path), progress=(watcher := Watcher()))
    assert watcher.notes[-1].startswith("Solving 6 tiles takes about 0:00:")
    assert watcher.notes[-1].endswith(f"GB of scratch in {tmp_path}.")


def test_the_tiles_count_towards_the_disk(tmp_path, clip, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=6 * 48 * 32 * 6))
    denoise([clip], tmp_path / "default", Options(deflicker="off"))
    with pytest.raises(MdcoreError, match="make room"):
        denoise([clip], tmp_path / "out", Options(**QUICK))


def test_the_papers_own_case_fits_two_gigabytes_on_disk(tmp_path):
    source = open_clip(save_all(tmp_path)).source
    layout = source.layout.model_copy(update={"canvas": Box(0, 0, 300, 300)})
    source = source.model_copy(update={"layout": layout, "files": source.files[:1] * 300})
    settings, resources = Settings(preset="paper", search_frames=3), Resources(memory=2, threads=2, device="cpu")
    assert within_memory(source, settings, resources) == resources
    needs = paper_needs(source.shape, settings, Plan(blocks=paper.paper_blocks(source.shape, settings)), resources)
    assert needs.memory < 2e9 < needs.scratch
    with pytest.raises(MdcoreError, match="use fewer frames"):
        within_memory(source, settings, Resources(memory=0.5, device="cpu"))


def test_cuda_without_a_card_loses_nothing(tmp_path, clip, monkeypatch):
    monkeypatch.setattr(devices, "_gpu", lambda: "There is no card.")
    denoise([clip], tmp_path / "out")
    with pytest.raises(MdcoreError, match="no card"):
        denoise([clip], tmp_path / "out", Options(device="cuda", time_scale=4), overwrite=True)
    assert len(visible(tmp_path / "out/plate")) == 6
