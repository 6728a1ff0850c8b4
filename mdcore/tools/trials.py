"""Doctor's round trips through real files."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdcore.media.clip import open_clip
from mdcore.media.formats import EXTENSIONS, LOSSLESS, MovieFormat
from mdcore.media.labels import labelled
from mdcore.media.picture import plain_picture
from mdcore.media.writing import write_picture

_COLOURS = np.array([[(116, 135, 100), (200, 40, 60)], [(30, 180, 90), (250, 250, 250)]], np.uint8)
_SIDE = 32
_LOSSY_LEVELS = 3


def _card(dtype: type) -> NDArray:
    levels = _COLOURS.repeat(_SIDE, axis=0).repeat(_SIDE, axis=1)
    return levels.astype(dtype) * dtype(np.iinfo(dtype).max // 255)


def _compare(path: Path, tolerance: int) -> str:
    shown = open_clip(path).read_display(0)[_SIDE // 2 :: _SIDE, _SIDE // 2 :: _SIDE]
    if (error := np.abs(shown.astype(int) - _COLOURS).max()) > tolerance:
        raise ValueError(f"colours came back {error} levels off")
    return "written and read back"


def try_still(kind: str) -> str:
    with tempfile.TemporaryDirectory(prefix="mdcore-doctor-") as folder:
        path = Path(folder, f"card{EXTENSIONS[kind]}")
        write_picture(path, labelled(plain_picture(_card(np.uint8)), kind, "display", None))
        return _compare(path, 0 if path.suffix in LOSSLESS else _LOSSY_LEVELS)


def try_movie(codec: MovieFormat) -> str:
    """In 8 bits and in 10, which take different ways through FFmpeg."""
    from mdcore.media.movie_writing import write_movie

    with tempfile.TemporaryDirectory(prefix="mdcore-doctor-") as folder:
        path = Path(folder, f"card{EXTENSIONS[codec]}")
        for dtype in (np.uint8, np.uint16):
            write_movie(path, [_card(dtype)] * 2, codec, 24, threads=1)
            outcome = _compare(path, _LOSSY_LEVELS)
    return outcome
