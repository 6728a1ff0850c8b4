"""How a file's values stand for light, and how to show them."""

import os
import re
from typing import get_args

import cv2
import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

from mdcore.compute.tone import CURVE_VALUES, Encoding, Tone, to_display, to_light
from mdcore.errors import MdcoreError
from mdcore.media.colour_space import REC709, ColourSpace, Primaries, conversion, is_gamut, primaries_of, to_xyz
from mdcore.media.picture import Picture, channel_types

_TAGS: dict[Encoding, str] = {
    "log": r"log|acescc|adx|cineon",
    "linear": r"^lin|linear|acescg|aces2065",
    "display": r"srgb|^g\d\d|gamma|rec\.?709|display",
}


def file_encoding(spec: oiio.ImageSpec, extension: str) -> Encoding:
    if extension.lower() == ".cin":
        return "log"
    if extension.lower() == ".dpx":
        transfer = spec.get_string_attribute("dpx:Transfer")
        if transfer == "Linear":
            return "linear"
        is_video = re.search(r"ITU|SMPTE|NTSC|PAL", transfer) or spec.format == oiio.UINT8
        return "display" if is_video else "log"
    tag = spec.get_string_attribute("colorInteropID") or spec.get_string_attribute("oiio:ColorSpace")
    is_float = next(iter(channel_types(spec).values())).startswith("float")
    tagged = (encoding for encoding, pattern in _TAGS.items() if re.search(pattern, tag, re.IGNORECASE))
    return next(tagged, "linear" if is_float else "display")


def named_tone(name: str) -> Tone:
    """For an encoding or an OpenColorIO colour space. Only a space's grey curve counts: pixels are just compared."""
    if name.lower() in get_args(Encoding):
        return Tone.model_validate({"encoding": name.lower()})
    light = _converted(np.repeat(CURVE_VALUES[:, None], 3, axis=1), name, "scene_linear")
    if light is None:
        raise MdcoreError(f"encoding is {name!r}; give linear, log, display or a colour space of {_configs()[0]}.")
    curve = np.maximum.accumulate(np.nan_to_num(light[:, 1]))
    if np.allclose(curve, CURVE_VALUES * curve[-1] / CURVE_VALUES[-1], atol=1e-3):
        return Tone(encoding="linear")
    return Tone(encoding="log", curve=tuple(float(f"{value:.5g}") for value in curve))


def named_primaries(name: str | None) -> Primaries | None:
    """Those of an OpenColorIO colour space, from the light of a grey and of each channel raised alone."""
    if not name or name.lower() in get_args(Encoding):
        return None
    light = _converted(0.4 + 0.2 * np.vstack([np.zeros(3), np.eye(3)]), name, "lin_rec709")
    if light is None:
        return None
    with np.errstate(all="ignore"):
        primaries = primaries_of(to_xyz(REC709) @ (light[1:] - light[0]).T)
    return primaries if is_gamut(primaries) else None


def _configs() -> list[str]:
    return list(filter(None, [os.environ.get("OCIO"), "ocio://studio-config-latest"]))


def _converted(colours: NDArray, source: str, target: str) -> NDArray | None:
    """By the first config that knows both spaces."""
    pixels = oiio.ImageBuf(colours.astype(np.float32)[None])
    for config in _configs():
        result = oiio.ImageBufAlgo.colorconvert(pixels, source, target, colorconfig=config)
        if not result.has_error:
            return result.get_pixels(oiio.FLOAT)[0]
        result.geterror()
    return None


def display_rgb(picture: Picture, tone: Tone, dtype: type = np.uint8, space: ColourSpace | None = None) -> NDArray:
    """rows x columns x 3 for a screen, over the picture's canvas and as it is stored (see `upright`).

    Given the picture's colour space, it is converted from that to sRGB.
    """
    colours = picture.colours()
    if space and space.primaries and not space.looks_like_srgb and colours.shape[2] == 3:
        own_curve = Tone(curve=space.curve) if tone.encoding == "display" else tone
        light = cv2.transform(np.ascontiguousarray(to_light(colours, own_curve)), conversion(space.primaries, REC709))
        colours, tone = np.clip(light, 0, 1, out=light).astype(np.float16), Tone(encoding="linear")
    colours = to_display(colours, tone, np.dtype(dtype))
    return np.ascontiguousarray(np.broadcast_to(colours, (*colours.shape[:2], 3)))
