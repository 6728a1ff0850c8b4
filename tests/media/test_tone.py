import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.scenes import render_clips
from mdcore.compute.guide import unpack
from mdcore.compute.tone import Tone, from_guide, measure_tone, to_display, to_guide
from mdcore.errors import MdcoreError
from mdcore.job.run import denoise
from mdcore.media.colour import named_tone
from tests.media.making import save_all, shot, through_pass


def light_of(pixels):
    values = pixels / 255
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def srgb(light):
    return np.rint(255 * np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)).astype("u1")


def cineon(light):
    black = 10 ** (-590 / 300)
    return np.rint((685 + 300 * np.log10(light * (1 - black) + black)) / 1023 * 65535).astype("u2")


@pytest.mark.parametrize("scene", ["wind", "sprouts"])
def test_any_encoding_and_exposure_denoises_within_a_decibel(tmp_path, scene):
    noisy, truth = render_clips(scene, 1, 160, 90, 16)
    light, log = light_of(noisy), {"oiio:BitsPerSample": 10, "dpx:Transfer": "Logarithmic"}
    versions = [
        *(("png", srgb(light * gain), {}) for gain in (1, 1 / 8)),
        *(("dpx", cineon(light * gain), log) for gain in (1 / 8, 8)),
        *(("exr", (light * gain).astype("f2"), {}) for gain in (1 / 100, 100)),
    ]

    def psnr(clip):
        return 10 * np.log10(255**2 / np.mean((clip - truth.astype(float)) ** 2))

    scores = []
    for at, (extension, frames, attributes) in enumerate(versions):
        folder = save_all(tmp_path / f"in{at}", frames, "a.{:04d}." + extension, attributes=attributes)
        scores.append(psnr(through_pass(noisy, denoise([folder], tmp_path / f"out{at}").folder / "displacement")))
    assert max(scores) - min(scores) < 1
    assert min(scores) > psnr(noisy) + 0.5


def test_well_exposed_8_bit_footage_is_its_own_proxy():
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16, 1)
    assert np.array_equal(unpack(to_guide(ramp, measure_tone([ramp], "display")))[..., :1], ramp.astype(int) * 4)


@given(
    st.sampled_from(["display", "log", "linear"]), st.floats(1, 8), st.floats(1, 6), st.sampled_from(["f2", "f4", "u2"])
)
def test_the_inverse_gives_pixels_with_the_same_proxy(encoding, gain, headroom, dtype):
    tone = Tone(encoding=encoding, gain=gain, peak=min(gain, headroom))
    guide = np.arange(1021, dtype=np.uint32)[None] * np.uint32(1 + (1 << 10) + (1 << 20))
    assert abs(unpack(to_guide(from_guide(guide, tone, dtype), tone)) - unpack(guide)).max() <= 2


def test_a_colour_space_gives_the_proxy_of_its_light():
    light = light_of(shot()[0]) + 0.01
    acescct = ((np.log2(light) + 9.72) / 17.52).astype("f4")
    given = named_tone("ACEScct")
    theirs = unpack(to_guide(acescct, measure_tone([acescct], given.encoding, given.curve)))
    assert abs(theirs - unpack(to_guide(light, measure_tone([light], "linear")))).max() <= 6
    assert named_tone("ACEScg") == named_tone("Linear") == Tone(encoding="linear")
    with pytest.raises(MdcoreError, match=r"'sepia'.*linear, log, display"):
        named_tone("sepia")


@pytest.mark.parametrize(("encoding", "encode"), [("linear", np.float16), ("linear", np.float32), ("log", cineon)])
def test_every_encoding_is_shown_as_srgb(encoding, encode):
    shown = to_display(encode(light_of(shot()[0])), Tone(encoding=encoding), np.dtype("u1"))
    assert np.array_equal(shown, shot()[0])
