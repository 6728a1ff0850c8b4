import shutil

import cv2
import numpy as np
import pytest

from benchmarks import best, quality, real, score
from benchmarks.peers import PEERS, run_peer
from benchmarks.scenes import SCENES, render_clips


@pytest.mark.parametrize("name", SCENES)
def test_each_truth_is_steadier_than_its_input(name):
    source, truth = render_clips(name, 0, 48, 48, 32)
    assert (source.shape[1:], source.dtype) == (truth.shape[1:], truth.dtype) == ((48, 48, 3), np.uint8)
    source_jerk, truth_jerk = (np.std(np.diff(clip.astype(float), 2, axis=0)) for clip in (source, truth))
    assert truth_jerk < 0.7 * source_jerk


def test_scores_see_blur_and_a_bad_frame():
    _, truth = render_clips("calm", 0, 64, 48, 4)
    assert score.against_truth(truth, truth)["detail"] == 1
    assert score.against_truth(np.array([cv2.blur(frame, (3, 3)) for frame in truth]), truth)["detail"] < 0.85
    spoilt = truth.copy()
    spoilt[1] += 10
    figures = score.against_truth(spoilt, truth)
    assert figures["worst"] == pytest.approx(20 * np.log10(25.5), abs=0.01)
    assert figures["psnr"] == pytest.approx(20 * np.log10(51), abs=0.01)
    assert score.against_input(truth, truth) == pytest.approx({"jerk": 1, "detail": 1, "drift": 0, "likeness": 1}, 0.01)


def test_paper_energy_of_two_pixels():
    source = np.array([0, 10], np.uint8).repeat(3).reshape(2, 1, 1, 3)
    displacement = np.zeros((2, 1, 1, 3), int)
    assert score.paper_energy(source, displacement) == 2 * 300 / 2
    displacement[1, ..., 2] = -1
    assert score.paper_energy(source, displacement) == pytest.approx((30 + 10 * np.exp(-0.5)) / 2)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", PEERS)
def test_peers_stay_in_step(name):
    ramp = (np.arange(24)[:, None, None, None] * np.array([2, 4, 6]) + np.zeros((16, 16, 1))).astype(np.uint8)
    filtered = run_peer(name, ramp)
    assert filtered.shape == ramp.shape
    assert np.array_equal(filtered[11:13], ramp[11:13])


def test_targets():
    ours = {"psnr": 30.1, "worst": 25, "jitter": 1.2, "detail": 1.04}
    peer = {"psnr": 27.2, "worst": 25.9}
    assert list(quality.checks("wind", "default", ours, {}, peer).values()) == [False, True, True, False]
    assert quality.checks("wind", "draft", ours, {}, peer) == {"PSNR over 27.2": True}
    assert list(quality.checks("calm", "best", ours, {"psnr": 44, "worst": 43}, peer))[:2] == [
        "PSNR 44.00",
        "worst 42.0",
    ]
    ours = {"jerk": 0.2, "detail": 0.89, "drift": 13, "likeness": 0.9}
    near = {"jerk": 0.2, "detail": 0.8, "likeness": 0.93}
    assert list(real.checks(ours, near, {"drift": 10}).values()) == [True, False, True, False]


def test_best_is_judged_on_average_but_its_jitter_on_every_scene():
    default = [{"psnr": 30, "jitter": 1, "seconds": 1}] * 2
    ours = [{"psnr": 31.2, "jitter": 0.5, "seconds": 10}, {"psnr": 30, "jitter": 1.01, "seconds": 2}]
    assert best.checks(default, ours) == {
        "gains 0.60 dB of 0.5": True,
        "no more jitter": False,
        "takes 6.0x of 8": True,
    }
