import os
import re
import subprocess
import sys

import av
import numpy as np
import pytest

from mdcore.compute import jit
from mdcore.media import writing
from mdcore.solvers import devices
from mdcore.tools import doctor
from mdcore.tools.demo import run as demo


def test_a_sound_install_passes_without_the_extras(run, monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", lambda _: None)
    monkeypatch.setattr(devices, "find_spec", lambda _: None)
    monkeypatch.setattr(devices, "_gpu", devices._gpu.__wrapped__)
    said = run("doctor")
    for fact in (
        np.__version__,
        "usable cores",
        str(jit.cache_folder()),
        'pip install "av',
        "ok      dpx stills",
        "[cuda]",
        "ok      test solve",
    ):
        assert fact in said


def test_no_cache_and_a_solve_that_does_nothing_both_fail(run, monkeypatch, frames):
    monkeypatch.setattr(jit, "cache_folder", lambda: None)
    monkeypatch.setattr(demo, "denoise_garden", lambda *_: (frames, frames))
    said = run("doctor", status=1)
    assert "Set NUMBA_CACHE_DIR" in said
    assert "These checks failed: kernel cache, test solve." in said


def test_the_card_is_named_or_its_absence_explained(monkeypatch):
    for found, state, words in (("No card; mend the driver.", "absent", "mend the driver"), (devices.CPU, "ok", "cpu")):
        monkeypatch.setattr(devices, "_gpu", lambda found=found: found)
        finding = next(finding for finding in doctor.examine() if finding.name == "GPU")
        assert finding.state == state
        assert words in finding.detail + finding.remedy


@pytest.mark.parametrize(
    ("module", "package", "code", "cause"),
    [
        ("cv2", "opencv-python-headless", "raise ImportError('libGL.so.1: cannot open shared object')", "libGL.so.1"),
        ("psutil", "psutil", "raise ImportError('version conflict')", "version conflict"),
        ("pydantic_core", "pydantic-core", "raise SystemError('wrong version')", "wrong version"),
        ("OpenEXR", "OpenEXR", "import os; os._exit(132)", "crashed, with status 132"),
    ],
)
def test_a_library_that_will_not_load_is_named_with_its_remedy(tmp_path, module, package, code, cause):
    (tmp_path / f"{module}.py").write_text(code)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, "-m", "mdcore", "doctor"]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert result.returncode == 1
    assert cause in result.stdout
    assert re.search(f'--force-reinstall "{package}[<>]', result.stdout, re.IGNORECASE)
    assert "Traceback" not in result.stderr


def test_a_library_that_loads_and_does_not_work_is_found(run, monkeypatch):
    def open_as_before(path, mode="r", real=av.open, **options):
        return real(path, mode, **options) if mode == "w" else real(path, metadata_errors="replace")

    monkeypatch.setattr(av, "open", open_as_before)
    monkeypatch.setitem(writing._COMPRESSION, "jpeg", {"": "jpeg:1"})
    assert "These checks failed: jpeg stills, h264 movies, prores movies." in run("doctor", status=1)
