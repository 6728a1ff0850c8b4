"""Other optical flows, to put in the place of ours."""

from contextlib import AbstractContextManager
from unittest.mock import patch

import cv2

from mdcore.compute.images import Field
from mdcore.flow import estimator
from mdcore.frames.low_res import LowResFrame


def dis(first: LowResFrame, second: LowResFrame, noise: float, expected: Field | None = None) -> Field:
    """OpenCV's dense inverse search, on the same normalised pictures."""
    greys = (cv2.cvtColor(frame.normalised, cv2.COLOR_RGBA2GRAY) for frame in (first, second))
    return cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*greys, None)


FLOWS = {"own": estimator.optical_flow, "dis": dis}


def flow_method(name: str) -> AbstractContextManager:
    return patch.object(estimator, "optical_flow", FLOWS[name])
