"""The time scale of a clip that was not given one."""

from collections.abc import Sequence

import cv2
import numpy as np

from mdcore.compute.guide import Guide
from mdcore.frames.low_res import to_cells

USUAL_TIME_SCALE = 16

SHORT_CLIP = 3 * USUAL_TIME_SCALE
"""In frames. In a shorter clip the usual time scale would leave too few stages of a slow change."""

CHANGED_SHARE = (0.2, 0.35)
"""In shares of the picture: a short clip that changes this much for good gets a time scale of a third of its length."""


def sample_frames(count: int) -> list[int]:
    """Those that `time_scale_for` needs: five from each third of a short clip."""
    return np.linspace(0, count - 1, 15).round().astype(int).tolist() if count < SHORT_CLIP else []


def thumbnail_of(guide: Guide) -> np.ndarray:
    return cv2.resize(to_cells(guide, max(1, min(guide.shape) // 96)), (64, 48), interpolation=cv2.INTER_AREA)[..., :3]


def time_scale_for(count: int, thumbnails: Sequence[np.ndarray]) -> int:
    if not thumbnails:
        return USUAL_TIME_SCALE
    thirds = np.array(thumbnails, float).reshape(3, 5, *thumbnails[0].shape)
    jitter, states = np.median(np.abs(np.diff(thirds, axis=1)).mean(-1), axis=(0, 1)), np.median(thirds, axis=1)
    changed = np.mean(np.abs(states[:, None] - states).mean(-1).max((0, 1)) > 1.5 * jitter + 8)
    return round(float(np.interp(changed, CHANGED_SHARE, (USUAL_TIME_SCALE, max(6, count / 3)))))
