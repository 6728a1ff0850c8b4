"""The trend at a key frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.jit import kernel
from mdcore.compute.lanes import level, narrow, to_word
from mdcore.compute.proxy import Proxy
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.trend.align import Alignment, align, centred
from mdcore.trend.lasting import lasting_places, mangled_places
from mdcore.trend.merge import Levels, Merge, merge_guides, unblurred
from mdcore.trend.planes import Field, Plane, soft
from mdcore.trend.reference import Reference
from mdcore.trend.running import Median
from mdcore.trend.small import Small, describe, shrink
from mdcore.trend.stillness import calmness, jerks, stillness
from mdcore.trend.taming import Ground, pin, stiffen
from mdcore.trend.texture import restore_edges, restore_texture

LANE_BITS = 21


@dataclass(frozen=True)
class Study:
    """All that is found on cells about the frames around a key."""

    aligned: Alignment
    ground: Ground
    calm: Plane


@dataclass(frozen=True)
class Key:
    index: int
    picture: NDArray[np.int64]
    """Three levels to a word, LANE_BITS apart: room to weigh all three with one multiplication."""
    small: Small
    fields: dict[int, Field]
    """For each frame that pixels may come from: where each cell of the picture is found there."""
    velocity: Field
    ground: Ground
    calm: Plane
    lasting: Plane
    """1 where the running median does better."""


def study(
    reference: Reference, smalls: list[Small], fields: list[Field], steps: list[int], merged: slice, time_scale: int
) -> Study:
    """The fields lead from `reference` to each frame. The rest is as for `align`."""
    jerks_at_rest, near = jerks([small.smooth for small in smalls[merged]]), centred(np.array(steps), time_scale)
    ground = pin(reference.small, smalls, fields, merged, near, stillness(jerks_at_rest))
    stiffen(fields, ground.lost)
    aligned = align(smalls, fields, steps, merged, time_scale, ground.still)
    return Study(aligned, ground, calmness(jerks_at_rest, smalls[merged], steps[merged], aligned.velocity))


def make_key(
    index: int,
    found: Study,
    proxies: list[Proxy],
    smalls: list[Small],
    around: range,
    medians: list[Median],
    edge_frames: int,
    cell: int,
    merge: Merge,
) -> Key:
    """`proxies` and `smalls` are of the frames that are merged, and `medians` of those `around` the key."""
    aligned, ground = found.aligned, found.ground
    window = [index + int(step) for step in aligned.steps]
    levels = unblurred(merge(proxies, merge_guides(aligned.fields, aligned.shares, cell), cell))
    restore_edges(levels, proxies, aligned, edge_frames, cell)
    steady, near = soft(shrink(_rounded(levels), cell), 1), [window.index(frame) for frame in around]
    frames = [smalls[i] for i in near], [aligned.fields[i] for i in near], medians
    lasting = lasting_places(steady, ground.moving, *frames, [frame - index for frame in around])
    lasting = np.maximum(lasting, mangled_places(steady, *frames))
    restore_texture(levels, proxies, smalls, aligned, ground, cell, merge)
    proxy, reach = _rounded(levels), max(MAX_TIME_OFFSET, len(around) // 2)
    fields = {frame: aligned.fields[i].copy() for i, frame in enumerate(window) if abs(frame - index) <= reach}
    small = describe(shrink(proxy, cell))
    return Key(index, _spaced_out(proxy), small, fields, aligned.velocity, ground, found.calm, lasting)


@kernel
def _rounded(levels: Levels) -> Proxy:
    half, (_, rows, columns) = np.float32(0.5), levels.shape
    out = np.empty((rows, columns), np.uint32)
    for y in range(rows):
        red, green, blue = levels[0, y], levels[1, y], levels[2, y]
        for x in range(columns):
            out[y, x] = to_word(narrow(red[x] + half), narrow(green[x] + half), narrow(blue[x] + half))
    return out


@kernel
def _spaced_out(proxy: Proxy) -> NDArray[np.int64]:
    rows, columns = proxy.shape
    out = np.empty((rows, columns), np.int64)
    for y in range(rows):
        for x in range(columns):
            word = proxy[y, x]
            out[y, x] = level(word, 0) | level(word, 1) << LANE_BITS | level(word, 2) << 2 * LANE_BITS
    return out
