"""Read still images bit for bit."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

import OpenImageIO as oiio
from numpy.typing import NDArray
from PIL.ExifTags import IFD
from PIL.JpegImagePlugin import JpegImageFile

from mdcore.errors import BadFrameError, MdcoreError
from mdcore.geometry import fit, union
from mdcore.media.files import check_name
from mdcore.media.formats import LOSSLESS, check_size, raw_error, refuse_raw
from mdcore.media.icc import ADOBE_RGB
from mdcore.media.labels import set_profile
from mdcore.media.picture import Part, Picture, channel_types, data_window, display_window

# Frames are read and written on the solver's threads, which already fill the cores.
oiio.attribute("threads", 1)
oiio.attribute("exr_threads", -1)

_ENDINGS = {"jpeg": b"\xff\xd9", "png": b"IEND\xaeB`\x82"}
_READER_CHOICE = threading.Lock()
_FORMATS = {"openexr": "exr", **{name: name for name in LOSSLESS.values()}}


def _unreadable(path: Path, cause: str) -> MdcoreError:
    cause = cause.strip().partition("\n")[0].rstrip(".") or "it is damaged"
    return BadFrameError(f"Cannot read {path}: {cause}")


def _open(path: Path) -> oiio.ImageInput:
    config = oiio.ImageSpec()
    config["oiio:UnassociatedAlpha"] = 1
    if file := oiio.ImageInput.open(str(path), config):
        return file
    if "ubsampled" in (error := oiio.geterror()):
        # Only the older EXR reader opens luminance-chroma files. It is not the default, as it prints its errors.
        with _READER_CHOICE:
            oiio.attribute("openexr:core", 0)
            file = oiio.ImageInput.open(str(path), config)
            oiio.attribute("openexr:core", 1)
    if not file:
        raise _unreadable(path, oiio.geterror() or error)
    return file


@contextmanager
def _opened(path: Path) -> Iterator[oiio.ImageInput]:
    check_name(path)
    refuse_raw(path)
    if not path.is_file() or not path.stat().st_size:
        raise _unreadable(path, "it is empty" if path.exists() else "it is missing")
    file = _open(path)
    try:
        yield file
    finally:
        file.geterror()
        file.close()


def _specs(file: oiio.ImageInput, path: Path) -> list[oiio.ImageSpec]:
    specs: list[oiio.ImageSpec] = []
    while file.seek_subimage(len(specs), 0):
        spec = oiio.ImageSpec(file.spec())
        if specs and file.format_name() != "openexr" and display_window(spec) != display_window(specs[0]):
            break  # a thumbnail
        if spec.deep or spec.depth > 1:
            raise MdcoreError(f"{path} is a deep or volume image; flatten it first, as with Nuke's DeepToImage.")
        if spec.get_int_attribute("tiff:PhotometricInterpretation") in (32803, 34892):
            raise raw_error(path)
        check_size(path, spec.width, spec.height)
        specs.append(spec)
    file.geterror()
    return specs


def _is_camera_adobe_rgb(path: Path, spec: oiio.ImageSpec) -> bool:
    """Cameras embed no profile for it. They call the file uncalibrated, and name DCF's option space elsewhere."""
    stated = spec.get_int_attribute("Exif:ColorSpace", 1)
    if stated == 1 or "ICCProfile" in spec or spec.nchannels < 3:
        return False
    # OpenImageIO skips that directory. Pillow has no one error for damaged EXIF, which must not cost us the frame.
    with suppress(Exception), JpegImageFile(path) as file:
        exif = file.getexif()
        return stated == 2 or (bool(exif.get_ifd(IFD.Exif)) and exif.get_ifd(IFD.Interop).get(1) == "R03")
    return False


def read_header(path: Path) -> list[oiio.ImageSpec]:
    """One spec for each part. A file that has been cut short is an error here too."""
    with _opened(path) as file:
        specs = _specs(file, path)
        if not _ends_well(file, path, specs):
            if file.format_name() == "png" and _ENDINGS["png"] not in path.read_bytes():
                raise _unreadable(path, "it is cut short")  # decoding it would print libpng's own complaint
            _read_parts(file, path, specs)
        return specs


def _ends_well(file: oiio.ImageInput, path: Path, specs: list[oiio.ImageSpec]) -> bool:
    """A quick look. Only a full read can say that a file which fails it is bad."""
    if ending := _ENDINGS.get(file.format_name()):
        with path.open("rb") as stream:
            stream.seek(-len(ending), os.SEEK_END)
            return stream.read() == ending
    last, part = specs[-1], len(specs) - 1
    bottom = last.y + last.height
    if last.tile_width:
        top = bottom - 1 - (last.height - 1) % last.tile_height
        rows = file.read_tiles(part, 0, last.x, last.x + last.width, top, bottom, 0, 1, 0, last.nchannels, last.format)
    else:
        row = last.y if last.get_string_attribute("openexr:lineOrder") == "decreasingY" else bottom - 1
        rows = file.read_scanlines(part, 0, row, row + 1, 0, 0, last.nchannels, last.format)
    return not file.geterror() and rows is not None


def _read_parts(file: oiio.ImageInput, path: Path, specs: list[oiio.ImageSpec]) -> list[list[NDArray]]:
    def blocks(part: int, spec: oiio.ImageSpec) -> Iterator[NDArray]:
        start = 0
        for _, run in groupby(channel_types(spec).values()):
            stop = start + len(list(run))
            block = file.read_image(part, 0, start, stop, spec.channelformat(start))
            if (error := file.geterror()) or block is None:  # a truncated JPEG gives pixels and an error
                raise _unreadable(path, error)
            yield block.reshape(spec.height, spec.width, -1)
            start = stop

    return [list(blocks(part, spec)) for part, spec in enumerate(specs)]


def read_picture(path: Path) -> Picture:
    with _opened(path) as file:
        specs = _specs(file, path)
        if file.format_name() == "jpeg" and _is_camera_adobe_rgb(path, specs[0]):
            set_profile(specs[0], ADOBE_RGB)
        canvas = union(map(data_window, specs))
        check_size(path, canvas.width, canvas.height)
        parts = [
            Part(spec, [fit(block, data_window(spec), canvas) for block in blocks])
            for spec, blocks in zip(specs, _read_parts(file, path, specs), strict=True)
        ]
        return Picture(parts, canvas, _FORMATS.get(file.format_name(), ""))


def capture_time(path: Path) -> str:
    """Text that sorts by the moment of shooting, or "" if the file does not say."""
    with suppress(MdcoreError), _opened(path) as file:
        spec = file.spec()
        if (moment := spec.get_string_attribute("Exif:DateTimeOriginal")).strip("0: "):
            return f"{moment}.{spec.get_string_attribute('Exif:SubsecTimeOriginal').strip():0<6}"
    return ""
