"""Every common kind of movie decodes to the colours of the standards' formulas, and to those of the ffmpeg program."""

import subprocess
from itertools import product

import av
import numpy as np
import pytest

from mdcore.errors import MdcoreError
from mdcore.media.clip import open_clip
from tests.hosts.helpers import need
from tests.media.making import save_movie

LUMA_WEIGHTS = {
    1: (0.2126, 0.0722),
    4: (0.30, 0.11),
    5: (0.299, 0.114),
    6: (0.299, 0.114),
    7: (0.212, 0.087),
    9: (0.2627, 0.0593),
}
"""Of red and blue, by H.273's code for the matrix."""

PATCHES = np.array([[(116, 135, 100), (200, 40, 60), (255, 255, 255)], [(30, 180, 90), (0, 0, 0), (20, 60, 230)]])
YUV = [f"yuv{chroma}p{bits}" for chroma in (420, 422, 444) for bits in ("", "10le", "12le", "16le")]
YUV += ["yuv411p", "yuv440p", "yuva420p", "yuva420p10le", "yuva422p10le", "yuva444p16le"]


def patches(side=32):
    return PATCHES.repeat(side, axis=0).repeat(side, axis=1)


def middles(pixels):
    """In 8-bit levels."""
    rows, columns = pixels.shape[:2]
    return pixels[rows // 4 :: rows // 2, columns // 6 :: columns // 3][:2, :3] / np.iinfo(pixels.dtype).max * 255


def coded(colours, pixel_format, matrix=1, full=False):
    """By the formulas, with no help from swscale. Any alpha is 40%."""
    frame = av.VideoFrame(colours.shape[1], colours.shape[0], pixel_format)
    bits, (kr, kb) = frame.format.components[0].bits, LUMA_WEIGHTS[matrix]
    red, green, blue = np.moveaxis(colours / 255, -1, 0)
    luma, top, step = kr * red + (1 - kr - kb) * green + kb * blue, 2**bits - 1, 2 ** (bits - 8)
    chromas = (blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)
    levels = [luma * top if full else (16 + 219 * luma) * step]
    levels += [*(128 * step + chroma * (top if full else 224 * step) for chroma in chromas), luma * 0 + 0.4 * top]
    for plane, values in zip(frame.planes, levels, strict=False):
        rows, columns = (
            np.arange(n) * size // n for n, size in zip((plane.height, plane.width), luma.shape, strict=True)
        )
        view = np.frombuffer(plane, "u1" if bits == 8 else "<u2").reshape(plane.height, -1)
        view[:, : plane.width] = np.rint(values[np.ix_(rows, columns)])
    return frame


def by_mdcore(path):
    return open_clip(path).read(0).main.blocks[0]


def by_ffmpeg(path, like):
    target = f"rgb{48 if like.itemsize == 2 else 24}{'le' * (like.itemsize == 2)}"
    options = f"-frames:v 1 -sws_flags bicubic+accurate_rnd+full_chroma_int -f rawvideo -pix_fmt {target} -".split()
    data = subprocess.check_output([need("ffmpeg"), "-v", "error", "-i", path, *options])
    return np.frombuffer(data, like.dtype).reshape(*like.shape[:2], 3)


def lossless(tmp_path, frame, matrix=1, full=False):
    tags = {"colorspace": matrix, "color_range": 1 + full}
    return save_movie(tmp_path / "a.mkv", [frame], "ffv1", frame.format.name, tags=tags)


@pytest.mark.parametrize(
    ("pixel_format", "matrix", "full"),
    [*product(YUV, [1], [False, True]), *product(["yuv420p", "yuv420p10le"], [4, 5, 6, 7, 9], [False, True])],
)
def test_yuv(tmp_path, pixel_format, matrix, full):
    path = lossless(tmp_path, coded(patches(), pixel_format, matrix, full), matrix, full)
    pixels, deep = by_mdcore(path), pixel_format.endswith("le")
    assert pixels.dtype == ("uint16" if deep else "uint8")
    assert abs(middles(pixels)[..., :3] - PATCHES).max() <= (0.45 if deep else 1)
    assert middles(pixels)[..., 3:] == pytest.approx(np.full((2, 3, int("yuva" in pixel_format)), 102), abs=0.2)
    assert abs(middles(pixels)[..., :3] - middles(by_ffmpeg(path, pixels))).max() <= 1.5


@pytest.mark.parametrize("size", [(2, 2), (4, 6), (33, 47), (1080, 1920)])
def test_halved_chroma_at_any_size(tmp_path, size):
    frame = coded(np.broadcast_to(PATCHES[0, 0], (*size, 3)), "yuv420p10le")
    assert abs(by_mdcore(lossless(tmp_path, frame)) / 257 - PATCHES[0, 0]).max() <= 0.45


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.mp4", "libx265", "yuv420p10le"),
        ("a.mp4", "libx265", "yuv420p12le"),
        ("a.mp4", "libx264", "yuv422p10le"),
        ("a.mov", "prores_ks", "yuv444p10le"),
        ("a.mov", "v210", "yuv422p10le"),
        ("a.mov", "rawvideo", "uyvy422"),
        ("a.avi", "rawvideo", "nv12"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.mov", "qtrle", "argb"),
        ("a.mov", "png", "rgb48be"),
        ("a.mov", "png", "rgba64be"),
        ("a.mkv", "ffv1", "gbrp10le"),
        ("a.mkv", "ffv1", "gbrp12le"),
        ("a.mkv", "ffv1", "gray"),
        ("a.mkv", "ffv1", "gray10le"),
        ("a.mkv", "ffv1", "gray16le"),
    ],
)
def test_codecs_and_other_layouts(tmp_path, name, codec, pixel_format):
    is_grey = pixel_format.startswith("gray")
    path = save_movie(tmp_path / name, [np.uint8(patches())] * 2, codec, pixel_format, "ITU601", full=is_grey)
    pixels = by_mdcore(path)
    assert abs(middles(pixels)[..., :3] - middles(by_ffmpeg(path, pixels))).max() <= 1.5
    assert abs(middles(pixels)[..., :3] - (PATCHES @ [[0.299], [0.587], [0.114]] if is_grey else PATCHES)).max() <= 4


@pytest.mark.parametrize(("degrees", "hflip", "vflip"), [*product([0, 90, 180, -90], *[[False, True]] * 2)])
def test_turns_and_mirrors(tmp_path, degrees, hflip, vflip):
    path = save_movie(tmp_path / "a.mp4", [np.uint8(patches())], degrees=degrees, hflip=hflip, vflip=vflip, crf=0)
    pixels = by_mdcore(path)
    wanted = np.rot90(patches(), degrees // 90)[:: -1 if vflip else 1, :: -1 if hflip else 1]
    assert abs(pixels - wanted)[16::32, 16::32].max() <= 2
    assert abs(pixels.astype(int) - by_ffmpeg(path, pixels))[16::32, 16::32].max() <= 1


def test_a_matrix_that_ffmpeg_cannot_convert_is_named(tmp_path):
    with pytest.raises(MdcoreError, match="colour matrix 14"):
        by_mdcore(lossless(tmp_path, coded(patches(), "yuv444p10le"), matrix=14))


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_rgb_reaches_white(tmp_path, bits):
    frame = av.VideoFrame(16, 16, f"gbrp{bits}le")
    for plane in frame.planes:
        np.frombuffer(plane, "<u2")[:] = 2**bits - 1
    assert (by_mdcore(lossless(tmp_path, frame, matrix=0, full=True)) == 65535).all()
