import os
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import mdcore
from benchmarks.scenes import render_clips
from mdcore import MdcoreError, Resources, Settings
from mdcore.solvers import devices

needs_extra = pytest.mark.skipif(not find_spec("numba_cuda"), reason="the cuda extra is not installed")


def run_python(*arguments, **variables):
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, *arguments], cwd=root, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def forget_card():
    devices._gpu.cache_clear()
    yield
    devices._gpu.cache_clear()


@pytest.fixture
def pretend_card(monkeypatch, forget_card):
    """Call it with kernels to put in place of the CPU's."""
    from mdcore.solvers.gpu import card

    monkeypatch.setattr(card.cuda, "is_available", lambda: True)
    monkeypatch.setattr(card, "card_name", lambda: "pretend")
    return lambda **kernels: monkeypatch.setattr(
        card, "on_gpu", lambda name: replace(devices.CPU, name=name, **kernels)
    )


@needs_extra
def test_every_kernel_matches_the_cpu_in_the_simulator():
    run_python("-m", "tests.gpu.simulate", NUMBA_ENABLE_CUDASIM="1")


@needs_extra
def test_every_kernel_compiles_to_ptx():
    compiled = run_python("-m", "tests.gpu.compile_to_ptx").split()
    assert set(compiled) == {"fill_costs", "sweep", "decode", "add_frame", "dissolve", "search_frame"}


@needs_extra
@pytest.mark.parametrize("preset", ["default", "best", "paper"])
def test_a_real_card_gives_the_same_pixels(preset):
    from numba import cuda

    if not cuda.is_available():
        pytest.skip("there is no NVIDIA card")
    clip = render_clips("slider", 0, 700, 400, 6)[0][:, : 40 if preset == "paper" else None]
    passes = (mdcore.denoise(clip, Settings(preset=preset), resources=Resources(device=d)) for d in ("cuda", "cpu"))
    assert np.array_equal(*(result.displacement for result in passes))


@needs_extra
def test_auto_takes_a_card_that_matches(pretend_card):
    pretend_card()
    assert devices.choose_device("auto").name == "pretend"


@needs_extra
@pytest.mark.parametrize(
    ("search", "cause"),
    [(lambda *given: devices.CPU.search(*given) + 1, "differ from the CPU's"), (lambda *_: 1 / 0, "failed a trial")],
)
def test_a_card_that_is_wrong_is_passed_over_or_refused(pretend_card, search, cause):
    pretend_card(search=search)
    assert devices.choose_device("auto") is devices.CPU
    with pytest.raises(MdcoreError, match=cause):
        devices.choose_device("cuda")


@needs_extra
def test_running_out_of_memory_is_one_clear_error(monkeypatch):
    from numba.cuda.cudadrv.driver import CudaAPIError

    from mdcore.solvers.gpu import card, pictures

    def full(*_):
        raise CudaAPIError(2, "Call to cuMemAlloc results in CUDA_ERROR_OUT_OF_MEMORY")

    monkeypatch.setattr(pictures, "search", full)
    with pytest.raises(MdcoreError, match=r"ran out of memory.*--device cpu"):
        card.on_gpu("full").search([], None)


def test_without_the_extra_cuda_is_refused_and_auto_takes_the_cpu(monkeypatch, forget_card):
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    assert devices.choose_device("auto") is devices.CPU
    with pytest.raises(MdcoreError, match="cuda extra"):
        devices.choose_device("cuda")


def test_a_solve_on_the_cpu_imports_nothing_of_cuda():
    solve = "mdcore.denoise(numpy.zeros((2, 4, 4), 'u1'), resources=mdcore.Resources(device='cpu'))"
    modules = run_python("-c", f"import mdcore, numpy, sys; {solve}; print(*sys.modules)").split()
    assert "mdcore.rearrange.search" in modules
    assert not [name for name in modules if name.startswith(("numba.cuda", "cuda.", "mdcore.solvers.gpu"))]
