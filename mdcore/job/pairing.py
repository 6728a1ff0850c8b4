"""Line up a layer with a saved pass, in time and in orientation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mdcore.errors import MdcoreError
from mdcore.geometry import Box, Displacement, fit, moved_into, shifted
from mdcore.job.gains import read_gain
from mdcore.job.job import JOB_FILE, Job, load_job
from mdcore.job.matching import match_frames
from mdcore.light.gain import relit
from mdcore.media.clip import Clip, open_clip
from mdcore.media.find import absolute
from mdcore.media.layout import Layout
from mdcore.media.passes import PREVIEW_TAG, Origin, displacement_of, origin_of, turned_offsets
from mdcore.media.picture import Picture, reoriented
from mdcore.media.progress import Progress
from mdcore.media.stills import read_header
from mdcore.settings import MAX_TIME_OFFSET


@dataclass(frozen=True)
class Pairing:
    """The keys are the pass's frame numbers."""

    passes: Clip
    layer: Clip
    pass_index: dict[int, int]
    layer_index: dict[int, int]
    layout: Layout
    """The pass's, with the orientation of the frames that it was made from."""
    job: Job | None
    """That of the pass, if it lies beside it."""

    def lacks(self, number: int, why: str) -> MdcoreError:
        return MdcoreError(
            f"The layer, {self.layer.describe()}, has nothing for frame {number}, {why}; add that frame."
        )

    def absent_near(self, number: int) -> list[int]:
        """The time offsets that would lead from this frame to one that the layer lacks."""
        return [dt for dt in range(-MAX_TIME_OFFSET, MAX_TIME_OFFSET + 1) if number + dt not in self.layer_index]

    def displacement(self, number: int) -> tuple[Displacement, Box]:
        """As the layer's pixels are stored, and the part of the layer that it covers."""
        index, ours, theirs = self.pass_index[number], self.layout, self.layer.layout
        displacement = displacement_of(self.passes.read(index), self.passes.paths[index])
        for dt in self.absent_near(number):
            if (displacement[..., 2] == dt).any():
                raise self.lacks(number + dt, f"from which frame {number} takes pixels")
        if (orientation := theirs.orientation_beside(ours)) == ours.orientation:
            return displacement, shifted(ours.canvas, ours.display, theirs.display)
        shown = fit(displacement, ours.canvas, ours.display)
        return turned_offsets(shown, ours.orientation, orientation or 1), theirs.display

    def gain_files(self) -> dict[int, Path]:
        """Those beside the pass."""
        if not (folder := self.passes.source.folder.parent / "gain").is_dir():
            raise MdcoreError(f"There is no {folder}; only a deflickered job has a gain, so leave out --gain.")
        gains = open_clip(folder)
        return dict(zip(gains.numbers or (), gains.paths, strict=False))

    def relit(self, picture: Picture, gain_file: Path) -> Picture:
        """A frame of the layer, with the gain laid over it as the pass is."""
        ours, theirs = self.layout, self.layer.layout
        gain, orientation = read_gain(gain_file, ours.canvas, theirs.encoding), theirs.orientation_beside(ours) or 1
        covered = (
            shifted(ours.canvas, ours.display, theirs.display) if orientation == ours.orientation else theirs.display
        )
        colours = reoriented(fit(picture.colours(), picture.canvas, covered), orientation, ours.orientation)
        colours = reoriented(relit(colours, gain), ours.orientation, orientation)
        return picture.with_colours(np.ascontiguousarray(moved_into(picture.canvas, covered, colours, picture.colours)))


def pair(displacement: str | Path, inputs: Sequence[str | Path], progress: Progress) -> Pairing:
    given = absolute(displacement)
    passes = open_clip(given / "displacement" if (given / JOB_FILE).is_file() else given, progress=progress)
    if PREVIEW_TAG in read_header(passes.paths[0])[0]:
        raise MdcoreError(f"{displacement} is a preview's pass; run mdcore denoise without --crop for a full one.")
    if passes.layout.encoding != "linear" or not (numbers := passes.numbers):
        raise MdcoreError(f"{displacement} is not a displacement pass; give OUT/displacement first, then the layer.")
    layer = open_clip(inputs, progress=progress)
    progress.note(f"Found {layer.describe()}, and a pass for frames {min(numbers)} to {max(numbers)}.")
    job, layout = _job_of(passes), passes.layout
    origins = [origin_of(read_header(path)[0], path) for path in passes.paths]
    if not origins[0] and layout.orientation == 1:  # 0.2 lost the tag
        layout = layout.model_copy(update={"orientation": (job.source if job else layer).layout.orientation})
    if not layer.layout.orientation_beside(layout):
        ours, theirs = layout.display, layer.layout.display
        raise MdcoreError(
            f"The layer is {theirs.width}x{theirs.height} and the pass is {ours.width}x{ours.height}; "
            "render the layer at the pass's size."
        )
    pass_index = {number: index for index, number in enumerate(numbers)}
    return Pairing(passes, layer, pass_index, _matched(passes, origins, layer, job), layout, job)


def _job_of(passes: Clip) -> Job | None:
    path = passes.source.folder.parent / JOB_FILE
    job = load_job(path) if path.is_file() else None
    return job if job and passes.paths[0].stem.startswith(job.names.prefix) else None


def _matched(passes: Clip, origins: Sequence[Origin | None], layer: Clip, job: Job | None) -> dict[int, int]:
    """By what the pass's headers say. Those that 0.2 wrote say nothing, which leaves its job or else its names."""
    numbers = passes.numbers or ()
    if known := {number: origin for number, origin in zip(numbers, origins, strict=True) if origin}:
        return _matched_by_origin(known, numbers, layer)
    if job:
        return match_frames(layer, job.input_numbers, job.numbers, bool(job.source.movie))
    if set(numbers) & set(layer.numbers or ()):
        return {number: index for index, number in enumerate(layer.numbers or ())}
    return match_frames(layer, {}, range(min(numbers), max(numbers) + 1), False)


def _matched_by_origin(origins: dict[int, Origin], numbers: Sequence[int], layer: Clip) -> dict[int, int]:
    start, first = next(iter(origins.items()))
    shift = start - first.frame  # the pass may have been renumbered
    inputs: dict[int, int] = {}
    for number, origin in origins.items():
        if number != origin.frame + shift:
            raise MdcoreError(
                f"The pass's frame {number} does not follow on from {start}: they were made as {origin.frame} and "
                f"{first.frame}. Renumber all of its frames alike."
            )
        inputs |= {frame + shift: own for frame, own in (origin.inputs or {}).items()}
    outputs = range(min(first.first + shift, *numbers), max(first.last + shift, *numbers) + 1)
    return match_frames(layer, {it: it for it in outputs} if first.inputs is None else inputs, outputs, first.movie)
