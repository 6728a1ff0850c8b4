"""The paper preset, judged by an independent statement of its energy."""

from functools import cache, partial

import numpy as np
import pytest

import mdcore
from benchmarks.scenes import render_clips
from benchmarks.score import paper_energy
from mdcore import Box, MdcoreError, Resources, Settings
from mdcore.api import ArrayFootage
from mdcore.solvers.belief.labels import make_labels
from mdcore.solvers.belief.store import store_bytes
from mdcore.solvers.paper import tiles
from mdcore.solvers.paper.tiles import TILE_BYTES, paper_blocks
from mdcore.solvers.plan import Blocks

PAPER = Settings(preset="paper")


@cache
def solved(name, width=64, height=48, frames=12):
    clip = render_clips(name, 0, width, height, frames)[0]
    return clip, mdcore.denoise(clip, PAPER).displacement


@pytest.mark.parametrize(("name", "limit"), [("wind", 47.9), ("sprouts", 27.3)])
def test_energy_is_near_a_plain_float_solver(name, limit):
    assert paper_energy(*solved(name, 128, 72, 20)) <= limit


@pytest.mark.parametrize("name", ["wind", "street"])
def test_pruning_stays_within_one_percent_of_exact_messages(name, monkeypatch):
    clip, pruned = solved(name)
    monkeypatch.setattr(tiles, "make_labels", partial(make_labels, exact=True))
    assert paper_energy(clip, pruned) <= 1.01 * paper_energy(clip, mdcore.denoise(clip, PAPER).displacement)


def test_tiles_cost_under_one_percent_and_show_no_seam():
    clip, whole = solved("wind")
    footage = ArrayFootage(clip, PAPER)
    plan = mdcore.make_plan(footage, PAPER)
    plan = plan.model_copy(update={"blocks": Blocks(side=32, overlap=plan.blocks.overlap)})
    assert len(tiles.paper_tiles(footage.shape, PAPER, plan)) == 4
    tiled = np.array(list(mdcore.solve(footage, PAPER, plan, range(len(clip)), lambda s: s.displacement, Resources())))
    assert paper_energy(clip, tiled) <= 1.01 * paper_energy(clip, whole)
    for axis, seam in ((1, 23), (2, 31)):
        steps = [np.abs(np.diff(mdcore.apply(d, clip).astype(int), axis=axis)).take(seam, axis) for d in (tiled, whole)]
        assert steps[0].mean() <= 1.1 * steps[1].mean()


def test_beta_is_half_the_inverse_mean_squared_difference_of_neighbours():
    clip = solved("wind")[0] // 3  # dark, since the paper's levels are the file's own at any exposure
    squares = np.concatenate([(np.diff(clip.astype(int), axis=axis) ** 2).sum(-1).ravel() for axis in range(3)])
    assert mdcore.make_plan(ArrayFootage(clip, PAPER), PAPER).beta == pytest.approx(0.5 / squares.mean())


def test_a_small_memory_budget_moves_messages_to_disk_and_changes_nothing(tmp_path):
    clip, expected = solved("wind")
    resources, footage = Resources(memory=0.01, scratch=tmp_path, device="cpu"), ArrayFootage(clip, PAPER)
    assert tiles.paper_needs(footage.shape, PAPER, mdcore.make_plan(footage, PAPER), resources).scratch
    assert np.array_equal(mdcore.denoise(clip, PAPER, resources=resources).displacement, expected)
    assert not list(tmp_path.iterdir())


def test_too_little_scratch_is_refused_with_the_figures(tmp_path):
    with pytest.raises(MdcoreError, match=r"need 1000000\.0 GB of scratch"):
        tiles.scratch_folder(tiles.Needs(memory=0, scratch=10**15), Resources(scratch=tmp_path))


@pytest.mark.parametrize("shape", [(300, 300, 300), (100, 1080, 1920), (24, 4320, 7680), (2000, 270, 480)])
def test_a_tile_fits_an_eight_gigabyte_card(shape):
    blocks = paper_blocks(shape, PAPER)
    side = blocks.side + 2 * blocks.overlap
    assert TILE_BYTES / 2 < store_bytes((shape[0], side, side), make_labels(3, 2)) <= TILE_BYTES < 7e9


def test_a_large_support_follows_a_jump_that_a_small_one_cannot():
    picture = np.random.default_rng(0).integers(0, 255, (12, 60, 3), np.uint8)
    clip = np.array([np.roll(picture, 14 * (t == 1), 1) for t in range(3)])
    for radius, found in ((15, True), (3, False)):
        settings = Settings(preset="paper", search_radius=radius, search_frames=0, levels=1, iterations=3)
        moves = mdcore.denoise(clip, settings, crop=Box(20, 2, 16, 8)).displacement
        assert (np.median(moves[1, ..., 0]) == 14) == found
