"""Small scenes with known truth, each guarding against one kind of artefact. The benchmarks have the real figures."""

import cv2
import numpy as np
import pytest

import mdcore
from benchmarks.scenes import render_clips
from benchmarks.score import against_truth, closeness
from mdcore.solvers.guided import presets

SIZE = (192, 108, 40)

LOST_AT_AN_END = pytest.mark.xfail(reason="at a shot's ends, the consensus outvotes a small thing that moves on")


def median_filter(clip, radius=6):
    return np.array([np.median(clip[max(0, t - radius) : t + radius + 1], 0) for t in range(len(clip))]).astype("u1")


def still(frames):
    picture = render_clips("street", 5, 128, 72, 1)[1]
    return np.repeat(picture, frames, 0)


def grainy(clip):
    return np.clip(np.rint(clip + np.random.default_rng(0).normal(0, 1.5, clip.shape)), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("name", ["wind", "sprouts", "slider", "sway", "parallax", "thicket"])
def test_moving_things_stay_sharper_than_under_a_median(name):
    clip, truth = render_clips(name, 5, *SIZE)
    given, median, ours = (against_truth(c, truth) for c in (clip, median_filter(clip), mdcore.denoise(clip).plate))
    assert ours["psnr"] > given["psnr"] + 1
    assert ours["jitter"] < 0.4 * given["jitter"]
    assert 1 - ours["detail"] < 0.6 * (1 - median["detail"])


@pytest.mark.parametrize(("name", "gain"), [("street", 11), ("flicker", 5), ("linger", 7), ("nightfall", 2)])
def test_passers_by_and_flicker_go(name, gain):
    clip, truth = render_clips(name, 5, *SIZE)
    assert closeness(mdcore.denoise(clip).plate, truth)["psnr"] > closeness(clip, truth)["psnr"] + gain


def test_a_calm_clip_is_left_as_it_is():
    clip, truth = render_clips("calm", 5, *SIZE)
    assert closeness(mdcore.denoise(clip).plate, truth)["psnr"] > closeness(clip, truth)["psnr"] - 1


def test_the_pass_serves_another_layer():
    layer, truth = render_clips("wind", 5, *SIZE, layer=1)
    moved = mdcore.apply(mdcore.denoise(render_clips("wind", 5, *SIZE)[0]).displacement, layer)
    assert closeness(moved, truth)["psnr"] > closeness(layer, truth)["psnr"] + 3


@pytest.mark.parametrize("when", [16, 19])
def test_a_lasting_change_comes_on_its_own_frame(when):
    truth = still(40)
    truth[when:, 20:50] = truth[when:, 20:50, ::-1]
    assert closeness(mdcore.denoise(grainy(truth)).plate, truth)["worst"] > 38


@pytest.mark.parametrize("when", [0, 8, 11, 23])
def test_a_lone_odd_frame_goes_and_leaks_nowhere(when):
    truth = still(24)
    clip = grainy(truth)
    clip[when] = clip[when] * [0.5, 0.4, 0.1]
    assert closeness(mdcore.denoise(clip).plate, truth)["worst"] > 42


@pytest.mark.parametrize("name", ["wind", "thicket"])
def test_detail_finer_than_a_cell_stays_sharp(name, monkeypatch):
    clip, truth = render_clips(name, 5, 360, 270, 24)
    monkeypatch.setitem(presets.EFFORTS, "default", presets.DEFAULT._replace(cells=120 * 90))
    assert 0.96 < against_truth(mdcore.denoise(clip).plate[::4], truth[::4])["detail"] < 1.01


@pytest.mark.parametrize(
    ("seed", "frames"), [(1, slice(8, -4)), (3, slice(8, -4)), pytest.param(1, slice(None), marks=LOST_AT_AN_END)]
)
def test_a_swaying_tip_grows_over_still_ground_with_no_ghost(seed, frames):
    random, ground = np.random.default_rng(seed), still(1)[0] // 2

    def leaf(t, sway):
        return cv2.ellipse(ground.copy(), (64 + round(sway), 56 - t), (9, 4), 25, 0, 360, (90, 230, 60), -1)

    truth = np.array([leaf(t, 0) for t in range(40)])
    plate = mdcore.denoise(grainy(np.array([leaf(t, random.normal(0, 3)) for t in range(40)]))).plate
    ours, right = plate[..., 1] > 150, truth[..., 1] > 150
    assert ((ours & right).sum((1, 2)) / (ours | right).sum((1, 2)))[frames].min() > 0.7


def test_best_rests_nearer_the_truth_in_a_long_shot():
    clip, truth = render_clips("wind", 5, 128, 72, 48)
    settings = (mdcore.Settings(preset=preset, time_scale=8) for preset in ("default", "best"))
    default, best = (closeness(mdcore.denoise(clip, chosen).plate, truth)["psnr"] for chosen in settings)
    assert best > default + 0.3
