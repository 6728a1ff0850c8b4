"""What every preset promises, whatever the picture."""

import weakref
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdcore
from benchmarks.scenes import render_clips
from benchmarks.score import rearrange
from mdcore import Box, MdcoreError, Resources, Settings
from mdcore.api import ArrayFootage
from mdcore.camera.path import BLOCK
from mdcore.solvers.guided.presets import context_frames

PRESETS = ["draft", "default", "best", "paper"]
QUICK = {"search_radius": 1, "iterations": 2}


def bits(array):
    return array.view(f"u{array.itemsize}")


@settings(max_examples=40)
@given(
    shape=st.tuples(st.integers(1, 12), st.integers(1, 37), st.integers(1, 37)),
    channels=st.sampled_from([(), (1,), (2,), (3,), (4,), (7,)]),
    dtype=st.sampled_from(["uint8", "uint16", "float16", "float32"]),
    chosen=st.builds(
        Settings,
        preset=st.sampled_from(PRESETS),
        time_scale=st.sampled_from([2, 3, 7, 16, 64]),
        sway=st.sampled_from([None, 1, 3]),
        deflicker=st.sampled_from(["on", "off"]),
        threshold=st.sampled_from([0, 8]),
        search_radius=st.integers(0, 2),
        search_frames=st.sampled_from([0, 1, 8]),
        levels=st.integers(1, 4),
        iterations=st.just(1),
    ),
)
def test_the_plate_is_the_input_gathered_through_the_pass(shape, channels, dtype, chosen):
    size = np.prod(shape + channels) * np.dtype(dtype).itemsize
    clip = np.frombuffer(np.random.default_rng(size).bytes(size), dtype).reshape(shape + channels)
    result = mdcore.denoise(clip, chosen)
    lit = np.array([mdcore.relit(frame, result.gain[t]) if result.gain else frame for t, frame in enumerate(clip)])
    assert np.array_equal(bits(result.plate), bits(rearrange(lit, result.displacement)))
    assert np.array_equal(bits(result.plate), bits(mdcore.apply(result.displacement, clip, gain=result.gain)))
    assert np.abs(result.displacement[..., 2]).max() <= 8
    assert np.abs(result.displacement[..., :2]).max() <= (chosen.sway or 99)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 5, 3), (9, 1, 700), (9, 700, 2), (3, 401, 403)])
def test_flat_colour_stays_put(preset, shape):
    clip = np.full((*shape, 3), [200, 90, 7], np.uint8)
    assert not mdcore.denoise(clip, Settings(preset=preset, **QUICK)).displacement.any()


@pytest.mark.parametrize(("preset", "time_scale"), [*((preset, 16) for preset in PRESETS), ("default", 5), ("best", 7)])
def test_a_frame_does_not_depend_on_how_the_work_is_split(preset, time_scale):
    clip = np.concatenate([render_clips(name, 1, 64, 40, count)[0] for name, count in (("slider", 29), ("wind", 14))])
    chosen = Settings(preset=preset, time_scale=time_scale, cuts=(29,), **QUICK)
    whole = mdcore.denoise(clip, chosen, resources=Resources(threads=1)).displacement
    assert whole.any()
    for frames, threads in (
        (range(43), 5),
        (range(1), 1),
        (range(15, 18), 2),
        (range(27, 43, 3), 3),
        (range(42, 43), 2),
    ):
        part = mdcore.denoise(clip, chosen, frames=frames, resources=Resources(threads=threads)).displacement
        assert np.array_equal(part, whole[list(frames)])


class Watched(ArrayFootage):
    """Counts reads, and the most originals and proxies alive at once."""

    def __init__(self, clip, chosen, unreadable=None):
        super().__init__(clip, chosen)
        self.reads, self.alive, self.most, self.unreadable = [], [], 0, unreadable

    def _watch(self, array):
        self.alive = [*(ref for ref in self.alive if ref() is not None), weakref.ref(array)]
        self.most = max(self.most, len(self.alive))
        return array

    def read(self, index):
        if index == self.unreadable:
            raise MdcoreError("unreadable")
        self.reads.append(index)
        return self._watch(super().read(index).copy())

    def proxy(self, frame):
        return self._watch(super().proxy(frame))

    def solve(self, chosen, frames):
        plan = mdcore.make_plan(self, chosen)
        return list(mdcore.solve(self, chosen, plan, frames, lambda solved: solved.index, Resources(threads=1)))


@pytest.mark.parametrize(("preset", "count", "held"), [("default", 300, 150), ("best", 500, 250)])
def test_a_long_clip_streams(preset, count, held):
    chosen = Settings(preset=preset)
    footage = Watched(np.random.default_rng(0).integers(0, 255, (count, 8, 8), np.uint8), chosen)
    assert footage.solve(chosen, range(count)) == list(range(count))
    assert sorted(footage.reads) == sorted(2 * [*range(count)])  # to measure the camera, and to solve
    assert footage.most < held


@pytest.mark.parametrize("preset", ["default", "best"])
@pytest.mark.parametrize("index", [0, 96, 103, 599])
def test_one_frame_reads_only_its_context(preset, index):
    chosen = Settings(preset=preset)
    footage = Watched(np.zeros((600, 8, 8), np.uint8), chosen)
    footage.solve(chosen, [index])
    again = [read for read, count in Counter(footage.reads).items() if count > 1]
    assert max(abs(read - index) for read in again) <= context_frames(chosen)
    assert max(abs(read - index) for read in footage.reads) <= context_frames(chosen) + 2 * BLOCK + 8


@pytest.mark.parametrize("preset", PRESETS)
def test_an_error_in_reading_reaches_the_caller(preset):
    chosen = Settings(preset=preset)
    with pytest.raises(MdcoreError, match="unreadable"):
        Watched(np.zeros((60, 8, 8), np.uint8), chosen, unreadable=50).solve(chosen, range(60))


@pytest.mark.parametrize("preset", PRESETS)
def test_values_that_are_not_finite_never_spread(preset):
    clip = (render_clips("wind", 2, 64, 40, 10)[0] / np.float32(255)) ** 2.2
    spoilt = np.random.default_rng(0).random(clip.shape[:3]) < 0.05
    clip[spoilt, 1] = np.resize([np.nan, np.inf, -np.inf], spoilt.sum())
    result = mdcore.denoise(clip, Settings(preset=preset, **QUICK))
    assert np.isfinite(result.plate[result.displacement.any(-1)]).all()


@pytest.mark.parametrize(
    ("clip", "options", "cause"),
    [
        ([], {}, "at least one frame"),
        ([np.zeros((4, 4), np.uint8), np.zeros((4, 5), np.uint8)], {}, "differ in size"),
        (np.zeros((2, 4, 4), np.int64), {}, "int64"),
        (np.zeros((2, 4, 4), np.uint8), {"frames": range(1, 3)}, r"range\(0, 2\)"),
        (np.zeros((2, 4, 4), np.uint8), {"crop": Box(2, 2, 3, 1)}, "4x4"),
        (np.zeros((2, 4, 4), np.uint8), {"mask": np.ones((3, 3))}, "mask's shape"),
    ],
)
def test_bad_arguments_name_their_cause(clip, options, cause):
    with pytest.raises(MdcoreError, match=cause):
        mdcore.denoise(clip, **options)


def test_apply_refuses_a_pass_that_leaves_the_layer():
    layer, moves = np.zeros((2, 4, 4), np.uint8), np.zeros((2, 4, 4, 3), np.int16)
    for axis in range(3):
        wrong = moves.copy()
        wrong[1, 3, 3, axis] = 1
        with pytest.raises(MdcoreError, match="points outside"):
            mdcore.apply(wrong, layer)
