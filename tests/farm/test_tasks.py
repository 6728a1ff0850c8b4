"""Tasks in any order, twice, elsewhere, and when things have changed under them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdcore.errors import MdcoreError
from mdcore.farm import work
from mdcore.farm.split import cut_frames, cut_runs
from mdcore.geometry import Box
from mdcore.job import run
from mdcore.job.run import denoise
from mdcore.job.settings import Options
from mdcore.solvers.paper import tiles as paper
from mdcore.solvers.paper.tiling import tile_grid
from tests.farm.farming import assert_same, done, error, events, farm
from tests.media.making import save, save_all, shot, visible


@given(st.integers(0, 50), st.integers(1, 500), st.integers(1, 60), st.integers(1, 32))
def test_frames_are_cut_once_each_at_keys(start, length, count, spacing):
    indices = range(start, start + length)
    parts = cut_frames(indices, count, [spacing, 1])
    assert [index for part in parts for index in part] == list(indices)
    assert len(parts) == min(count, length)
    if length >= count * spacing:
        assert all(part.start % spacing == 0 for part in parts[1:])
    assert max(map(len, parts)) <= length / count + 2 * spacing


@given(st.integers(1, 100), st.integers(1, 100), st.integers(1, 60), st.sets(st.integers(1, 48)))
def test_tiles_are_cut_by_row(width, height, count, masked):
    boxes = {at: box for at, box in enumerate(tile_grid(Box(0, 0, width, height), 16)) if at not in masked}
    parts = [
        [at for at in part if at in boxes]
        for part in cut_runs([list(row) for _, row in groupby(boxes, lambda at: boxes[at].top)], count)
    ]
    assert [at for part in parts for at in part] == list(boxes)
    assert all(parts)
    assert len(parts) <= count
    rows = [{boxes[at].top for at in part} for part in parts]
    assert all(len(it) == 1 for it in rows) or all(a.isdisjoint(b) for a, b in pairwise(rows))


@pytest.mark.parametrize("preset", ["draft", "best", "paper"])
def test_any_order_and_twice_at_once(tmp_path, local, out, monkeypatch, preset):
    monkeypatch.setattr(paper, "TILE_BYTES", 1)
    whole = denoise([local.source.folder], tmp_path / "whole", Options(preset=preset, iterations=1, search_radius=1))
    stages = done("farm", whole.folder / "job.yaml", "-o", out, "--scheduler=none", "--tasks=3")["tasks"]
    assert stages == ({"tiles": 3, "frames": 3} if preset == "paper" else {"measure": 1, "frames": 3})
    with ThreadPoolExecutor(2) as pool:
        for stage in stages:
            assert done("status", out)["tasks_left"][stage] == list(range(stages[stage]))
            list(pool.map(work.run_task, [out] * 4, [stage] * 4, [it % stages[stage] for it in (2, 2, 0, 1)]))
            assert stage not in done("status", out)["tasks_left"]
    done("finish", out)
    assert_same(whole, out)
    assert [event["event"] for event in events("task", out, 0, "--stage", next(iter(stages)))].count("progress") == 0


def test_a_paper_frames_task_that_runs_first_solves_the_tiles(tmp_path, local, out):
    whole = denoise([local.source.folder], tmp_path / "whole", Options(preset="paper", iterations=1, search_radius=1))
    done("farm", whole.folder / "job.yaml", "-o", out, "--scheduler=none")
    done("task", out, 0)
    done("task", out, 0, "--stage=tiles")
    assert_same(whole, out)


def test_finish_and_status_name_what_is_wrong_and_tasks_mend_it(local, out):
    farm(local, out, "none", "--movie=h264")
    assert done("task", out, 1)
    (out / "plate/a.1010.png").write_bytes((out / "plate/a.1010.png").read_bytes()[:-20])
    (out / "displacement/a.1020.exr").write_bytes((out / "displacement/a.1020.exr").read_bytes()[:-20])
    (out / "plate/.0123.mdcore-part").touch()
    named = "Frames are missing: 1001-1008. Files are damaged: plate/a.1010.png, displacement/a.1020.exr."
    assert named in error("finish", out)
    status = done("status", out)
    assert named in status["message"]
    assert (status["done"], status["damaged"], status["tasks_left"]) == (14, [1010, 1020], {"frames": [0, 1]})
    done("task", out, 0), done("task", out, 1)
    assert not done("status", out)["complete"]
    done("finish", out, "--threads=1")
    assert done("status", out)["complete"]
    assert_same(local, out)
    with av.open(str(out / "plate.mp4")) as movie:
        assert len(list(movie.decode())) == 24


def test_a_range_of_frames(local, out):
    result = farm(local, out, "none", "--frames=1007-1010")
    assert (result["first"], result["last"], result["job_id"]) == (1007, 1010, None)
    done("task", out, 0), done("task", out, 1), done("finish", out)
    assert done("status", out)["complete"]
    assert [path.name for path in visible(out / "plate")] == [f"a.{number}.png" for number in range(1007, 1011)]


def test_the_shot_mounted_elsewhere(tmp_path, local):
    shutil.copytree(local.source.folder, tmp_path / "here/in")
    done("farm", tmp_path / "here/in", "-o", tmp_path / "here/out", "--scheduler=none", "--time-scale=16")
    (tmp_path / "here").rename(tmp_path / "there")
    done("task", tmp_path / "there/out", 0)
    assert_same(local, tmp_path / "there/out")


def test_a_task_keeps_to_what_it_was_given(local, out, monkeypatch):
    seen, solve = [], run.solve
    monkeypatch.setattr(run, "solve", lambda *given: seen.append(given[5]) or solve(*given))
    farm(local, out, "none", "--threads=3", "--device=cpu")
    done("task", out, 0), done("task", out, 1, "--threads=1", "--device=auto")
    assert [(it.threads, it.device) for it in seen] == [(3, "cpu"), (1, "auto")]


def test_workers_refuse_what_would_not_match(tmp_path, out, monkeypatch):
    clip = save_all(tmp_path / "in")
    done("farm", clip, "-o", out, "--scheduler=none")
    assert "no task 1" in error("task", out, 1)
    assert "no tiles stage" in error("task", out, 0, "--stage=tiles")
    with monkeypatch.context() as other:
        other.setattr(work, "__version__", "0.0.0")
        assert "this machine has 0.0.0" in error("task", out, 0)
        assert "this machine has 0.0.0" in error("finish", out)
    save(clip / "a.0003.png", shot()[0])
    assert "have changed" in error("task", out, 0)
    clip.rename(tmp_path / "gone")
    assert "mount the footage" in error("task", out, 0)
    assert not visible(out / "plate")


def test_a_task_whose_folder_is_given_to_another_job_leaves_nothing(local, out, monkeypatch):
    def write_late(job, solved, write_frame=work.write_frame):
        if solved.index == 3:
            denoise([local.source.folder], out, Options(time_scale=4), frames=(1024, 1024), overwrite=True)
        return write_frame(job, solved)

    farm(local, out, "none", "--threads=1")
    monkeypatch.setattr(work, "write_frame", write_late)
    with pytest.raises(MdcoreError, match="Another job has taken over"):
        work.run_task(out, "frames", 0)
    assert [path.name for path in visible(out / "plate")] == ["a.1024.png"]
    assert "not been cut into tasks" in error("task", out, 0)


@pytest.mark.parametrize(("option", "cause"), [("--crop=0,0,8,8", "preview"), ("--memory=0.1", "GB of memory")])
def test_a_job_that_no_task_could_run_is_refused(local, out, option, cause):
    assert cause in error("farm", local.source.folder, "-o", out, "--scheduler=slurm", option)
    assert not out.exists()
