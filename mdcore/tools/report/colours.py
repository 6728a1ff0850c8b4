"""Show a displacement, and what it removed, as colours."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.tools.pictures import Rgb

# The Middlebury optical-flow wheel, clockwise from the right.
WHEEL_STOPS = np.array([0, 15, 21, 25, 36, 49, 55]) / 55
WHEEL = np.array([(255, 0, 0), (255, 255, 0), (0, 255, 0), (0, 255, 255), (0, 0, 255), (255, 0, 255), (255, 0, 0)])

EARLIER, LATER = (33, 102, 172), (178, 24, 43)
REMOVED_GAIN = 2


def _from_white(colours: NDArray, strength: NDArray) -> Rgb:
    return np.rint(255 - np.minimum(strength, 1)[..., None] * (255 - colours)).astype(np.uint8)


def flow_colours(dx: NDArray, dy: NDArray, reach: float) -> Rgb:
    """Hue is the direction, with y running down. White is no offset, and full colour is `reach` or more."""
    turn = np.arctan2(dy, dx, dtype=np.float32) / (2 * np.pi) % 1
    hues = np.stack([np.interp(turn, WHEEL_STOPS, channel) for channel in WHEEL.T], axis=-1)
    return _from_white(hues, np.hypot(dx, dy, dtype=np.float32) / reach)


def time_colours(dt: NDArray, reach: int) -> Rgb:
    return _from_white(np.where(dt[..., None] < 0, EARLIER, LATER), np.abs(dt) / reach)


def removed_layer(before: Rgb, after: Rgb) -> Rgb:
    """Mid grey where nothing changed."""
    return cv2.addWeighted(before, REMOVED_GAIN, after, -REMOVED_GAIN, 128)


def confidence_greys(confidence: NDArray) -> Rgb:
    return np.rint(255 * confidence).astype(np.uint8)[..., None].repeat(3, axis=2)


def flow_legend(side: int = 128) -> Rgb:
    steps = np.linspace(-1, 1, side)
    return flow_colours(*np.meshgrid(steps, steps), reach=1)


def time_legend(reach: int) -> Rgb:
    return time_colours(np.arange(-reach, reach + 1).repeat(16)[None], reach)
