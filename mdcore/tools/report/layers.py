"""The small pictures beside the viewer: the pass, what was removed, and the confidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mdcore.compute.tasks import in_order
from mdcore.tools.pictures import Rgb
from mdcore.tools.report import colours
from mdcore.tools.report.encoding import lossless
from mdcore.tools.report.frames import Pair, ShownFrames, reduced

LAYER_SIDE = 360


class Layers:
    def __init__(self, frames: ShownFrames, sample: Sequence[int], threads: int | None) -> None:
        """The frames of `sample` set the offsets that get full colour. A few stray pixels do not wash out the rest."""
        self._frames = frames
        offsets = np.concatenate([*in_order(lambda it: frames.offsets(it, LAYER_SIDE).reshape(-1, 3), sample, threads)])
        distances = np.hypot(offsets[:, 0], offsets[:, 1], dtype=np.float32)
        self._space = int(np.ceil(np.percentile(distances[distances > 0], 95))) if distances.any() else 1
        self._time = max(1, int(np.abs(offsets[:, 2]).max()))

    def pictures(self, index: int, pair: Pair) -> dict[str, Rgb]:
        dx, dy, dt = np.moveaxis(self._frames.offsets(index, LAYER_SIDE), 2, 0)
        pictures = {
            "flow": colours.flow_colours(dx, dy, self._space),
            "time": colours.time_colours(dt, self._time),
            "removed": reduced(colours.removed_layer(*pair), LAYER_SIDE),
        }
        if (confidence := self._frames.confidence(index, LAYER_SIDE)) is not None:
            pictures["confidence"] = colours.confidence_greys(confidence)
        return pictures

    def legends(self) -> dict[str, Any]:
        return {
            "space_reach": self._space,
            "time_reach": self._time,
            "removed_gain": colours.REMOVED_GAIN,
            "flow": lossless(colours.flow_legend()),
            "time": lossless(colours.time_legend(self._time)),
        }
