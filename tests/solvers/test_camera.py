"""The camera stage, alone and through the whole solver."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdcore
from benchmarks.scenes import render_clips
from benchmarks.score import closeness, motion
from mdcore import Box, Resources, Settings
from mdcore.api import ArrayFootage
from mdcore.camera.path import BLOCK
from mdcore.camera.tracking import camera_motion, find_features, projected
from mdcore.camera.trajectory import fit_trajectory
from mdcore.camera.warp import nearest_pixels, resampled, to_input
from mdcore.compute.guide import UNUSABLE, pack
from mdcore.solvers.solve import solver_for

WIDTH, HEIGHT, FRAMES = 256, 180, 30
PIECES = (range(11), range(11, 21), range(21, 30))
CORNERS = np.array([(0, 0), (WIDTH, 0), (0, HEIGHT), (WIDTH, HEIGHT)])


@cache
def scene(name, frames=FRAMES):
    return render_clips(name, 3, WIDTH, HEIGHT, frames)


def features(picture):
    return find_features(pack(picture.astype(int) * 4))


def path_of(clip, **chosen):
    settings = Settings(**chosen)
    footage, solver = ArrayFootage(clip, settings), solver_for(settings)
    measuring = solver.first_pass(footage.shape, None)
    parts = dict(measuring.run(footage, list(measuring.parts(range(len(clip)))), Resources()))
    return solver.camera_path(parts, footage.shape)


def apart(first, second):
    """In pixels: how far most of the picture lies from where it does in another."""
    flow = cv2.medianBlur(motion(first, second), 5)[20:-20, 20:-20]
    return np.median(np.hypot(flow[..., 0], flow[..., 1]))


@given(st.floats(-20, 20), st.floats(-12, 12), st.floats(-1.5, 1.5), st.floats(0.5, 1.2))
def test_a_rigid_motion_is_found_despite_light_and_burnt_in_text(dx, dy, degrees, gain):
    first = scene("street")[1][0].copy()
    moved = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), degrees, 1) + np.array([[0, 0, dx], [0, 0, dy]])
    second = cv2.convertScaleAbs(
        cv2.warpAffine(first, moved, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT), alpha=gain
    )
    for picture in (first, second):
        cv2.putText(picture, "2021-06-03 14:00", (4, 16), 0, 0.5, (255,) * 3, 2)
    found, support = camera_motion(features(first), features(second))
    assert support
    assert np.abs(projected(found, CORNERS) - projected(np.vstack([moved, (0, 0, 1)]), CORNERS)).max() < 0.7


@pytest.mark.parametrize("name", ["calm", "wind", "street", "thicket", "flicker"])
def test_a_still_camera_gets_no_correction(name):
    path = path_of(scene(name, 12)[0])
    assert [path.correction(index) for index in range(12)] == [None] * 12


def test_with_nothing_to_hold_on_to_there_is_no_motion():
    water = np.random.default_rng(0).integers(0, 255, (8, HEIGHT, WIDTH, 3), np.uint8)
    for clip in (water, 0 * water):
        assert path_of(clip, camera="lock").covered() == Box(0, 0, WIDTH, HEIGHT)


@pytest.mark.parametrize("seed", range(5))
def test_a_pan_that_eases_in_is_kept_and_is_no_nudge(seed):
    times, wanted = np.arange(90.0), np.zeros((90, 8))
    wanted[:, 0] = np.cumsum(np.interp(times, (30, 50), (0, 3)))
    fit = fit_trajectory(times, wanted + np.random.default_rng(seed).normal(0, 0.7, wanted.shape) * (np.arange(8) < 2))
    assert not fit.steps.any()
    assert np.abs(fit.smooth - wanted).max() < 2
    assert np.abs(np.diff(fit.smooth, 2, axis=0)).max() < 0.3  # the shake has 1.7


def test_steady_holds_the_ground_between_nudges_and_steps_cleanly():
    clip, truth = scene("nudged")
    path, plate = path_of(clip), mdcore.denoise(clip, Settings(time_scale=16)).plate
    assert [index for index in range(FRAMES) if path.step(index)] == [11, 21]
    for piece in PIECES:
        assert max(apart(plate[piece[0]], plate[index]) for index in piece) < 0.5
    assert closeness(plate, truth)["psnr"] > closeness(clip, truth)["psnr"] + 5


def test_lock_holds_one_view_and_says_what_every_frame_covers():
    clip = scene("nudged")[0]
    plate, path = mdcore.denoise(clip, Settings(camera="lock", time_scale=16)).plate, path_of(clip, camera="lock")
    assert max(apart(plate[0], frame) for frame in plate) < 0.5
    frame, covered = Box(0, 0, WIDTH, HEIGHT), path.covered()
    outside = np.any([nearest_pixels(pack(clip[0]), path.correction(t), frame) & UNUSABLE for t in range(FRAMES)], 0)
    assert not outside[covered.slices].any()
    assert covered.width * covered.height > 0.95 * (~outside).sum()


def test_keep_follows_the_input():
    clip = scene("nudged")[0]
    plate = mdcore.denoise(clip, Settings(camera="keep", time_scale=16)).plate
    assert max(map(apart, clip, plate, strict=True)) < 1
    assert (plate != clip).mean() > 0.5


def test_a_long_path_has_no_seam_and_does_not_depend_on_the_split():
    random, picture = np.random.default_rng(0), scene("street")[1][0]
    shakes = random.integers(-2, 3, (2 * BLOCK + 20, 2))
    clip = np.array([np.roll(picture, shake, (0, 1))[:64, :96] for shake in shakes])
    path, chosen = path_of(clip), Settings(preset="draft", time_scale=4)
    corrections = (path.correction(index) for index in range(len(clip)))
    views = np.array([[0, 0] if it is None else projected(it, [(48, 32)])[0] - (48, 32) for it in corrections])
    assert np.abs(np.diff(views - shakes[:, ::-1], axis=0)).max() < 0.3
    whole, last = mdcore.denoise(clip, chosen).displacement, range(len(clip) - 2, len(clip))
    assert np.array_equal(mdcore.denoise(clip, chosen, frames=last).displacement, whole[-2:])


@given(st.integers(0, 2**32), st.booleans())
def test_the_pass_leads_to_the_pixel_that_was_chosen(seed, keeps_camera):
    random, frame = np.random.default_rng(seed), Box(0, 0, 9, 7)
    guides, (y, x) = np.arange(3 * 7 * 9, dtype=np.uint32).reshape(3, 7, 9), np.indices((7, 9))
    corrections = {
        dt: np.eye(3) + random.normal(0, [(0.05, 0.05, 6), (0.05, 0.05, 6), (1e-3, 1e-3, 0)]) for dt in (-1, 0, 1)
    }
    to_x, to_y, dt = random.integers(0, 9, (7, 9)), random.integers(0, 7, (7, 9)), random.integers(-1, 2, (7, 9))
    moves = np.dstack([to_x - x, to_y - y, dt]).astype(np.int16) * np.int16(not keeps_camera)
    found = to_input(moves, frame, corrections, (7, 9), None, keeps_camera)
    exact = np.array([nearest_pixels(guides[step + 1], corrections[step], frame) & UNUSABLE - 1 for step in (-1, 0, 1)])
    expected = guides[1] if keeps_camera else exact[1 + dt, to_y, to_x]
    assert np.array_equal(guides[1 + found[..., 2], y + found[..., 1], x + found[..., 0]], expected)


def test_a_border_is_mirrored_and_not_smeared():
    ramp = pack(np.arange(20)[None, :, None] * np.full((4, 1, 3), 10))
    shown = resampled(ramp, np.array([[1, 0, -6], [0, 1, 0], [0, 0, 1.0]]))
    assert (shown[0, :8] & 1023).tolist() == [60, 50, 40, 30, 20, 10, 0, 10]


def test_black_in_a_mask_keeps_even_its_shake():
    clip, mask = scene("nudged", 8)[0], np.arange(WIDTH) < 100 + np.zeros((HEIGHT, 1))
    assert np.array_equal(mdcore.denoise(clip, mask=mask).plate[:, ~mask], clip[:, ~mask])
