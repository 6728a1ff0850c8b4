"""A finished job's plate as a movie."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.tone import Tone
from mdcore.job.job import Job
from mdcore.job.outputs import plate_colour
from mdcore.media.colour import display_rgb
from mdcore.media.colour_space import REC709_CODES, UNSPECIFIED, ColourSpace
from mdcore.media.formats import MovieFormat
from mdcore.media.ledger import Ledger
from mdcore.media.picture import display_window, upright
from mdcore.media.progress import Progress
from mdcore.media.stills import read_header, read_picture


def lacks_movie(job: Job) -> bool:
    """Whether it asks for one that is still to be written."""
    codec = job.outputs.movie
    return codec is not None and not Ledger(job.folder).made(job.movie_path(codec)) and not unrecorded_movie(job)


def unrecorded_movie(job: Job) -> Path | None:
    """Version 0.2 kept no ledger. Its movie is the one that job.yaml asks for, if that came after the frames."""
    if not job.outputs.movie or Ledger(job.folder).path.exists():
        return None
    movie, last = job.movie_path(job.outputs.movie), job.path("plate", job.source.count - 1)
    return movie if movie.is_file() and last.exists() and movie.stat().st_mtime >= last.stat().st_mtime else None


def write_plate_movie(job: Job, codec: MovieFormat, progress: Progress, threads: int | None) -> None:
    """A colour space that a movie's tags can name is carried through, and any other is converted to Rec. 709."""
    from mdcore.media.movie_writing import write_movie

    ledger, path = Ledger(job.folder), job.movie_path(codec)
    ledger.refuse_others([path])
    spec = read_header(job.path("plate", 0))[0]
    rate = spec.getattribute("FramesPerSecond")
    stills_rate = (
        rate[0] / rate[1] if isinstance(rate, tuple) and all(rate) else spec.get_float_attribute("dpx:FrameRate")
    )
    fps = job.outputs.fps or (job.source.movie.fps if job.source.movie else stills_rate if stills_rate > 0 else 24)
    aspect = spec.get_float_attribute("PixelAspectRatio", 1) or 1
    aspect = 1 / aspect if job.source.layout.orientation >= 5 else aspect
    tone, space = plate_colour(job, job.open_clip())
    codes, is_deep = REC709_CODES, codec == "prores"
    if space and space.codes and tone.encoding == "display":
        codes, is_deep, space = space.codes, is_deep or space.is_hdr, None
    elif space and not space.primaries:
        progress.note("The footage's colour space cannot be converted, so the movie is not tagged with any.")
        codes = UNSPECIFIED, UNSPECIFIED
    frames = progress.track("encode", _shown(job, tone, space, np.uint16 if is_deep else np.uint8), job.source.count)
    write_movie(path, frames, codec, fps, aspect, threads, codes, ledger.writing)


def _shown(job: Job, tone: Tone, space: ColourSpace | None, dtype: type) -> Iterator[NDArray]:
    for index in range(job.source.count):
        picture = read_picture(job.path("plate", index))
        if not job.settings.crop:
            picture = picture.on(display_window(picture.main.spec))
        yield np.ascontiguousarray(upright(display_rgb(picture, tone, dtype, space), job.source.layout.orientation))
