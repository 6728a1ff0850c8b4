"""Edges that cross fixed things under flicker, and what happens between two keys."""

from dataclasses import replace

import cv2
import numpy as np

import mdcore
from benchmarks.scenes import render_clips
from benchmarks.score import closeness
from mdcore.frames.low_res import low_res_frame
from mdcore.trend.fallback.running_median import follow, out_of_step, running_median
from mdcore.trend.interpolate.in_between import checked_midway, in_between
from mdcore.trend.interpolate.spans import link
from mdcore.trend.keyframe.build import Keyframe
from mdcore.trend.keyframe.flow_confidence import MotionMasks, pin_static

ROWS, COLUMNS, FRAMES = 128, 192, 24


def ground(seed=5):
    return render_clips("street", seed, COLUMNS, ROWS, 1)[1][0]


def flickering(clip):
    random = np.random.default_rng(1)
    lit = clip * np.exp(random.normal(0, 0.06, (len(clip), 1, 1, 1)))
    return np.clip(np.rint(lit + random.normal(0, 1.5, clip.shape)), 0, 255).astype(np.uint8)


def small(picture):
    return low_res_frame(cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA))


def key(index, picture, velocity=(0, 0), fixed=0):
    nowhere, rest = np.zeros((ROWS, COLUMNS), np.float32), np.zeros((ROWS, COLUMNS, 2), np.float32)
    places = MotionMasks(nowhere + fixed, nowhere, nowhere, nowhere)
    fields = dict.fromkeys(range(FRAMES), rest)
    return Keyframe(index, None, small(picture), fields, rest + np.float32(velocity), places, nowhere, nowhere)


def test_a_falling_waterline_does_not_bend_the_gauge():
    board = np.full((ROWS, COLUMNS, 3), 190, np.uint8)
    for y in range(14, ROWS, 36):
        for x in (40, 150):
            cv2.fillPoly(board, [np.array([(-14, -12), (14, 12), (14, -12), (-14, 12)]) + np.array([x, y])], (40,) * 3)
    truth = np.repeat(board[None], FRAMES, 0)
    for t, frame in enumerate(truth):
        frame[20 + 4 * t :] = 60 + frame[20 + 4 * t :] // 8
    dry = np.s_[16:, :68]
    assert closeness(mdcore.denoise(flickering(truth)).plate[dry], truth[dry])["worst"] > 35


def test_ground_stays_put_though_the_reference_shows_something_else_there():
    low_res_frames = list(map(small, flickering(np.repeat(ground()[None], 9, 0))))
    fields = [np.full((ROWS, COLUMNS, 2), step, np.float32) for step in range(-4, 5)]
    pin_static(
        small(ground(6)), low_res_frames, fields, slice(None), np.ones(9, bool), np.zeros((ROWS, COLUMNS), np.float32)
    )
    assert np.abs(fields).mean() < 0.05


def test_a_frame_overrules_its_median_only_by_its_texture():
    before, after = ground(5), ground(6)
    before[:, :96], after[:, :96] = 100, 125  # this half could as well be a bright frame of the old state
    states = [small(before).smooth, small(after).smooth]
    share = out_of_step(small(after), states, np.ones((ROWS, COLUMNS), np.float32))
    assert share[:, :80].max() == 0
    assert share[:, 110:].mean() > 0.6


def test_one_breaker_is_not_slid_onto_another():
    first, last = (cv2.GaussianBlur(ground(seed), (0, 0), 2) for seed in (5, 6))
    for picture, x in ((first, 80), (last, 96)):
        cv2.ellipse(picture, (x, 64), (9, 4), 0, 0, 360, (255,) * 3, -1)
    assert np.abs(link(key(0, first), key(8, last)).ahead).max() < 6


def test_the_pace_does_not_jolt_at_a_key():
    keys = [key(8 * i, np.roll(ground(), shift, 1), (1, 0)) for i, shift in enumerate((0, 4, 16))]
    before, after = link(*keys[:2]), link(*keys[1:])
    arriving, leaving = in_between(before, 7, 1).flows[1][1], -in_between(after, 9, 1).flows[0][1]
    assert abs(np.median(leaving[..., 0]) - np.median(arriving[..., 0])) < 0.5  # the spans' paces differ by 1


def test_an_edge_that_the_keys_cannot_follow_is_not_shown_twice():
    clip = np.repeat(ground()[None] // 3, 9, 0)
    for t, frame in enumerate(clip):
        frame[60 + 2 * t : 84, 80:110] = 220
    low_res_frames = list(map(small, clip))
    span = link(key(0, clip[0], fixed=1), key(8, clip[8], fixed=1))
    medians = [running_median(low_res_frames[t], low_res_frames[t - 2 : t + 3]) for t in range(2, 7)]
    span = checked_midway(replace(span, changed=0 * span.changed), range(2, 7), low_res_frames[2:7], medians)
    lasting = in_between(span, 4, 1).lasting
    assert lasting[62:75, 85:105].min() > 0.9
    assert lasting[:, :30].max() == 0


def test_someone_in_five_of_the_last_frames_is_outvoted():
    steps, everywhere = sorted(range(-8, 3), key=abs), np.ones((4, 4), np.float32)
    frames = [np.full((4, 4), 900 if step >= -2 else 100, np.uint32) for step in steps]
    assert (follow(frames[0], everywhere, 0 * everywhere, frames, steps, 1) == 100).all()
