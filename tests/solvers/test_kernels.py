"""The default preset's kernels against their slow twins."""

from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mdcore.compute.cubic import LANE_BITS, TAPS
from mdcore.compute.guide import UNUSABLE, pack
from mdcore.compute.images import ranked
from mdcore.frames.low_res import to_cells
from mdcore.rearrange.blocks import BLOCK, on_blocks
from mdcore.rearrange.sources import cheapest_sources
from mdcore.rearrange.target import Target
from mdcore.rearrange.vote import voted
from mdcore.trend.blend import towards, weighted_mean
from mdcore.trend.interpolate.morph import morph
from mdcore.trend.labelling import cheapest_labels
from mdcore.trend.merge import weighted_sums
from mdcore.trend.regression import line_weights, linear_paths
from tests.solvers import twins

any_case = given(st.integers(0, 2**32), st.tuples(st.integers(1, 7), st.integers(1, 40)), st.integers(1, 5))


def planes(random, low, high, count, shape, cell):
    return random.integers(low, high, (*count, -(-shape[0] // cell), -(-shape[1] // cell)), np.int16)


@given(st.integers(0, 2**32), st.tuples(st.integers(1, 30), st.integers(1, 40)), st.integers(1, 5))
def test_merge(seed, shape, cell):
    random = np.random.default_rng(seed)
    guides, controls = (
        list(pack(random.integers(0, 1024, (3, *shape, 3)))),
        planes(random, -99, 99, (3, 3), shape, cell),
    )
    controls[1, 2] *= random.random(controls.shape[2:]) < 0.05 * (seed % 3)
    controls[2, 2] *= random.random((controls.shape[2], 1)) < 0.3
    assert np.array_equal(weighted_sums(guides, controls, cell), twins.weighted_sums(guides, controls, cell))


@any_case
@example(seed=37133, shape=(6, 19), cell=2)  # rings to more than 400 levels below black
def test_morph_with_the_hardest_edges(seed, shape, cell):
    random = np.random.default_rng(seed)
    keys = random.choice([0, 1023], (2, *shape, 3))
    parts = [(-60, 60, (4,)), (0, 257, (1,))]
    controls = np.concatenate([planes(random, *part, shape, cell) for part in parts])
    controls[:2] *= seed % 2
    first, last = (keys << LANE_BITS * np.arange(3)).sum(-1)
    found = twins.levels(morph(first, last, controls, cell))
    assert np.array_equal(found, twins.morph(*keys, controls, cell, TAPS.astype(int)))


@any_case
def test_towards_and_away(seed, shape, cell):
    random = np.random.default_rng(seed)
    pictures = random.integers(0, 1024, (2, *shape, 3))
    controls = np.concatenate([planes(random, *part, shape, cell) for part in [(-999, 999, (3,)), (-300, 257, (1,))]])
    found = towards(*pack(pictures), controls[:3].transpose(1, 2, 0) / 4, controls[3] / 256, cell)
    assert np.array_equal(twins.levels(found), twins.towards(*pictures, controls, cell))


@given(st.integers(0, 2**32), st.tuples(st.integers(1, 10), st.integers(1, 14)), st.integers(1, 5))
def test_search(seed, shape, cell):
    random = np.random.default_rng(seed)
    picture, *frames = pack(random.integers(400, 460, (4, *shape, 3)) + random.integers(-400, 564, 3))
    frames[1][random.random(shape) < 0.3] |= UNUSABLE
    effect = random.choice(np.array([0, 100, 255, 255], np.uint8), shape)
    effect[:4] *= random.random() < 0.7
    leeway, scene_points = planes(random, 0, 80, (), shape, BLOCK), planes(random, -70, 70, (3, 2), shape, BLOCK)
    steps, (sway, squares) = np.array([0, -1, 8], np.int32), random.integers([1, 0], [20, 5])
    firmness = planes(random, 50, 257, (), shape, BLOCK)
    target = Target(picture, effect, leeway, firmness, steps, scene_points, cell, sway)
    assert np.array_equal(cheapest_sources(frames, target, squares), twins.cheapest_sources(frames, target, squares))


@pytest.mark.parametrize("cell", range(1, 29))
def test_cells_of_any_size_cover_every_block(cell):
    for side in range(1, 90):
        centres = (np.arange(-(-side // cell)) + 0.5) * cell
        found = on_blocks(np.tile(100 * centres, (len(centres), 1)).astype(np.int16), cell, (side, side))
        expected = np.clip(BLOCK * (np.arange(-(-side // BLOCK)) + 0.5), centres[0], centres[-1])
        assert found.shape == (len(expected),) * 2
        assert found[-1] == pytest.approx(100 * expected, abs=100)


@any_case
def test_weighted_mean(seed, shape, cell):
    random = np.random.default_rng(seed)
    levels, weights = random.integers(0, 1024, (3, *shape, 3)), planes(random, 1, 200, (3,), shape, cell)
    weights[1] *= seed % 2
    full = twins.per_pixel(weights, shape, cell)[..., None]
    found = twins.levels(weighted_mean(list(pack(levels)), weights / 256, cell))
    assert np.abs(found - (levels * full).sum(0) / full.sum(0)).max() <= 0.501


@given(st.integers(0, 2**32), st.sampled_from(["uint8", "uint16", "float16", "float32"]))
def test_voting(seed, dtype):
    random = np.random.default_rng(seed)
    frames, (y, x) = (random.random((3, 6, 7, 2)) * 200).astype(dtype), np.indices((6, 7))
    moves = np.dstack(
        [random.integers(0, 7, (6, 7)) - x, random.integers(0, 6, (6, 7)) - y, random.integers(-1, 2, (6, 7))]
    )
    found = voted(dict(enumerate(frames)), 1, moves.astype(np.int16))
    for row, column in np.ndindex(6, 7):
        dx, dy, dt = moves[max(0, row - 2) : row + 3, max(0, column - 2) : column + 3].reshape(-1, 3).T
        votes = frames[1 + dt, np.clip(row + dy, 0, 5), np.clip(column + dx, 0, 6)]
        assert found[row, column] == pytest.approx(votes.astype(float).mean(0), abs=0.501)


@given(st.integers(0, 2**32))
def test_labelling_a_row_comes_within_one_seam_of_the_best(seed):
    random = np.random.default_rng(seed)
    costs, seams = random.random((1, 5, 3), np.float32), 0.1 * (1 - np.eye(3, dtype=np.float32))
    costs[0, np.arange(5), random.integers(0, 3, 5)] -= 1
    best = min(product(range(3), repeat=5), key=lambda it: costs[0, range(5), it].sum() + seams[it[:-1], it[1:]].sum())
    found = cheapest_labels(costs.transpose(2, 0, 1).copy(), np.tile(seams[..., None, None], 5))[0]
    energy = [costs[0, range(5), it].sum() + seams[it[:-1], it[1:]].sum() for it in (best, found)]
    assert energy[1] <= energy[0] + 0.1


@any_case
def test_shrink(seed, shape, cell):
    levels = np.random.default_rng(seed).integers(0, 1021, (*shape, 3))
    small = to_cells(pack(levels), cell)
    for row, column in np.ndindex(small.shape[:2]):
        block = levels[row * cell : (row + 1) * cell, column * cell : (column + 1) * cell]
        assert np.abs(small[row, column, :3] - block.mean((0, 1)) / 4).max() <= 0.501


@given(st.integers(1, 12), st.integers(1, 1500), st.sampled_from([np.uint8, np.float32]))
def test_ranked(count, size, dtype):
    stack = (np.random.default_rng(size).random((count, size)) * 255).astype(dtype)
    assert np.array_equal(ranked(stack, size % count), np.sort(stack, 0)[size % count])


def test_a_line_does_not_lag_at_the_start_of_a_shot():
    times, inlier_weights = (
        np.arange(25, dtype=np.float32),
        np.random.default_rng(0).random((25, 9, 9), np.float32) + 0.1,
    )
    time_weights = np.exp(-times / 30)
    weights = line_weights(inlier_weights, times, time_weights, np.ones((9, 9), np.float32))
    assert np.allclose(weights.sum(0), 1, atol=1e-4)
    assert np.abs(np.einsum("tyx,t->yx", weights, times)).max() < 0.4  # a mean would give about 10
    paths = np.zeros((25, 9, 9, 2), np.float32) + [3, -1] + times[:, None, None, None] * [0.5, 0]
    rest, velocity, _ = linear_paths(paths.astype(np.float32), inlier_weights, times, time_weights)
    assert np.allclose(rest, [3, -1], atol=0.05)
    assert np.allclose(velocity, [0.5, 0], atol=0.01)


def test_a_path_ignores_the_few_frames_whose_flow_found_another_stem():
    times, ones = np.arange(-16, 17, dtype=np.float32), np.ones((33, 9, 9), np.float32)
    paths = np.random.default_rng(0).normal(0, 0.3, (33, 1, 1, 2)).astype(np.float32) * ones[..., None]
    paths[[3, 20, 29]] += 12
    rest, _, _ = linear_paths(paths, ones, times, ones[:, 0, 0].copy())
    assert np.abs(rest).max() < 0.25  # their mean is over 1
