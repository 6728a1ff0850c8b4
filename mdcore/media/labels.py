"""The colour space that a file says it is in, and the same label in another format's terms."""

import re
from dataclasses import replace

import numpy as np
import OpenImageIO as oiio

from mdcore.compute.tone import Encoding
from mdcore.media.colour_space import GAMUTS, HLG, PQ, ColourSpace, coded_space, is_gamut, sampled
from mdcore.media.icc import colour_count, make_profile, read_profile
from mdcore.media.picture import Picture

_INTEROP_IDS = {
    (9, HLG): "hlg_rec2020_display",
    (9, PQ): "pq_rec2020_display",
    (12, PQ): "pq_p3d65_display",
    (12, 13): "srgb_p3d65_display",
}
_OUR_CODES = re.compile(r"mdcore:display_(\d{1,2})_(\d{1,2})")
_OLDER_NAMES = {"acescg": "ap1", "aces2065-1": "ap0"}


def profile_of(spec: oiio.ImageSpec) -> bytes:
    profile = spec.getattribute("ICCProfile")
    return b"" if profile is None else np.asarray(profile, np.uint8).tobytes()


def set_profile(spec: oiio.ImageSpec, space: ColourSpace) -> None:
    profile = np.frombuffer(make_profile(space), np.uint8)
    spec.attribute("ICCProfile", f"uint8[{profile.size}]", profile)


def colour_space(spec: oiio.ImageSpec) -> ColourSpace | None:
    """None if it has Rec. 709's primaries and a usual curve, or does not say."""
    space = _stated_space(spec)
    if space and space.primaries and not is_gamut(space.primaries):
        return replace(space, primaries=None)
    return space if space and (space.codes or not space.looks_like_srgb) else None


def _stated_space(spec: oiio.ImageSpec) -> ColourSpace | None:
    if codes := spec.getattribute("CICP"):
        return coded_space(*codes[:2])
    if colour_count(profile := profile_of(spec)) == 3:
        return read_profile(profile)
    tag = (spec.get_string_attribute("colorInteropID") or spec.get_string_attribute("oiio:ColorSpace")).lower()
    if ours := _OUR_CODES.fullmatch(tag):
        return coded_space(int(ours[1]), int(ours[2]))
    if codes := next((codes for codes, name in _INTEROP_IDS.items() if name == tag), None):
        return coded_space(*codes)
    gamut = next((word for word in _OLDER_NAMES.get(tag, tag).split("_") if word in GAMUTS), "")
    primaries = GAMUTS.get(gamut) or spec.getattribute("chromaticities")
    return ColourSpace(gamut or "Of the footage's chromaticities", primaries) if primaries else None


def labelled(picture: Picture, kind: str, encoding: Encoding, space: ColourSpace | None) -> Picture:
    """With tags that are true in a format other than its own, and that `file_encoding` and `colour_space` read."""
    # OpenImageIO calls every JPEG and PNG sRGB, and its writers would repeat that.
    is_srgb = not space and picture.main.spec.get_int_attribute("Exif:ColorSpace", 1) == 1
    tag = picture.main.spec.get_string_attribute("oiio:ColorSpace")
    picture = picture.with_attribute("oiio:ColorSpace", tag if is_srgb and kind != "dpx" else "")
    for spec in (part.spec for part in picture.parts):
        if kind == "dpx":
            _label_dpx(spec, encoding, space)
        elif kind == "exr":
            _label_exr(spec, encoding, space, is_srgb)
        elif space and space.primaries and encoding != "log" and not profile_of(spec):
            set_profile(spec, replace(space, curve=sampled(lambda it: it)) if encoding == "linear" else space)
    return picture


def _label_dpx(spec: oiio.ImageSpec, encoding: Encoding, space: ColourSpace | None) -> None:
    """It has no words for HDR or for wide primaries."""
    transfer = {"display": "ITU-R 709-4", "log": "Logarithmic", "linear": "Linear"}[encoding]
    spec["dpx:Transfer"] = "User defined" if space and space.is_hdr else transfer


def _label_exr(spec: oiio.ImageSpec, encoding: Encoding, space: ColourSpace | None, is_srgb: bool) -> None:
    if space and space.primaries:
        spec.attribute("chromaticities", "float[8]", space.primaries)
    if encoding == "display" and space and space.codes:
        spec["colorInteropID"] = _INTEROP_IDS.get(space.codes) or "mdcore:display_{}_{}".format(*space.codes)
    elif encoding != "linear":
        spec["colorInteropID"] = "srgb_rec709_scene" if encoding == "display" and is_srgb else f"mdcore:{encoding}"
