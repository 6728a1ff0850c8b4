from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest

from mdcore.errors import MdcoreError
from mdcore.media.clip import open_clip
from mdcore.media.movie_writing import write_movie
from tests.media.making import as_type, save_movie, shot

COLOURS = np.array([(200, 40, 60), (30, 180, 90), (255, 255, 255), (0, 0, 0)], np.uint8)
COUNTED = [np.full((32, 48, 3), 5 * number, np.uint8) for number in range(50)]


def bars(rows=32, columns=64):
    return np.ascontiguousarray(np.broadcast_to(COLOURS[np.arange(columns) * 4 // columns], (rows, columns, 3)))


def bar_error(pixels):
    middles = pixels[len(pixels) // 2, pixels.shape[1] // 8 :: pixels.shape[1] // 4][:4]
    return abs(middles / np.iinfo(pixels.dtype).max * 255 - COLOURS).max()


def number_in(clip, index):
    return round(clip.read_display(index).mean() / 5)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *(
            (f"a.{extension}", {"g": 12, "bf": 3, "x264-params": "b-adapt=0:scenecut=0"})
            for extension in ("mp4", "mov", "mkv", "avi", "ts")
        ),
        ("open.mp4", {"g": 12, "x264-params": "open-gop=1:b-adapt=0:scenecut=0"}),
        ("uneven.mkv", {"g": 12, "times": [number + number // 7 * 5 for number in range(50)]}),
        ("mpeg4.avi", {"codec": "mpeg4", "g": 12, "bf": 2, "qmin": 1, "qmax": 1}),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p", "full": True, "matrix": "ITU601"}),
        ("prores.mov", {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}),
    ],
)
def test_every_frame_once_in_any_order(tmp_path, name, how):
    clip = open_clip(save_movie(tmp_path / name, COUNTED, **how))
    assert len(clip) == 50
    order = [*range(50), *np.random.default_rng(0).permutation(50).tolist()]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda index: number_in(clip, index), order)) == order
    stepped = open_clip(tmp_path / name, step=7)
    assert [number_in(stepped, index) for index in range(len(stepped))] == list(range(0, 50, 7))


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    clip = open_clip(save_movie(tmp_path / "a.mp4", COUNTED, g=12, times=list(range(-5, 45))))
    assert [number_in(clip, index) for index in range(len(clip))] == list(range(5, 50))


@pytest.mark.parametrize(
    ("size", "how", "dtype"),
    [
        ((32, 64), {"matrix": "ITU709"}, "uint8"),
        ((32, 64), {"matrix": "ITU601"}, "uint8"),
        ((32, 64), {"full": True}, "uint8"),
        ((32, 64), {"matrix": "ITU601", "tagged": False}, "uint8"),
        ((720, 1280), {"matrix": "ITU709", "tagged": False}, "uint8"),
        ((32, 64), {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}, "uint16"),
        ((32, 64), {"codec": "ffv1", "pix_fmt": "yuv444p10le", "full": True}, "uint16"),
    ],
)
def test_matrix_range_and_depth(tmp_path, size, how, dtype):
    pixels = open_clip(save_movie(tmp_path / "a.mkv", [bars(*size)] * 2, **how)).read(1).colours()
    assert pixels.dtype == dtype
    assert bar_error(pixels) <= (2 if dtype == "uint8" else 0.9)


def test_lossless_rgb_is_exact(tmp_path):
    frames = list(as_type(shot(), "uint16") ^ 77)
    assert np.array_equal(
        open_clip(save_movie(tmp_path / "a.mkv", frames, "ffv1", "gbrp16le")).read(3).colours(), frames[3]
    )


def test_metadata_that_is_not_utf_8_is_no_obstacle(tmp_path):
    path = save_movie(tmp_path / "a.avi", COUNTED[:3])
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xe9t\xe9 "))
    assert len(open_clip(path)) == 3


@pytest.mark.parametrize("size", [(32, 64), (33, 65)])
@pytest.mark.parametrize(("codec", "name", "dtype"), [("h264", "a.mp4", "uint8"), ("prores", "a.mov", "uint16")])
def test_writing(tmp_path, size, codec, name, dtype):
    write_movie(tmp_path / name, [as_type(bars(*size), dtype)] * 5, codec, 23.976)
    with av.open(str(tmp_path / name)) as container:
        assert container.streams.video[0].average_rate == Fraction(24000, 1001)
        frames = list(container.decode(video=0))
    assert (len(frames), frames[0].height, frames[0].width) == (5, *size)
    assert (frames[0].colorspace, frames[0].color_primaries, frames[0].color_trc, frames[0].color_range) == (1, 1, 1, 1)
    assert bar_error(open_clip(tmp_path / name).read(2).colours()) <= (2 if dtype == "uint8" else 0.6)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_movie_is_refused(tmp_path, name):
    data = save_movie(tmp_path / name, list(shot(40)), crf=5).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(MdcoreError, match=f"Cannot read .*{name}"):
        open_clip(tmp_path / name)
