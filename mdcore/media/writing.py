"""Write still images without losing a bit."""

from pathlib import Path

import numpy as np
import OpenEXR
import OpenImageIO as oiio
from numpy.typing import NDArray

from mdcore.errors import MdcoreError
from mdcore.geometry import Box, fit, overlap, union
from mdcore.media.files import Writing, atomic_write, cannot_write
from mdcore.media.formats import LOSSLESS
from mdcore.media.icc import colour_count
from mdcore.media.labels import profile_of
from mdcore.media.picture import Part, Picture, data_window, display_window, set_windows
from mdcore.media.stills import read_header

# For each format, what a source's compression becomes; "" is for any other. Deflate's first level is much the fastest.
_COMPRESSION = {
    "exr": {"none": "none", "rle": "rle", "piz": "piz", "zips": "zips:1", "": "zip:1"},
    "tiff": {"lzw": "lzw", "packbits": "packbits", "zip": "zip:1", "": "none"},
    "png": {"": "zip:1"},
    "dpx": {"": "none"},
    "jpeg": {"": "jpeg:95"},
}
_NO_LONGER_TRUE = (
    *("textureformat", "openexr:levelmode", "openexr:roundingmode", "openexr:dwaCompressionLevel"),
    *("oiio:SHA-1", "oiio:AverageColor", "oiio:ConstantColor", "oiio:subimages"),
    *("tiff:ColorSpace", "tiff:Compression", "tiff:PhotometricInterpretation", "tiff:RowsPerStrip"),
)


def write_picture(path: Path, picture: Picture, writing: Writing = atomic_write) -> None:
    """The extension picks the format."""
    kind = LOSSLESS.get(path.suffix.lower(), "jpeg")
    parts = [_prepared(part, picture, kind) for part in picture.parts]
    with writing(path) as partial:
        if kind == "jpeg":  # its writer ends the process if the disk is full, so try the room first
            partial.write_bytes(bytes(parts[0].blocks[0].nbytes + (1 << 16)))
        if error := _write(partial, parts, kind):
            raise cannot_write(path, error.partition("\n")[0].replace(str(partial), path.name).rstrip("."))
        if any(_changed_as_floats(part) for part in parts):
            _restore_bits(partial, parts)
        try:
            read_header(partial)  # some writers do not notice that their last bytes found no room
        except MdcoreError:
            raise cannot_write(path, "the file was cut short") from None


def _write(path: Path, parts: list[Part], kind: str) -> str:
    """Returns the error, if any."""
    file, name, specs = oiio.ImageOutput.create(kind), str(path), tuple(part.spec for part in parts)
    fine = file.open(name, specs if len(specs) > 1 else specs[0])
    for at, part in enumerate(parts):
        fine = fine and (not at or file.open(name, part.spec, "AppendSubimage")) and file.write_image(_joined(part))
    fine = file.close() and fine
    error = file.geterror()
    return "" if fine else error or "the writer gave no reason"


def _joined(part: Part) -> NDArray:
    if len(part.blocks) == 1:
        return np.ascontiguousarray(part.blocks[0])
    return np.concatenate(part.blocks, axis=2, dtype=np.float32)


def _changed_as_floats(part: Part) -> bool:
    """OpenImageIO takes channels of mixed types only as floats, which hold neither every id nor every half NaN."""
    return len(part.blocks) > 1 and any(
        block.dtype.kind == "u" or (block.dtype == np.float16 and (block.view(np.uint16) & 0x7FFF).max() > 0x7C00)
        for block in part.blocks
    )


def _restore_bits(path: Path, parts: list[Part]) -> None:
    try:
        with OpenEXR.File(str(path), separate_channels=True) as file:
            for written, part in zip(file.parts, parts, strict=True):
                for name, plane in part.channels().items():
                    written.channels[name].pixels[:] = plane
            file.write(str(path))
    except RuntimeError as error:
        raise OSError(str(error)) from error


def _window(part: Part, canvas: Box) -> Box:
    """The part's own data window, grown only if something has moved out of it."""
    own = overlap(data_window(part.spec), canvas)
    if own == canvas or not own.width * own.height:
        return canvas
    used = np.any([block.view(f"u{block.itemsize}").any(axis=2) for block in part.blocks], axis=0)
    rows, columns = np.flatnonzero(used.any(axis=1)).tolist(), np.flatnonzero(used.any(axis=0)).tolist()
    corners = [Box(canvas.left + columns[at], canvas.top + rows[at], 1, 1) for at in (0, -1) if rows]
    return union([own, *corners])


def _prepared(part: Part, picture: Picture, kind: str) -> Part:
    spec, window = oiio.ImageSpec(part.spec), _window(part, picture.canvas)
    blocks = [fit(block, picture.canvas, window) for block in part.blocks]
    if kind == "exr":
        set_windows(spec, window, display_window(spec))
    elif kind != picture.format or window != data_window(spec):
        set_windows(spec, Box(0, 0, *window[2:]), Box(0, 0, *window[2:]))
    compression = spec.get_string_attribute("compression") if kind == picture.format else ""
    if kind != picture.format or kind == "png" or spec.get_string_attribute("tiff:ColorSpace") == "palette":
        spec.erase_attribute("oiio:BitsPerSample")
    for name in _NO_LONGER_TRUE:
        spec.erase_attribute(name)
    if colour_count(profile_of(spec)) != (3 if spec.nchannels >= 3 else 1):  # as of CMYK that was read as RGB
        spec.erase_attribute("ICCProfile")
    spec["compression"] = _COMPRESSION[kind].get(compression, _COMPRESSION[kind][""])
    if kind != "exr" or picture.format != "exr":
        spec.tile_width = spec.tile_height = spec.tile_depth = 0
    if kind == "tiff" and blocks[0].dtype == np.float16:
        spec["tiff:half"] = 1
    if kind == "dpx":
        spec.erase_attribute("Orientation")  # the writer garbles it, so frames come here upright
    if kind == "exr" and blocks[0].dtype in (np.uint8, np.uint16):
        blocks = [block / np.float32(np.iinfo(block.dtype).max) for block in blocks]
        spec.set_format(oiio.FLOAT)
    if kind == "png" and spec.alpha_channel >= 0:
        spec["oiio:UnassociatedAlpha"] = 1  # or the writer would divide the colours
    return Part(spec, blocks)
