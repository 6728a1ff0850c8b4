"""A farm's machines need not be alike. Each library is held here to an older instruction set."""

import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

import mdcore
from benchmarks.scenes import render_clips
from benchmarks.score import against_truth

SOLVE = "import sys, numpy, mdcore; numpy.save(sys.argv[1], mdcore.denoise(numpy.load(sys.argv[1])).plate)"
NUMPY_AVX512 = "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR X86_V4"

pytestmark = pytest.mark.skipif("AVX2" not in cv2.getCPUFeaturesLine(), reason="needs an x86 processor")


def solved_with(folder, clip, **variables):
    np.save(file := folder / "clip.npy", clip)
    subprocess.run([sys.executable, "-c", SOLVE, file], env=os.environ | variables, check=True, capture_output=True)
    return np.load(file)


def test_processors_with_avx2_give_the_same_pixels(tmp_path):
    clip = render_clips("nudged", 0, 192, 108, 18)[0]
    limits = {"OPENCV_CPU_DISABLE": "AVX512-SKX", "OPENCV_IPP": "avx2", "NPY_DISABLE_CPU_FEATURES": NUMPY_AVX512}
    assert np.array_equal(solved_with(tmp_path, clip, **limits), mdcore.denoise(clip).plate)


def test_a_seam_between_a_new_processor_and_an_old_one_does_not_show(tmp_path):
    clip, truth = render_clips("wind", 0, 192, 108, 18)
    ours, theirs = (
        mdcore.denoise(clip).plate,
        solved_with(tmp_path, clip, OPENCV_CPU_DISABLE="AVX512-SKX,AVX2,AVX,FMA3"),
    )
    mixed, alike = (against_truth(np.array([ours[7], after[8]]), truth[7:9])["jitter"] for after in (theirs, ours))
    assert mixed < 1.1 * alike
