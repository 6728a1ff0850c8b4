"""What the consensus, single frames and the choice among them are for."""

from functools import cache

import cv2
import numpy as np
import pytest

import mdcore
from benchmarks.measures import blotches, ghost_map
from benchmarks.scenes import render_clips
from benchmarks.score import closeness
from mdcore.api import ArrayFootage
from mdcore.compute.guide import pack
from mdcore.compute.images import blur
from mdcore.frames.low_res import low_res_frame, to_cells
from mdcore.frames.noise import LEAST_NOISE, noise_level
from mdcore.rearrange.sources import cheapest_sources
from mdcore.rearrange.target import Target
from mdcore.trend.contrast import edge_power, restore_contrast
from mdcore.trend.keyframe.align import align
from mdcore.trend.labelling import choose_pictures
from mdcore.trend.patches import NODE_CELLS

ROWS, COLUMNS, FRAMES = 128, 192, 24
USUAL = mdcore.Settings(time_scale=16)


@cache
def ground(seed=5):
    return render_clips("street", seed, COLUMNS, ROWS, 1)[1][0]


def grainy(clip, flicker=0.0, grain=1.5, seed=1):
    random = np.random.default_rng(seed)
    lit = clip * np.exp(random.normal(0, flicker, (len(clip), 1, 1, 1)))
    return np.clip(np.rint(lit + random.normal(0, grain, clip.shape)), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_falling_waterline_does_not_bend_the_gauge(seed):
    board = np.full((ROWS, COLUMNS, 3), 190, np.uint8)
    for y in range(14, ROWS, 36):
        for x in (40, 150):
            cv2.fillPoly(board, [np.array([(-14, -12), (14, 12), (14, -12), (-14, 12)]) + np.array([x, y])], (40,) * 3)
    truth = np.repeat(board[None], FRAMES, 0)
    for t, frame in enumerate(truth):
        frame[20 + 4 * t :] = 60 + frame[20 + 4 * t :] // 8
    dry = np.s_[16:, :68]
    assert closeness(mdcore.denoise(grainy(truth, 0.06, seed=seed), USUAL).plate[dry], truth[dry])["worst"] > 35


def test_a_road_wins_that_shows_in_under_half_of_the_frames():
    truth, random = np.repeat(ground()[None], 33, 0), np.random.default_rng(0)
    clip = truth.copy()
    for t in np.flatnonzero(np.arange(33) % 5 < 3):
        clip[t, 50:74, 80:110] = random.integers(150, 255, 3)
    lane = np.s_[4:-4, 50:74, 80:110]
    assert closeness(np.median(clip, 0)[lane[1:]], truth[0][lane[1:]])["psnr"] < 15
    assert closeness(mdcore.denoise(grainy(clip), USUAL).plate[lane], truth[lane])["worst"] > 35


def test_where_no_frames_agree_a_keyframe_shows_one_whole():
    clip = np.repeat(ground()[None], 17, 0)
    for t, frame in enumerate(clip):
        frame[:, 96:] = ground(10 + t)[:, 96:] - ground(10 + t).mean((0, 1)) + 110
    plate = mdcore.denoise(clip, mdcore.Settings(time_scale=16, deflicker="off")).plate
    assert ghost_map(plate[8], clip).mean() < 0.4 * ghost_map(np.median(clip, 0).astype(np.uint8), clip).mean()


@pytest.mark.parametrize("when", [7, 8, 11])
def test_a_bird_over_water_is_in_no_other_frame(when):
    random = np.random.default_rng(0)
    waves = np.array([blur(random.normal(100, 70, (ROWS, COLUMNS)), 1.5) for _ in range(20)])
    clip = waves.clip(0, 180).astype(np.uint8)[..., None].repeat(3, -1)
    cv2.ellipse(clip[when], (96, 64), (9, 4), 0, 0, 360, (255,) * 3, -1)
    assert (mdcore.denoise(clip, USUAL).plate > 220).all(-1).sum((1, 2)).max() < 5


def test_a_sky_that_no_frame_matches_is_not_pieced_together():
    y, x = np.mgrid[-1 : 1 : ROWS * 1j, -1 : 1 : COLUMNS * 1j]
    tilts = np.random.default_rng(0).normal(0, 9, (17, 3, 3))
    clip = grainy(np.array([np.dstack([x, y, x * 0 + 1]) @ tilt + (90, 130, 190) for tilt in tilts]), grain=0.5)
    assert blotches(mdcore.denoise(clip, mdcore.Settings(time_scale=16, deflicker="off")).plate, clip) < 2


@pytest.mark.parametrize("cell", [1, 2])
def test_a_softened_picture_gets_its_edge_strength_back_and_a_sharp_one_no_more(cell):
    sharp, soft = (pack(it.astype(int) * 4) for it in (ground(), blur(ground(), 0.55 * cell)))
    wanted = edge_power(to_cells(sharp, cell))
    frames = [to_cells(sharp, NODE_CELLS * cell)], [wanted], 1, cell
    before, after = (edge_power(to_cells(it, cell)).mean() for it in (soft, restore_contrast(soft, *frames)))
    assert before < 0.8 * wanted.mean()
    assert after == pytest.approx(wanted.mean(), rel=0.05)
    assert np.array_equal(restore_contrast(sharp, *frames), sharp)


def test_a_seam_goes_round_a_thing_that_only_one_picture_shows():
    empty = np.zeros((40, 60, 4), np.uint8)
    with_thing, leaning = empty.copy(), np.tile(np.where(np.arange(60) < 32, -0.1, 0.1).astype(np.float32), (40, 1))
    with_thing[14:26, 10:40] = 200
    labels = choose_pictures([empty, with_thing], [0 * leaning, leaning], 2, 300)
    assert labels[7:13, 5:20].all()
    assert not labels[:, 26:].any()


@pytest.mark.parametrize(("grain", "expected"), [(0, LEAST_NOISE), (2, 2), (6, 6)])
def test_noise_is_measured_under_flicker(grain, expected):
    frames = grainy(np.repeat(blur(ground(), 3)[None], 2, 0), 0.05, grain)
    found = noise_level([low_res_frame(cv2.cvtColor(frame, cv2.COLOR_RGB2RGBA)) for frame in frames])
    assert found == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize(("count", "change", "scale"), [(24, 0, 16), (24, 80, 8), (48, 80, 16), (1, 0, 16)])
def test_a_short_clip_that_changes_much_gets_a_shorter_time_scale(count, change, scale):
    clip = grainy(ground()[None] + np.linspace(0, 1, count)[:, None, None, None] * [change, 0, -change / 2])
    assert mdcore.make_plan(ArrayFootage(clip, mdcore.Settings()), mdcore.Settings()).time_scale == scale


def test_the_smooth_filter_keeps_a_soft_matte_soft():
    moves = mdcore.denoise(render_clips("wind", 5, COLUMNS, ROWS, 12)[0]).displacement
    matte = np.tile(np.sin(np.arange(COLUMNS, dtype=np.float32) / 9), (12, ROWS, 1))
    exact, smooth = (mdcore.apply(moves, matte, filter=name) for name in ("exact", "smooth"))
    assert np.diff(smooth, 2, axis=1).std() < 0.2 * np.diff(exact, 2, axis=1).std()
    assert np.abs(smooth - exact).mean() < 0.05


def test_a_thing_that_is_moved_once_rests_where_it_stands():
    steps, picture = list(range(-16, 17)), cv2.cvtColor(ground(), cv2.COLOR_RGB2RGBA)
    shifts = [6 * (step > 3) for step in steps]
    frames = [low_res_frame(np.roll(picture, shift, 1)) for shift in shifts]
    fields = [np.full((ROWS, COLUMNS, 2), (shift, 0), np.float32) for shift in shifts]
    own = align(frames, fields, steps, slice(None), 16, 1.0).fields[16]
    assert np.abs(own[16:-16, 16:-16]).max() < 0.1


def test_a_colour_that_is_nowhere_near_is_fetched_from_afar():
    ramp = pack(np.full((48, 1, 3), 1) * np.arange(200, 840, 10)[:, None])
    wanted, per_block = np.roll(ramp, -12, 1), np.zeros((12, 16), np.int16)
    effect, at_rest = np.full(ramp.shape, 255, np.uint8), np.zeros((1, 2, 12, 16), np.int16)
    target = Target(wanted, effect, per_block, per_block + 256, np.zeros(1, np.int32), at_rest, 1, 16)
    assert (cheapest_sources([ramp], target, 1)[:, :48, 0] == 12).all()
