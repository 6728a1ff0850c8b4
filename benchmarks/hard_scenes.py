"""Scenes that each guard against one way of going wrong on real footage."""

from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.shot import SUBPIXEL, Image, Pairs, Shot, to_bytes, whole


def thicket(shot: Shot) -> Pairs:
    """Hundreds of overlapping, veined leaves grow and rise; each jitters on its own, so no smooth flow aligns them."""
    soil = to_bytes(0.35 * shot.backdrop())
    count = int(420 * shot.width / shot.height)
    homes = shot.rng.uniform((0, 0.2 * shot.height), (shot.width, 1.1 * shot.height), (count, 2))
    rises = shot.rng.uniform((-0.04, -0.25), (0.04, -0.05), (count, 2)) * shot.unit
    lengths = shot.rng.uniform(6, 13, count) * shot.unit
    headings = shot.rng.uniform(0, np.pi, count)
    colours = shot.paint_rng.uniform((30, 120, 50), (70, 170, 120), (count, 3))
    colours *= shot.paint_rng.uniform(0.5, 1.2, (count, 1))

    def draw(t: int, jitter: Image) -> Image:
        canvas = soil.copy()
        centres, angles = homes + rises * t + 2.5 * shot.unit * jitter[:, :2], headings + 0.2 * jitter[:, 2]
        for centre, angle, length, colour in zip(centres, angles, lengths * (1 + 0.005 * t), colours, strict=True):
            middle, axes = whole(centre, SUBPIXEL), whole((length, 0.45 * length), SUBPIXEL)
            cv2.ellipse(canvas, middle, axes, np.degrees(angle), 0, 360, colour.tolist(), -1, cv2.LINE_AA, SUBPIXEL)
            half = 0.85 * length * np.array([np.cos(angle), np.sin(angle)])
            ends = whole(centre - half, SUBPIXEL), whole(centre + half, SUBPIXEL)
            cv2.line(canvas, *ends, (1.3 * colour).tolist(), max(1, round(shot.unit)), cv2.LINE_AA, SUBPIXEL)
        return cv2.GaussianBlur(canvas.astype(np.float32), (0, 0), 0.6)

    for t in range(shot.frames):
        yield draw(t, shot.rng.normal(size=(count, 3))), draw(t, np.zeros((count, 3)))


def sway(shot: Shot) -> Pairs:
    """As `wind`, but each gust dies away over several frames, so neighbouring frames agree on the wrong place."""
    picture, reach, memory = shot.backdrop(), shot.patches(), 0.7
    bend = np.array(shot.gust(reach))
    for t in range(shot.frames):
        bend = memory * bend + np.sqrt(1 - memory**2) * np.array(shot.gust(reach))
        creep, light = 0.12 * shot.unit * t * reach[..., 0], shot.daylight(t)
        yield shot.view(picture, bend[0], bend[1] + creep) * light, shot.view(picture, 0, creep) * light


def _visitors(shot: Shot, count: int) -> Iterator[tuple[range, Image, Image, Image]]:
    """Who comes by: the frames of their stay, where they stand, their half-size and their colours."""
    for _ in range(count):
        arrival = int(shot.rng.integers(-6, shot.frames))
        place = shot.rng.uniform((0, 0.4 * shot.height), (shot.width, shot.height))
        size = shot.rng.uniform((4, 11), (7, 18)) * shot.unit
        yield range(arrival, arrival + int(shot.rng.integers(3, 7))), place, size, shot.rng.uniform(10, 240, (2, 3))


def linger(shot: Shot) -> Pairs:
    """People stand about for three to six frames, shuffling a little. None of them belongs in the result."""
    picture = to_bytes(shot.backdrop())
    visitors = list(_visitors(shot, int(2 * (shot.frames + 6) * shot.width / shot.height)))
    for t in range(shot.frames):
        canvas = picture.copy()
        for stay, place, size, (coat, face) in visitors:
            if t in stay:
                here = place + shot.rng.normal(0, 0.7 * shot.unit, 2)
                cv2.ellipse(canvas, whole(here), whole(size), 0, 0, 360, coat.tolist(), -1, cv2.LINE_AA)
                cv2.circle(canvas, whole(here - (0, size[1])), round(0.7 * size[0]), face.tolist(), -1, cv2.LINE_AA)
        light = shot.daylight(t)
        yield canvas * light, picture * light


def parallax(shot: Shot) -> Pairs:
    """A slider move: near trunks pass three times as fast as the windy distance, hiding and uncovering it."""
    far_speed, near_speed = 0.6 * shot.unit, 1.8 * shot.unit
    extra = int(near_speed * shot.frames) + 1
    far, near, reach = shot.backdrop(extra), 0.6 * shot.backdrop(extra)[..., ::-1], shot.patches()
    trunks = np.zeros(near.shape, np.uint8)
    for foot in np.arange(30 * shot.unit, near.shape[1], 120 * shot.unit):
        lean, girth = shot.rng.normal(0, 20 * shot.unit), shot.rng.uniform(14, 40) * shot.unit
        cv2.line(trunks, whole((foot, shot.height)), whole((foot + lean, 0)), (255,) * 3, round(girth), cv2.LINE_AA)
    cover = cv2.GaussianBlur(trunks.astype(np.float32) / 255, (0, 0), 0.6)

    def draw(t: int, gust: Image, shake: Image) -> Image:
        behind = shot.view(far, gust[0] + far_speed * t + shake[0], gust[1] + shake[1])
        front, alpha = (shot.view(layer, near_speed * t + shake[0], shake[1]) for layer in (near, cover))
        return behind + np.clip(alpha, 0, 1) * (front - behind)

    for t in range(shot.frames):
        gust, shake = np.array(shot.gust(0.6 * reach)), shot.rng.normal(0, 0.5 * shot.unit, 2)
        yield draw(t, gust, shake), draw(t, np.zeros(2), np.zeros(2))


def nightfall(shot: Shot) -> Pairs:
    """Day fades to a blue, noisy night under wind and flicker, while windows light up one by one, for good."""
    picture, reach = shot.backdrop(), shot.patches()
    corners = shot.rng.uniform(0, (shot.width, shot.height), (30, 2))
    switched_on = shot.rng.uniform(0.4, 0.8, len(corners)) * shot.frames
    night = np.array([0.22, 0.13, 0.1])
    for t in range(shot.frames):
        dusk = 0.5 + 0.5 * np.tanh(5 * (t / shot.frames - 0.5))
        light = (night**dusk).astype(np.float32)
        noisy = shot.view(picture, *shot.gust(0.6 * reach)) * light * float(np.exp(shot.rng.normal(0, 0.05)))
        pair = noisy + shot.rng.normal(0, 2 * dusk, picture.shape).astype(np.float32), picture * light
        for canvas in pair:
            for corner in corners[switched_on <= t]:
                cv2.rectangle(canvas, whole(corner), whole(corner + np.array([5, 7]) * shot.unit), (110, 190, 230), -1)
        yield pair


NUDGES = {0.35: (9, -4, 0.5), 0.7: (-6, 8, -0.8)}
"""By the share of the shot at which it comes: x and y in units, and degrees."""


def nudged(shot: Shot) -> Pairs:
    """A tripod that shakes and turns a little is nudged twice, for good, under wind and a stop of flicker."""
    picture, reach = shot.backdrop(), shot.patches()
    x, y = shot.x - shot.width / 2, shot.y - shot.height / 2

    def seen(pose: Image, gust: tuple[Image | int, Image | int]) -> Image:
        cos, sin = np.cos(np.radians(pose[2])), np.sin(np.radians(pose[2]))
        dx, dy = (cos - 1) * x - sin * y + pose[0] * shot.unit, sin * x + (cos - 1) * y + pose[1] * shot.unit
        return shot.view(picture, dx + gust[0], dy + gust[1])

    for t in range(shot.frames):
        pose = np.sum([(0, 0, 0), *(nudge for when, nudge in NUDGES.items() if t >= when * shot.frames)], axis=0)
        shaken = seen(pose + shot.rng.normal(0, (1.5, 1.5, 0.15)), shot.gust(0.4 * reach))
        yield shaken * 2 ** (shot.rng.uniform(-0.5, 0.5) / 2.2), seen(pose, (0, 0))


HARD_SCENES = {scene.__name__: scene for scene in (thicket, sway, linger, parallax, nightfall, nudged)}
