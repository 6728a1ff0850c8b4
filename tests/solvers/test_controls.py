"""Masks, the threshold, cuts and crops."""

from functools import cache

import numpy as np
import pytest

import mdcore
from benchmarks.scenes import render_clips
from mdcore import Box, Settings
from mdcore.api import ArrayFootage

PRESETS = [Settings(preset=name, search_radius=2, iterations=2) for name in ("default", "best", "paper")]
each_preset = pytest.mark.parametrize("chosen", PRESETS, ids=lambda chosen: chosen.preset)


@cache
def scene(name, seed=0, width=128, height=72, frames=16):
    return render_clips(name, seed, width, height, frames)


def rms(values):
    return np.sqrt(np.mean(np.square(values, dtype=float)))


@each_preset
def test_nothing_moves_where_a_moving_mask_is_zero(chosen):
    clip = scene("wind")[0]
    mask = np.arange(128) < 40 + 3 * np.arange(16)[:, None, None] + np.zeros((72, 1))
    moved = mdcore.denoise(clip, chosen, mask=mask).displacement.any(-1)
    assert not moved[~mask].any()
    assert moved[mask].mean() > 0.2


@each_preset
def test_a_mask_of_zeros_changes_nothing(chosen):
    assert not mdcore.denoise(scene("wind")[0], chosen, mask=np.zeros((72, 128))).displacement.any()


def test_a_soft_mask_eases_the_effect_in():
    clip, exact = scene("flicker")[0], Settings(deflicker="off")
    change = [
        rms(mdcore.denoise(clip, exact, mask=np.full((72, 128), v)).plate - clip.astype(int))
        for v in (0.25, 0.5, 0.75, 1)
    ]
    assert np.allclose(np.array(change) / change[-1], [0.25, 0.5, 0.75, 1], atol=0.12)


def test_a_crop_looks_as_the_full_run_does():
    clip, truth = scene("wind", 0, 320, 180)
    box, frames = Box(130, 70, 60, 40), range(7, 9)
    full = mdcore.denoise(clip, frames=frames).plate[:, *box.slices]
    preview, truth = mdcore.denoise(clip, frames=frames, crop=box).plate, truth[7:9, *box.slices].astype(int)
    assert rms(preview - full.astype(int)) < 0.2 * rms(clip[7:9, *box.slices] - truth)
    assert rms(preview - truth) < 1.1 * rms(full - truth)


@pytest.mark.parametrize("preset", ["default", "best"])
@pytest.mark.parametrize("grain", [1.5, 4])
def test_grain_stays_alive_in_still_areas(preset, grain):
    random = np.random.default_rng(0)
    still = np.repeat(scene("street")[1][:1], 24, 0)
    clip = np.clip(np.rint(still + random.normal(0, grain, still.shape)), 0, 255).astype(np.uint8)
    clip[5::6] = 20  # with these passing through, the place cannot count as calm
    left = mdcore.denoise(clip, Settings(preset=preset)).plate - still.astype(float)
    assert np.corrcoef(left[:-1].ravel(), left[1:].ravel())[0, 1] < 0.5
    assert 0.75 * grain < rms(left) < 1.1 * grain


def test_a_higher_threshold_moves_fewer_pixels():
    clip = scene("sprouts")[0]
    moved = [mdcore.denoise(clip, Settings(threshold=value)).displacement.any(-1).mean() for value in (0, 8, 40)]
    assert moved[0] > moved[1] > moved[2]


def crosses(displacement, cut):
    frames = np.arange(len(displacement))[:, None, None]
    return ((frames < cut) != (frames + displacement[..., 2] < cut)).any()


@each_preset
def test_nothing_is_borrowed_across_a_cut_found_or_listed(chosen):
    clip = np.concatenate([scene("wind")[0][:11], scene("slider", 1)[0][:9]])
    moves = mdcore.denoise(clip, chosen.model_copy(update={"cuts": (5,)})).displacement
    assert [cut for cut in range(1, 20) if not crosses(moves, cut)] == [5, 11]


def test_finding_cuts_can_be_turned_off():
    clip = np.concatenate([scene("wind")[0][:11], scene("slider", 1)[0][:9]])
    assert crosses(mdcore.denoise(clip, Settings(detect_cuts=False)).displacement, 11)


@pytest.mark.parametrize("name", ["flicker", "street", "slider", "sprouts"])
@pytest.mark.parametrize("mishap", ["none", "dark frame", "blocked frames", "nudge", "lights on"])
def test_mishaps_are_not_cuts(name, mishap):
    clip = scene(name)[0].copy()
    match mishap:
        case "dark frame":
            clip[8] //= 30
        case "blocked frames":
            clip[7:9] = scene("wind", 3)[0][:2]
        case "nudge":
            clip[8:] = np.roll(clip[8:], (4, -7), (1, 2))
        case "lights on":
            clip[:8] //= 3
    paper = Settings(preset="paper")
    assert mdcore.make_plan(ArrayFootage(clip, paper), paper).cuts == ()
