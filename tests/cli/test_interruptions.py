"""Real processes, stopped as hosts, users and full disks stop them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import mdcore
from mdcore.errors import MdcoreError
from mdcore.job.run import denoise
from mdcore.media.movie_writing import write_movie
from mdcore.media.picture import plain_picture
from mdcore.media.writing import write_picture
from mdcore.tools.select.run import select
from tests.media.making import as_type, load_all, save_all, shot, visible

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return denoise([save_all(folder / "in", shot(120, 96, 56))], folder / "out")


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def start(whole, out, **popen):
    command = [sys.executable, "-m", "mdcore", "denoise", whole.source.folder, "-o", out, "--progress", "json"]
    return subprocess.Popen(
        [*command, "--threads", "1"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    )


def assert_resumes(whole, out):
    denoise([whole.source.folder], out)
    for layer in whole.layers:
        assert np.array_equal(load_all(out / layer), load_all(whole.folder / layer))
    assert not list(out.rglob("*part"))


def test_killed_at_several_points(tmp_path, whole):
    stops = [
        ("check", 0, signal.SIGKILL),
        ("solve", 0, signal.SIGKILL),
        ("solve", 1, signal.SIGINT),
        ("solve", 30, signal.SIGKILL),
        ("solve", 60, signal.SIGTERM),
    ]
    for stage, done, how in stops:
        with start(whole, tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            next(
                event
                for event in map(json.loads, process.stdout)
                if event.get("stage") == stage and event["done"] >= done
            )
            process.send_signal(how)
            errors = process.communicate()[1]
        if how == signal.SIGINT:
            assert (process.returncode, errors) == (130, "Error: Stopped. Run the same command again to carry on.\n")
        written = load_all(tmp_path / "plate")
        assert len(written) >= done
    (tmp_path / "plate/.0123.mdcore-part").write_bytes(b"half a frame")
    assert_resumes(whole, tmp_path)


def test_a_full_disk(tmp_path, whole):
    with start(whole, tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))) as process:
        errors = process.communicate()[1]
    assert process.returncode == 1
    assert errors.startswith("Error: Cannot write")
    assert errors.count("\n") == 1
    assert not visible(tmp_path / "plate")
    assert_resumes(whole, tmp_path)


@pytest.mark.parametrize("extension", ["exr", "dpx", "tif", "png", "jpg"])
@pytest.mark.parametrize("lacking", [1, 300])
def test_no_writer_leaves_a_short_file(tmp_path, extension, lacking):
    path, picture = tmp_path / f"a.{extension}", plain_picture(as_type(shot()[0], "u1"))
    write_picture(path, picture)
    size = path.stat().st_size
    path.unlink()
    with room_for(size - lacking), pytest.raises(MdcoreError, match="Cannot write"):
        write_picture(path, picture)
    assert not list(tmp_path.iterdir())


def test_kernels_are_cached_and_reused_when_the_install_and_home_are_read_only(tmp_path):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("needs setpriv, since permissions do not bind root")
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    site, home = tmp_path / "site", tmp_path / "home"
    shutil.copytree(Path(mdcore.__file__).parent, site / "mdcore", ignore=shutil.ignore_patterns("__pycache__"))
    home.mkdir()
    for folder in (home, site, *site.glob("**/")):
        folder.chmod(0o555)
    for folder in (home, site / "mdcore/solvers"):
        assert subprocess.run([*bound, "touch", folder / "file"], capture_output=True).returncode
    environment = {key: value for key, value in os.environ.items() if key not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    environment |= {"HOME": str(home), "TMPDIR": str(tmp_path), "PYTHONPATH": str(site), "NUMBA_DEBUG_CACHE": "1"}
    script = "import mdcore, numpy; mdcore.apply(numpy.zeros((1, 2, 2, 3), 'i2'), numpy.zeros((1, 2, 2)))"
    command = [*bound, sys.executable, "-c", f"{script}; print(mdcore.__file__)"]
    first, second = (subprocess.check_output(command, env=environment, cwd=site, text=True) for _ in range(2))
    assert str(site) in first
    assert f"data saved to '{tmp_path}/mdcore-cache-" in first
    assert f"data loaded from '{tmp_path}/mdcore-cache-" in second
    assert "saved" not in second


def test_a_movie_that_finds_no_room_leaves_nothing(tmp_path):
    with room_for(3000), pytest.raises(MdcoreError, match="Cannot write"):
        write_movie(tmp_path / "a.mp4", shot(120, 96, 56), "h264", 24)
    assert not list(tmp_path.iterdir())


def test_a_sheet_that_finds_no_room_fails_and_leaves_no_list(tmp_path):
    clip = save_all(tmp_path / "in")
    size = select([clip], tmp_path / "first").sheets[0].stat().st_size
    with room_for(size - 100), pytest.raises(MdcoreError, match="Cannot write"):
        select([clip], tmp_path / "second")
    assert not visible(tmp_path / "second")


def test_scratch_that_finds_no_room_is_an_error(tmp_path):
    resources = mdcore.Resources(memory=0.1, scratch=tmp_path, device="cpu")
    with room_for(100_000), pytest.raises(MdcoreError, match="--scratch"):
        mdcore.denoise(shot(), mdcore.Settings(preset="paper"), resources=resources)
