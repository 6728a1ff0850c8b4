"""Measures for real footage, which has no truth. Their sizes suit frames about 480 wide."""

from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.score import Clip, blur, edge_strength, follow, motion, rms

REACH = 8
"""A result is compared with the input frames this near to it."""


def _sampled(clip: Clip) -> Iterator[tuple[int, slice]]:
    """Every fifth frame, and those near it."""
    return ((t, near(t)) for t in range(1, len(clip), 5))


def near(t: int) -> slice:
    return slice(max(0, t - REACH), t + REACH + 1)


def _band(frame: np.ndarray) -> np.ndarray:
    grey = frame.astype(np.float32).mean(-1)
    return blur(grey, 0.8) - blur(grey, 8)


def ghost_map(frame: np.ndarray, sources: Clip) -> np.ndarray:
    """True where `frame` looks like none of `sources`, even after a gentle warp and a change of contrast."""
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    ours, grey = _band(frame), cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    power, least = blur(ours**2, 3), np.full_like(ours, np.inf)
    for source in sources:
        still, gentle = _band(source), blur(flow.calc(grey, cv2.cvtColor(source, cv2.COLOR_RGB2GRAY), None), 4)
        for theirs in (still, follow(still, gentle)):
            shared, their_power = blur(ours * theirs, 3), blur(theirs**2, 3)
            gain = np.clip(shared / (their_power + 1e-3), 2 / 3, 3 / 2)
            least = np.minimum(least, power - 2 * gain * shared + gain**2 * their_power)
    return np.sqrt(np.maximum(least, 0)) > 2 + 0.3 * np.sqrt(power)


def ghosts(result: Clip, source: Clip) -> float:
    """The percentage of the picture that `ghost_map` marks: double exposures, fragments, mush and bent edges."""
    return float(100 * np.mean([ghost_map(result[t], source[around]) for t, around in _sampled(result)]))


def _roughness(frame: np.ndarray) -> np.ndarray:
    return np.sqrt(blur(np.square(blur(frame, 0.8) - blur(frame, 3)).mean(-1), 3))


def blotches(result: Clip, source: Clip) -> float:
    """The percentage of the picture that is smooth in most nearby input frames, as a sky is, but not in the result."""
    rough = np.array([_roughness(frame) for frame in source])
    usual = {t: np.median(rough[around], axis=0) for t, around in _sampled(result)}
    return float(100 * np.mean([(u < 1.5) & (_roughness(result[t]) > 1.5 * u + 0.25) for t, u in usual.items()]))


def jerk(clip: Clip) -> float:
    """In 8-bit levels: what steady motion and fading leave unexplained in three frames, once grain is blurred away."""
    frames, unexplained = [cv2.GaussianBlur(frame, (0, 0), 1) for frame in clip], []
    for before, now, after in zip(frames, frames[1:], frames[2:], strict=False):
        velocity = (motion(now, after) - motion(now, before)) / 2
        unexplained.append((follow(before, -velocity) + follow(after, velocity) - 2.0 * now)[4:-4, 4:-4])
    return rms(unexplained)


def drift(result: Clip, source: Clip) -> float:
    """How far the slow picture has moved from the input's, in 8-bit levels. Lost seasons and lag show here."""

    def slow(clip: Clip) -> np.ndarray:
        small = np.array([cv2.resize(frame, (64, 36), interpolation=cv2.INTER_AREA) for frame in clip])
        return np.array([np.median(small[max(0, t - 4) : t + 5], axis=0) for t in range(len(clip))])

    return rms(list(slow(result) - slow(source)))


def leftovers(result: Clip, background: np.ndarray) -> float:
    """The percentage of clustered error pixels against the empty scene, once each frame's brightness is matched."""
    truth = cv2.cvtColor(background, cv2.COLOR_RGB2GRAY).astype(np.float32)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    errors = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) - truth for frame in result)
    return float(100 * np.mean([cv2.erode(np.uint8(np.abs(e - np.median(e)) > 20), cross) for e in errors]))


def against_input(result: Clip, source: Clip) -> dict[str, float]:
    """An untouched clip has no ghosts, and a frozen one no jerk, so read these together."""
    return {
        "ghosts": ghosts(result, source),
        "blotches": blotches(result, source),
        "jerk": jerk(result),
        "drift": drift(result, source),
        "detail": edge_strength(result) / edge_strength(source),
    }
