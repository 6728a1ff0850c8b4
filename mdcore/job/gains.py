"""The gain on disk."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from mdcore.compute.tone import Encoding
from mdcore.errors import MdcoreError
from mdcore.geometry import Box
from mdcore.light.gain import Gain
from mdcore.media.picture import Picture, plain_picture
from mdcore.media.stills import read_picture

_TAG = "mdcore:gain"


class _Header(BaseModel):
    cell: int = Field(ge=1)
    encoding: Encoding
    file_encoding: Encoding
    """What the input's files said, which --encoding may have overruled."""


def gain_picture(gain: Gain, file_encoding: Encoding) -> Picture:
    header = _Header(cell=gain.cell, encoding=gain.encoding, file_encoding=file_encoding)
    return (
        plain_picture(gain.values).with_attribute(_TAG, header.model_dump_json()).with_attribute("compression", "zip")
    )


def read_gain(path: Path, canvas: Box, file_encoding: Encoding) -> Gain:
    """For a layer of this size. One whose files say what the input's did gets the very gain that the plate got."""
    picture = read_picture(path)
    try:
        header = _Header.model_validate_json(picture.main.spec.get_string_attribute(_TAG))
    except ValidationError:
        header = None
    if not header or picture.colours().shape != (-(-canvas.height // header.cell), -(-canvas.width // header.cell), 3):
        raise MdcoreError(f"{path} is not this pass's gain, or has been altered; restore it, or leave out --gain.")
    gain = Gain(picture.colours().astype(np.float16), header.cell, header.encoding)
    return gain if file_encoding == header.file_encoding else gain.in_encoding(file_encoding)
