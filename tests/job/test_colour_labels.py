"""Whatever is written says truly which colours it holds, and lies the right way up."""

from io import BytesIO
from itertools import product

import av
import numpy as np
import OpenImageIO as oiio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from mdcore.compute.tone import Tone
from mdcore.job.apply import apply_pass
from mdcore.job.run import denoise
from mdcore.job.settings import Options
from mdcore.media.clip import open_clip
from mdcore.media.colour import display_rgb
from mdcore.media.labels import colour_space
from mdcore.media.picture import plain_picture
from tests.media.making import load, load_all, save, save_all, save_movie, shot, through_pass, visible

SRGB = ImageCms.createProfile("sRGB")
ADOBE_GREEN, IN_SRGB = (120, 160, 70), (99, 161, 60)
"""By Adobe's published matrix and gamma."""


def flat(colour, dtype=np.uint8, count=2):
    return np.full((count, 32, 48, 3), colour, dtype)


def run(tmp_path, source="in", out="out", **options):
    return denoise([tmp_path / source], tmp_path / out, Options(**options))


def camera_jpegs(folder, frames, stated=None, directory=None, orientation=1, **options):
    folder.mkdir()
    exif = Image.Exif()
    exif[0x0112] = orientation
    if stated:
        exif[0x8769] = {0xA001: stated} | ({0xA005: {1: directory}} if directory else {})
    for number, pixels in enumerate(frames, 1):
        Image.fromarray(pixels).save(folder / f"_DSC{number:04d}.jpg", exif=exif, quality=100, subsampling=0, **options)


def as_a_viewer_shows(path):
    """The first pixel in sRGB, by Little CMS."""
    with Image.open(path) as image:
        return ImageCms.profileToProfile(image, BytesIO(image.info["icc_profile"]), SRGB).getpixel((0, 0))


def tags_of(path):
    with av.open(str(path)) as container:
        frame = next(container.decode(video=0))
    return frame.color_primaries, frame.color_trc, frame.colorspace, frame.format.components[0].bits


def colour_of(path):
    return open_clip(path).read_display(0)[16, 24].tolist()


@pytest.mark.parametrize("format", [None, "png", "exr", "dpx", "jpeg"])
@pytest.mark.parametrize(("codec", "transfer"), [("h264", 18), ("prores", 16)])
def test_hdr_keeps_its_tags_and_values(tmp_path, codec, transfer, format):
    tags, frames = {"color_primaries": 9, "color_trc": transfer}, list(flat((116, 135, 100)))
    save_movie(tmp_path / "in.mkv", frames, "ffv1", "yuv420p10le", "BT2020", tags=tags)
    job = run(tmp_path, "in.mkv", movie=codec, format=format)
    assert tags_of(job.movie_path(codec)) == (9, transfer, 9, 10)
    assert colour_of(job.movie_path(codec)) == pytest.approx([116, 135, 100], abs=2)
    spec = load(job.path("plate", 0))[1]
    if format == "dpx":
        assert spec["dpx:Transfer"] == "User defined"
    else:  # the plate says so too, to whoever reads it next
        assert "srgb" not in spec.get_string_attribute("colorInteropID")
        assert tags_of(run(tmp_path, "out/plate", "again", movie=codec).movie_path(codec))[:2] == (9, transfer)


@pytest.mark.parametrize(("codes", "wanted"), [((2, 2), (1, 1, 1)), ((12, 1), (12, 1, 1)), ((6, 6), (6, 6, 6))])
def test_ordinary_video_keeps_its_tags(tmp_path, codes, wanted):
    tags = dict(zip(("color_primaries", "color_trc"), codes, strict=True))
    save_movie(tmp_path / "in.mp4", list(flat((200, 40, 60))), tags=tags)
    movie = run(tmp_path, "in.mp4", movie="h264").movie_path("h264")
    assert tags_of(movie) == (*wanted, 8)
    assert colour_of(movie) == pytest.approx([200, 40, 60], abs=3)


@pytest.mark.parametrize("format", [None, "png", "jpeg", "exr", "dpx"])
def test_a_cameras_adobe_rgb(tmp_path, format):
    camera_jpegs(tmp_path / "in", flat(ADOBE_GREEN), 0xFFFF, "R03")
    job = run(tmp_path, format=format, movie="prores")
    spec = load(job.path("plate", 0))[1]
    assert spec.get_int_attribute("Exif:ColorSpace") != 1
    assert colour_of(job.path("plate", 0)) == pytest.approx(ADOBE_GREEN, abs=1)
    if format == "exr":
        assert spec.getattribute("chromaticities")[2:4] == pytest.approx((0.23, 0.70), abs=0.005)  # adapted to D50
        assert "srgb" not in spec["colorInteropID"]
    elif format != "dpx":
        assert as_a_viewer_shows(job.path("plate", 0)) == pytest.approx(IN_SRGB, abs=3)
    assert tags_of(job.movie_path("prores"))[:3] == (1, 1, 1)
    assert colour_of(job.movie_path("prores")) == pytest.approx(IN_SRGB, abs=3)


def test_an_embedded_profile_is_kept_and_converted_as_little_cms_would(tmp_path):
    save_movie(tmp_path / "p3.mp4", list(flat(0)), tags={"color_primaries": 12, "color_trc": 4})
    with Image.open(run(tmp_path, "p3.mp4", "p3").path("plate", 0)) as image:
        profile = image.info["icc_profile"].replace(b"cicp", b"none")
    camera_jpegs(tmp_path / "in", flat((190, 90, 40)), icc_profile=profile)
    job = run(tmp_path, movie="prores")
    assert load(job.path("plate", 0))[1].get_int_attribute("Exif:ColorSpace") != 1
    wanted = as_a_viewer_shows(tmp_path / "in/_DSC0001.jpg")
    assert wanted[2] < 20
    assert as_a_viewer_shows(job.path("plate", 0)) == wanted
    assert colour_of(job.movie_path("prores")) == pytest.approx(wanted, abs=2)


def test_srgb_stays_srgb_and_uncalibrated_does_not_become_it(tmp_path):
    camera_jpegs(tmp_path / "in", flat(ADOBE_GREEN), 1, "R98", icc_profile=ImageCms.ImageCmsProfile(SRGB).tobytes())
    job = run(tmp_path, movie="prores")
    assert load(job.path("plate", 0))[1]["Exif:ColorSpace"] == 1
    assert colour_of(job.movie_path("prores")) == pytest.approx(ADOBE_GREEN, abs=1)
    camera_jpegs(tmp_path / "unknown", flat(ADOBE_GREEN), 0xFFFF)
    spec = load(run(tmp_path, "unknown", "other").path("plate", 0))[1]
    assert (spec.get_int_attribute("Exif:ColorSpace") != 1, "ICCProfile" in spec) == (True, False)


def test_a_profile_that_is_no_matrix_leaves_the_movie_untagged(tmp_path):
    profile = ImageCms.ImageCmsProfile(SRGB).tobytes().replace(b"rXYZ", b"A2B0")
    camera_jpegs(tmp_path / "in", flat(ADOBE_GREEN), icc_profile=profile)
    assert tags_of(run(tmp_path, movie="h264").movie_path("h264"))[:2] == (2, 2)


@given(st.integers(0, 587), st.binary(max_size=8), st.booleans())
def test_a_damaged_profile_is_no_crash(start, damage, is_cut):
    profile = ImageCms.ImageCmsProfile(SRGB).tobytes()
    profile = profile[:start] + damage + profile[start + len(damage) :] * (not is_cut) + b"\0"
    picture = plain_picture(shot()[0])
    picture.main.spec.attribute("ICCProfile", f"uint8[{len(profile)}]", np.frombuffer(profile, np.uint8))
    assert display_rgb(picture, Tone(), space=colour_space(picture.main.spec)).shape == shot()[0].shape


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_exif_costs_no_frame(tmp_path):
    camera_jpegs(tmp_path / "in", flat(ADOBE_GREEN, count=1), 0xFFFF, "R03")
    data = visible(tmp_path / "in")[0].read_bytes()
    pointer = data.index(b"\x87\x69")  # to the EXIF directory
    for at, value in product(range(pointer, data.index(b"R03")), (0, 2, 7, 200)):
        (tmp_path / "a.jpg").write_bytes(data[:at] + bytes([value]) + data[at + 1 :])
        assert colour_of(tmp_path / "a.jpg") == pytest.approx(ADOBE_GREEN, abs=1)


AP1 = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)


@pytest.mark.parametrize(
    ("space", "attributes", "encoding"),
    [
        ("ACEScg", {"colorInteropID": "lin_ap1_scene"}, None),
        ("ACEScg", {"chromaticities": ("float[8]", AP1)}, None),
        ("ACEScg", {}, "ACEScg"),
        ("ACEScct", {}, "ACEScct"),
    ],
)
def test_scene_referred_plates_are_converted_for_a_screen(tmp_path, space, attributes, encoding):
    shown = oiio.ImageBuf(flat((200, 40, 60), np.float32)[0] / 255)
    scene = oiio.ImageBufAlgo.colorconvert(shown, "srgb_tx", space, colorconfig="ocio://studio-config-latest")
    save_all(tmp_path / "in", [scene.get_pixels()] * 2, "a.{}.exr", attributes=attributes)
    for format in ("exr", "jpeg"):
        job = run(tmp_path, out=format, format=format, encoding=encoding, movie="prores")
        assert colour_of(job.movie_path("prores")) == pytest.approx([200, 40, 60], abs=2)


def upright_jpegs(folder):
    return np.array([ImageOps.exif_transpose(Image.open(path)) for path in visible(folder)])


@pytest.mark.parametrize("orientation", [2, 3, 6, 7, 8])
@pytest.mark.parametrize("format", ["dpx", "exr"])
def test_formats_that_know_no_orientation_are_written_upright(tmp_path, format, orientation):
    camera_jpegs(tmp_path / "in", shot(), orientation=orientation)
    job = run(tmp_path, format=format, movie="h264")
    wanted, plate = through_pass(upright_jpegs(tmp_path / "in"), job.folder / "displacement"), job.folder / "plate"
    assert abs(load_all(plate) * (255.0 if format == "exr" else 1.0) - wanted).max() <= 2
    assert load(job.path("plate", 0))[1].get_int_attribute("Orientation", 1) == 1
    assert abs(open_clip(job.movie_path("h264")).read_display(2) - wanted[2].astype(int)).mean() < 8
    apply_pass(job.folder, [tmp_path / "in"], tmp_path / "applied", format=format)
    assert np.array_equal(load_all(tmp_path / "applied"), load_all(plate))


@pytest.mark.parametrize("orientation", range(2, 9))
def test_an_upright_layer_follows_the_pass_of_oriented_frames(tmp_path, orientation):
    camera_jpegs(tmp_path / "in", shot(), orientation=orientation)
    job = run(tmp_path, format="jpeg")
    stored = np.arange(6 * 32 * 48, dtype=np.uint16).reshape(6, 32, 48)

    def shown(ids):
        image = Image.fromarray(ids)
        image.getexif()[0x0112] = orientation
        return np.array(ImageOps.exif_transpose(image))

    apply_pass(job.folder, [save_all(tmp_path / "layer", [*map(shown, stored)])], tmp_path / "applied")
    wanted = [*map(shown, through_pass(stored, job.folder / "displacement"))]
    assert np.array_equal(load_all(tmp_path / "applied")[..., 0], wanted)
    if orientation >= 5:  # its size shows that this one lies as the frames are stored
        apply_pass(job.folder, [save_all(tmp_path / "sideways", stored)], tmp_path / "too")
        assert np.array_equal(load_all(tmp_path / "too")[..., 0], through_pass(stored, job.folder / "displacement"))


@pytest.mark.parametrize("has_job", [True, False])
def test_a_pass_that_lost_its_orientation_still_fits_its_own_frames(tmp_path, has_job):
    camera_jpegs(tmp_path / "in", shot(), orientation=3)
    job = run(tmp_path)
    for path in visible(job.folder / "displacement"):
        save(path, load(path)[0])
    if not has_job:
        (job.folder / "job.yaml").unlink()
    apply_pass(job.folder / "displacement", [tmp_path / "in"], tmp_path / "applied")
    assert np.array_equal(load_all(tmp_path / "applied"), load_all(job.folder / "plate"))


def test_a_dpx_that_is_stored_from_the_bottom_up(tmp_path):
    for path in visible(save_all(tmp_path / "in", shot()[:, ::-1], "a.{}.dpx")):
        data = bytearray(path.read_bytes())
        data[768:770] = (2).to_bytes(2, "big" if data.startswith(b"SDPX") else "little")
        path.write_bytes(data)
    job = run(tmp_path)
    assert job.path("plate", 0).read_bytes()[768:770] == bytes(2)
    assert np.array_equal(load_all(job.folder / "plate"), through_pass(shot(), job.folder / "displacement"))


@pytest.mark.parametrize("orientation", [0, 9])
def test_an_orientation_that_means_nothing_is_upright(tmp_path, orientation):
    camera_jpegs(tmp_path / "in", shot(), orientation=orientation)
    job = run(tmp_path, format="dpx", mask=str(tmp_path / "in"))
    assert job.path("plate", 0).read_bytes()[768:770] == bytes(2)
    apply_pass(job.folder, [tmp_path / "in"], tmp_path / "applied")
    wanted = through_pass(load_all(tmp_path / "in"), job.folder / "displacement")
    assert np.array_equal(load_all(tmp_path / "applied"), wanted)
    assert np.array_equal(load_all(job.folder / "plate"), wanted)
