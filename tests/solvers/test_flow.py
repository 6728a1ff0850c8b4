"""Optical flow on pictures whose motion is known."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from benchmarks.shot import Shot, to_bytes
from mdcore.compute.images import length, warp, words
from mdcore.compute.patch import patch_gap
from mdcore.flow.estimator import optical_flow as flow_with_noise
from mdcore.flow.fields import composed, forward_splat
from mdcore.frames.low_res import low_res_frame

SHOT = Shot(3, 160, 120, 1, 0)
GROUND = SHOT.backdrop()
INNER = np.s_[20:-20, 20:-20]


def optical_flow(first, second):
    return flow_with_noise(first, second, 1.5)


def small(picture):
    return low_res_frame(cv2.cvtColor(to_bytes(picture), cv2.COLOR_RGB2RGBA))


@njit
def gap_between(first, here, second, there):
    return patch_gap(first, here, second, there, first.shape[1])


@given(st.integers(0, 2**32))
def test_patch_gap(seed):
    random = np.random.default_rng(seed)
    (first, second), (y, x, v, u) = random.integers(0, 256, (2, 12, 12, 4), np.uint8), random.integers(0, 5, 4)
    expected = np.abs(first[y : y + 8, x : x + 8].astype(int) - second[v : v + 8, u : u + 8]).sum()
    assert gap_between(words(first), y * 12 + x, words(second), v * 12 + u) == expected


@given(st.floats(-14, 14), st.floats(-14, 14), st.floats(0.6, 1.25))
def test_a_shift_is_found_to_a_fraction_of_a_cell_in_any_light(dx, dy, gain):
    found = optical_flow(small(GROUND), small(SHOT.view(GROUND, -dx, -dy) * gain))
    assert np.median(length(found - np.float32([dx, dy]))[INNER]) < 0.1


def test_bending_is_followed():
    bend = 2 * Shot(4, 160, 120, 1, 0).field(70, 2)
    assert length(optical_flow(small(warp(GROUND, bend)), small(GROUND)) - bend)[INNER].mean() < 0.15


def test_a_leaf_is_followed_over_ground_that_stays():
    def with_leaf(x):
        return small(cv2.ellipse(0.6 * GROUND, (x, 60), (9, 4), 25, 0, 360, (60, 220, 90), -1))

    found = optical_flow(with_leaf(70), with_leaf(77))
    assert np.abs(found[58:63, 66:75] - [7, 0]).max() < 1
    assert np.abs(found[:35]).max() < 0.1


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2), (5, 7), (25, 49)])
def test_any_size_has_a_flow(shape):
    picture = small(cv2.resize(GROUND, shape[::-1]))
    assert np.array_equal(optical_flow(picture, picture), np.zeros((*shape, 2)))


def test_a_leaf_carries_its_motion_onto_the_ground_ahead():
    field, importance = np.zeros((40, 60, 2), np.float32), np.zeros((40, 60), np.float32)
    field[16:24, 10:18, 0], importance[16:24, 10:18] = 20, 2000
    halfway = forward_splat(field, importance, 0.5)
    assert np.abs(halfway[16:24, 20:28] - [20, 0]).max() < 1
    assert not halfway[:, 40:].any()


@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 9))
def test_composing_fields_equals_warping_each(seed, rows, columns):
    flow, *fields = np.random.default_rng(seed).normal(0, 3, (4, rows, columns, 2)).astype(np.float32)
    # Before version 5, OpenCV rounds positions to a 32nd of a cell.
    flow = np.rint(flow * 32) / 32
    assert np.allclose(composed(flow, fields), [warp(field, flow) + flow for field in fields], atol=1e-4)
