"""The displacement pass on disk. In files y points up; in arrays rows run down."""

from functools import cache
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from mdcore.compute.jit import kernel
from mdcore.errors import MdcoreError
from mdcore.geometry import Displacement, within
from mdcore.media.picture import Part, Picture, display_window, plain_picture, reoriented, set_windows
from mdcore.media.stills import read_picture
from mdcore.settings import MAX_SPACE_OFFSET, MAX_TIME_OFFSET

PREVIEW_TAG = "mdcore:preview"

_ORIGIN_TAG = "mdcore:origin"
_SIGNS = np.array([[1], [-1], [1]])
_NO_OFFSET = np.iinfo(np.int16).min
_CODES = np.arange(1 << 16, dtype=np.uint16)


class Origin(BaseModel):
    """Which frames one file of a pass belongs to. It is kept in the header, since a pass travels without its job."""

    frame: int
    first: int
    last: int
    """Output numbers: this file's, and the job's ends."""
    movie: bool
    inputs: dict[int, int] | None
    """The input's own numbers by output number, for the ends and the frames within reach. None if they are the same."""


def origin_of(spec: oiio.ImageSpec, path: Path) -> Origin | None:
    try:
        return Origin.model_validate_json(text) if (text := spec.get_string_attribute(_ORIGIN_TAG)) else None
    except ValidationError:
        raise _not_a_pass(path) from None


def _not_a_pass(path: Path) -> MdcoreError:
    return MdcoreError(f"{path} is not a displacement pass, or has been altered; give a job's displacement folder.")


@cache
def _halves() -> NDArray[np.uint16]:
    return (_CODES.view(np.int16) * _SIGNS).astype(np.float16).view(np.uint16)


@cache
def _offsets() -> NDArray[np.uint16]:
    limits = np.array([[MAX_SPACE_OFFSET], [MAX_SPACE_OFFSET], [MAX_TIME_OFFSET]])
    with np.errstate(invalid="ignore"):
        values = _CODES.view(np.float16) * _SIGNS
        valid = (values == np.rint(values)) & (abs(values) <= limits)
    return np.where(valid, values, _NO_OFFSET).astype(np.int16).view(np.uint16)


@kernel
def _translate(codes: NDArray, tables: NDArray) -> NDArray:
    out = np.empty_like(codes)
    for at in range(codes.shape[0]):
        out[at, 0], out[at, 1], out[at, 2] = tables[0, codes[at, 0]], tables[1, codes[at, 1]], tables[2, codes[at, 2]]
    return out


def _translated(pixels: NDArray, tables: NDArray, dtype: type) -> NDArray:
    codes = np.ascontiguousarray(pixels).view(np.uint16).reshape(-1, 3)
    return _translate(codes, tables).reshape(pixels.shape).view(dtype)


def data_picture(pixels: NDArray, plate: Picture, compression: str = "zip") -> Picture:
    """An EXR that lines up with the plate, and has none of its colour tags."""
    spec, theirs = plain_picture(pixels).main.spec, plate.main.spec
    set_windows(spec, plate.canvas, display_window(theirs))
    for attribute in theirs.extra_attribs:
        if attribute.name in ("PixelAspectRatio", "smpte:TimeCode", "FramesPerSecond", PREVIEW_TAG):
            spec.attribute(attribute.name, attribute.type, attribute.value)
    if (orientation := theirs.get_int_attribute("Orientation", 1)) != 1:
        spec["Orientation"] = orientation  # as an int: EXR would drop the short that EXIF has
    spec["compression"] = compression
    return Picture([Part(spec, [pixels])], plate.canvas, "exr")


def pass_picture(displacement: Displacement, plate: Picture, origin: Origin) -> Picture:
    picture = data_picture(_translated(displacement, _halves(), np.float16), plate, "rle")
    return picture.with_attribute(_ORIGIN_TAG, origin.model_dump_json())


def st_map(displacement: Displacement, plate: Picture) -> Picture:
    """The source pixel's centre, from 0 to 1 across the display window and upwards, with dt in blue."""
    display = display_window(plate.main.spec)
    left, top, columns, rows = within(plate.canvas, display)
    out = np.empty(displacement.shape, np.float32)
    out[..., 0] = (displacement[..., 0] + (np.arange(columns) + left + 0.5)) / display.width
    out[..., 1] = 1 - (displacement[..., 1] + (np.arange(rows)[:, None] + top + 0.5)) / display.height
    out[..., 2] = displacement[..., 2]
    return data_picture(out, plate)


def displacement_of(picture: Picture, path: Path) -> Displacement:
    colours = picture.colours()
    if colours.shape[2] == 3 and colours.dtype.kind == "f":
        displacement = _translated(colours.astype(np.float16, copy=False), _offsets(), np.int16)
        if displacement.min() != _NO_OFFSET:
            return displacement
    raise _not_a_pass(path)


def turned_offsets(displacement: Displacement, orientation: int, wanted: int = 1) -> Displacement:
    """Turn a displacement as `reoriented` turns a picture, and its directions with it."""
    stored = reoriented(np.array([[(0, 0, 0), (1, 0, 0)], [(0, 1, 0), (1, 1, 0)]]), orientation, wanted)
    axes = np.array([stored[0, 1] - stored[0, 0], stored[1, 0] - stored[0, 0], (0, 0, 1)], np.int16)
    return reoriented(displacement, orientation, wanted) @ axes.T


def read_pass(path: Path) -> Displacement:
    """In array axes, over the pass's data window, which is the job's canvas."""
    return displacement_of(read_picture(path), path)
