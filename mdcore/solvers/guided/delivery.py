"""From a rearrangement in the wanted view to the `Solved` frame, whose displacement points into the input."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np

from mdcore.camera.tracking import Homography
from mdcore.camera.warp import Corrections, resampled, to_input, warp_cells
from mdcore.compute.images import Plane
from mdcore.compute.tasks import Tasks
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.detours import Barred, Detours, with_detours
from mdcore.geometry import Box, Displacement, fit, whole_frame
from mdcore.light.gain import Gain
from mdcore.rearrange.confidence import confidence_of, sure_where_untouched
from mdcore.rearrange.gather import gather
from mdcore.rearrange.sources import Rearrangement
from mdcore.settings import MAX_TIME_OFFSET
from mdcore.solvers.guided.corrected import CorrectedWindow
from mdcore.solvers.protocol import Solved, Sources


class Delivery[Frame]:
    """`box` is what was asked for, and `region` what was searched."""

    def __init__(
        self,
        footage: CheckedFootage[Frame],
        window: CorrectedWindow[Frame],
        box: Box,
        region: Box,
        keeps_camera: bool,
        tasks: Tasks,
    ) -> None:
        self._footage, self._window, self._run = footage, window, tasks.run
        self._box, self._region, self._keeps_camera = box, region, keeps_camera

    def start(self, index: int, found: Future[Rearrangement]) -> Future[Callable[[Sources], Solved]]:
        window = self._window
        near = range(max(0, index - MAX_TIME_OFFSET), min(window.count, index + MAX_TIME_OFFSET + 1))
        corrections = {frame - index: window.corrections[frame] for frame in near}
        barred = {frame - index: window.barred[frame] for frame in near}
        moves = self._run(self._into_input, index, found, window.detours[index], corrections, barred)
        confidence = self._run(self._confidence, index, found, window.detours[index], corrections[0])
        gains = [window.gains[frame] for frame in near]
        return self._run(partial, self._solved, index, found, moves, confidence, corrections, gains)

    def _confidence(
        self, index: int, found: Rearrangement, detours: Detours | None, correction: Homography | None
    ) -> Plane | None:
        if not found.witnesses:
            return None
        # Laid in the whole frame, so that floats round as they do with no crop.
        picture = fit(found.picture(), self._region, whole_frame(self._footage.shape))
        confidence = confidence_of(picture, found.witnesses, detours)
        if self._keeps_camera and correction is not None:
            confidence = warp_cells(confidence, np.linalg.inv(correction), 1)
        return sure_where_untouched(confidence, self._footage.mask(index))[self._box.slices]

    def _into_input(
        self,
        index: int,
        found: Rearrangement,
        detours: Detours | None,
        corrections: Corrections,
        barred: dict[int, Barred | None],
    ) -> Displacement:
        region, shape, mask = self._region, self._footage.shape[1:], self._footage.mask(index)
        if all(correction is None for correction in corrections.values()):
            return with_detours(found.displacement, region, detours, mask)
        in_view = with_detours(found.displacement, region, detours, None)
        mask = None if mask is None else np.ascontiguousarray(mask[region.slices])
        moves = to_input(in_view, region, corrections, shape, mask, self._keeps_camera)
        if any(plane is not None for plane in barred.values()):
            # A source that has only a part of the camera's correction is not the very pixel that was chosen.
            nowhere = np.zeros(shape, np.uint8)
            planes = {step: nowhere if plane is None else plane for step, plane in barred.items()}
            strays = np.nonzero(gather(planes, 0, moves, region.left, region.top) & (1 if mask is None else mask > 0))
            if len(strays[0]):
                moves[strays] = to_input(in_view, region, corrections, shape, None, False)[strays]
        return moves

    def _solved(
        self,
        index: int,
        found: Rearrangement,
        moves: Displacement,
        confidence: Plane | None,
        corrections: Corrections,
        gains: list[Gain | None],
        sources: Sources,
    ) -> Solved:
        undone = corrections[0] if self._keeps_camera else None
        trend = resampled(found.trend, None if undone is None else np.linalg.inv(undone))
        by_frame = {frame: gain for frame, gain in zip(sources, gains, strict=True) if gain}
        box = self._box
        return Solved(index, box, fit(moves, self._region, box), trend[box.slices], sources, by_frame, confidence)
