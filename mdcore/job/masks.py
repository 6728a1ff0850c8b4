"""Masks from files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.tone import Tone, to_display
from mdcore.errors import MdcoreError
from mdcore.geometry import fit, shifted
from mdcore.job.matching import match_frames
from mdcore.job.settings import JobSettings
from mdcore.media.clip import Clip, clip_of
from mdcore.media.find import absolute, find_frames
from mdcore.media.formats import STILLS
from mdcore.media.picture import Picture, reoriented

_CHANNELS = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}


def open_mask(text: str, frames: int, quick: bool) -> Clip:
    """One image is a still, unless it is part of a sequence as long as the clip: mask_v1 is not followed by mask_v2."""
    paths, named = find_frames([text]), absolute(text)
    is_still = named in paths and named.suffix.lower() in STILLS and len(paths) < max(frames, 3)
    return clip_of([named] if is_still else paths, quick=quick)


class Mask:
    """Call it with a frame's index."""

    def __init__(self, mask: Clip, clip: Clip, settings: JobSettings) -> None:
        self._mask, self._layout, self._invert = mask, clip.layout, settings.mask_invert
        self._name: Path = mask.paths[0]
        self._indices = [0] if len(mask) == 1 else self._match(clip)
        self.channel = self._choose_channel(settings.mask_channel)
        self._still = self._read(0) if len(mask) == 1 else None

    def __call__(self, index: int) -> NDArray[np.uint8]:
        return self._read(index) if self._still is None else self._still

    def _match(self, clip: Clip) -> list[int]:
        numbers = range(clip.naming.first, clip.naming.first + len(clip))
        own = dict(zip(numbers, clip.numbers or (), strict=False))
        matched = match_frames(self._mask, own, numbers, bool(clip.source.movie))
        if lacking := [number for number in numbers if number not in matched]:
            raise MdcoreError(
                f"The mask, {self._mask.describe()}, has nothing for frame {lacking[0]}; "
                f"give a still, or one for each of the {len(clip)} frames."
            )
        return [matched[number] for number in numbers]

    def _choose_channel(self, wanted: str | None) -> str:
        names = [name for part in self._mask.layout.parts for name in part]
        if wanted is None:
            samples = (self._mask.read(index) for index in self._indices[:: -(-len(self._indices) // 3)])
            if "A" not in names:
                return names[0]
            # An opaque alpha says nothing, and nor does an empty one under a painted picture.
            ranges = {(alpha.min(), alpha.max()) for alpha in (_channel(picture, "A") for picture in samples)}
            return "A" if len({value for pair in ranges for value in pair}) > 1 else names[0]
        short = _CHANNELS.get(wanted.lower(), wanted.lower())
        for name in sorted(names, key=lambda name: name != wanted):
            if name.lower() in (wanted.lower(), short) or (name == "Y" and short in ("r", "g", "b")):
                return name
        raise MdcoreError(f"The mask {self._name} has no channel {wanted}; choose one of {', '.join(names)}.")

    def _read(self, index: int) -> NDArray[np.uint8]:
        picture, own, plate = self._mask.read(self._indices[index]), self._mask.layout, self._layout
        values = to_display(_channel(picture, self.channel), Tone(), np.dtype(np.uint8))
        if not (orientation := own.orientation_beside(plate)):
            raise MdcoreError(
                f"The mask {self._name} is {own.display.width}x{own.display.height}; "
                f"make it {plate.display.width}x{plate.display.height}, like the frames."
            )
        covered = shifted(own.canvas, own.display, plate.display)
        if orientation != plate.orientation:
            values = reoriented(fit(values, own.canvas, own.display), orientation, plate.orientation)
            covered = plate.display
        values = np.ascontiguousarray(fit(values, covered, plate.canvas))
        return 255 - values if self._invert else values


def _channel(picture: Picture, name: str) -> NDArray:
    return next(part.channels()[name] for part in picture.parts if name in part.spec.channelnames)
