"""Write H.264 and ProRes as Rec. 709, tagged so."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.video.reformatter import Colorspace, VideoReformatter
from numpy.typing import NDArray

from mdcore.media.files import cannot_write, whole_file
from mdcore.media.formats import EXTENSIONS, MovieFormat
from mdcore.media.movie_frames import EXACT

_REC709 = _VIDEO_RANGE = 1
_ENCODERS = {"h264": ("libx264", {"crf": "16"}), "prores": ("prores_ks", {"profile": "hq"})}


def exact_rate(fps: float) -> Fraction:
    """29.97 and its like stand for so many thousand frames in 1001 seconds."""
    whole = round(fps * 1.001)
    return (
        Fraction(whole * 1000, 1001)
        if whole and abs(fps * 1.001 - whole) < whole * 2e-4
        else Fraction(fps).limit_denominator(1001)
    )


def write_movie(
    path: Path, frames: Iterable[NDArray], codec: MovieFormat, fps: float, aspect: float = 1, threads: int | None = None
) -> None:
    """Frames are rows x columns x RGB for display, in 8 or 16 bits."""
    frames = iter(frames)
    first = next(frames)
    rows, columns = first.shape[:2]
    encoder, options = _ENCODERS[codec]
    # H.264 cannot hold an odd size with halved chroma.
    pixel_format = "yuv422p10le" if codec == "prores" else "yuv444p" if rows % 2 or columns % 2 else "yuv420p"
    try:
        with whole_file(path) as partial, av.open(str(partial), "w", format=EXTENSIONS[codec][1:]) as container:
            stream = container.add_stream(encoder, exact_rate(fps), options)
            assert isinstance(stream, av.VideoStream)
            context, converter = stream.codec_context, VideoReformatter()
            context.width, context.height, context.pix_fmt = columns, rows, pixel_format
            context.thread_count = threads or 0  # 0 is every core
            context.sample_aspect_ratio = Fraction(aspect).limit_denominator(1000)
            context.colorspace = context.color_primaries = context.color_trc = _REC709
            context.color_range = _VIDEO_RANGE
            for number, pixels in enumerate(chain([first], frames)):
                frame = converter.reformat(
                    _video_frame(pixels),
                    format=pixel_format,
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range="MPEG",
                    interpolation=EXACT,
                    threads=context.thread_count,
                )
                frame.pts, frame.color_primaries, frame.color_trc = number, _REC709, _REC709
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise cannot_write(path, f"the {codec} encoder says {error.strerror!r} at {columns}x{rows}") from error


def _video_frame(pixels: NDArray) -> av.VideoFrame:
    if pixels.itemsize == 1:
        return av.VideoFrame.from_ndarray(pixels, "rgb24")
    return av.VideoFrame.from_ndarray(pixels - (pixels >> 8), "rgb48le")  # swscale takes 255 << 8 for white
