"""Turn pixels of any depth and encoding into the guide."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from mdcore.compute.guide import UNUSABLE, WHITE, Guide, unpack
from mdcore.compute.int32 import narrow
from mdcore.compute.jit import kernel

Encoding = Literal["display", "log", "linear"]

FLOAT_SHIFT = 13
"""A float is looked up by its sign, exponent and first ten bits of fraction."""

NOT_FINITE = 1 << 15
CURVE_VALUES = np.linspace(-0.125, 1.5, 105)
"""The pixel values at which a colour space's curve is sampled."""

BRIGHT, DARKEST_MIDDLE = 0.8, 0.04
"""In a usual exposure, the light of the brightest hundredth, and the least light of the median."""

HIGHLIGHT_SLOPE = 0.25


class Tone(BaseModel):
    """How a job's pixel values map to the guide's levels. Measured once, so that every frame is treated alike."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    encoding: Encoding = "display"
    gain: float = 1.0
    """Brings the clip's linear light to a usual exposure."""
    peak: float = 1.0
    """The brightest value that needs a level of its own, after that gain."""
    curve: tuple[float, ...] | None = None
    """The light at each of CURVE_VALUES, in place of the encoding's own curve."""


def as_fractions(pixels: NDArray, dtype: type = np.float64) -> NDArray:
    """Whole numbers as 0 to 1; floats as they are."""
    return pixels.astype(dtype) if pixels.dtype.kind == "f" else pixels.astype(dtype) / np.iinfo(pixels.dtype).max


def _from_fractions(values: NDArray, dtype: np.dtype) -> NDArray:
    if dtype.kind == "f":
        return np.clip(values, np.finfo(dtype).min, np.finfo(dtype).max).astype(dtype)
    return np.rint(np.clip(np.nan_to_num(values), 0, 1) * np.iinfo(dtype).max).astype(dtype)


def _srgb(light: NDArray) -> NDArray:
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055)


def _light(values: NDArray, tone: Tone) -> NDArray:
    if tone.curve:
        return np.interp(values, CURVE_VALUES, tone.curve)
    if tone.encoding == "log":  # Cineon's curve; other log curves are near enough for comparing pixels
        black = 10 ** ((95 - 685) / 300)
        return (10 ** ((np.minimum(values, 2) * 1023 - 685) / 300) - black) / (1 - black)
    if tone.encoding == "display":
        return np.where(values < 0.04045, values / 12.92, ((np.maximum(values, 0) + 0.055) / 1.055) ** 2.4)
    return values


def _sample(frame: NDArray) -> NDArray:
    stride = max(1, round((frame.shape[0] * frame.shape[1] / 20_000) ** 0.5))
    with np.errstate(invalid="ignore"):
        values = as_fractions(frame[::stride, ::stride])
    return values[np.isfinite(values)]


def measure_tone(samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None = None) -> Tone:
    """From a few frames spread over the clip, each rows x columns x (1 or 3) colours.

    One shot gets much the same guide in any encoding and at any exposure.
    """
    plain = Tone(encoding=encoding, curve=curve)
    light = _light(np.concatenate([_sample(frame) for frame in samples]), plain)
    light = light[light > 0]
    if not light.size:
        return plain
    middle, bright, brightest = np.percentile(light, [50, 99, 99.99])
    gain = max(BRIGHT / bright, DARKEST_MIDDLE / middle)
    peak = max(1.0, 1.5 * brightest * gain)
    stretch = gain ** (1 / 2.4) / _levels(np.array(peak))
    if encoding == "display" and stretch < 1.25 and brightest <= 1:
        return plain  # exposed for a screen already, so its own levels serve
    return plain.model_copy(update={"gain": float(f"{gain:.4g}"), "peak": float(f"{peak:.4g}")})


def _levels(light: NDArray) -> NDArray:
    """The sRGB curve up to white, and above it equal steps for equal ratios."""
    return _srgb(np.clip(light, 0, 1)) + HIGHLIGHT_SLOPE * np.log(np.maximum(light, 1))


def _curve(values: NDArray, tone: Tone) -> NDArray:
    """0 at black and 1 at the peak."""
    return values if tone == Tone() else _levels(_light(values, tone) * tone.gain) / _levels(np.array(tone.peak))


def _codes(dtype: np.dtype) -> NDArray:
    """Every value that a table has a place for."""
    codes = np.arange(1 << min(8 * dtype.itemsize, 32 - FLOAT_SHIFT), dtype=f"u{dtype.itemsize}")
    return as_fractions((codes << FLOAT_SHIFT if dtype.itemsize == 4 else codes).view(dtype))


@lru_cache(maxsize=8)
def _table(tone: Tone, dtype: np.dtype) -> NDArray[np.uint16]:
    with np.errstate(all="ignore"):
        values = _codes(dtype)
        levels = np.clip(np.rint(np.nan_to_num(_curve(values, tone)) * WHITE), 0, 1023)
    return np.where(np.isfinite(values), levels, NOT_FINITE).astype(np.uint16)


@lru_cache(maxsize=8)
def _inverse_table(tone: Tone, dtype: np.dtype) -> NDArray:
    values = (
        np.geomspace(1e-7, 2 * tone.peak, 8192) / tone.gain if tone.encoding == "linear" else np.linspace(0, 2, 8192)
    )
    levels = _curve(values, tone) * WHITE
    black = max(0, int(np.searchsorted(levels, 0, side="right")) - 1)  # all values up to this one share level 0
    return _from_fractions(np.interp(np.arange(1024), levels[black:], values[black:]), dtype)


def from_guide(guide: Guide, tone: Tone, dtype: np.dtype) -> NDArray:
    """rows x columns x 3 pixels that have this guide. What lay below black or above the peak does not come back."""
    return _inverse_table(tone, np.dtype(dtype))[unpack(guide)]


def _shown(values: NDArray, tone: Tone, dtype: np.dtype) -> NDArray:
    return _from_fractions(values if tone.encoding == "display" else _srgb(_light(values, tone)), dtype)


@lru_cache(maxsize=8)
def _display_table(tone: Tone, given: np.dtype, wanted: np.dtype) -> NDArray:
    with np.errstate(all="ignore"):
        return _shown(_codes(given), tone, wanted)


def to_display(pixels: NDArray, tone: Tone, dtype: np.dtype) -> NDArray:
    """As sRGB at the pixels' own exposure, clipped at white."""
    if tone.encoding == "display" and pixels.dtype == dtype:
        return pixels
    if pixels.itemsize <= 2:
        return _display_table(tone, pixels.dtype, dtype)[pixels.view(f"u{pixels.itemsize}")]
    with np.errstate(all="ignore"):
        return _shown(as_fractions(pixels, np.float32), tone, dtype)


@lru_cache(maxsize=8)
def _light_table(tone: Tone, given: np.dtype) -> NDArray[np.float32]:
    with np.errstate(all="ignore"):
        return _light(_codes(given), tone).astype(np.float32)


def to_light(pixels: NDArray, tone: Tone) -> NDArray[np.float32]:
    """Linear light at the pixels' own exposure."""
    if pixels.itemsize <= 2:
        return _light_table(tone, pixels.dtype)[pixels.view(f"u{pixels.itemsize}")]
    with np.errstate(all="ignore"):
        return _light(as_fractions(pixels, np.float32), tone).astype(np.float32, copy=False)


def to_guide(pixels: NDArray, tone: Tone) -> Guide:
    """`pixels` is rows x columns x channels. Of three or more the first three count; of fewer, the first."""
    if pixels.dtype == np.float64:
        pixels = pixels.astype(np.float32)
    codes = np.ascontiguousarray(pixels).view(f"u{pixels.itemsize}")
    out = np.empty(pixels.shape[:2], np.uint32)
    _look_up(codes, _table(tone, pixels.dtype), FLOAT_SHIFT if pixels.itemsize == 4 else 0, out)
    return out


@kernel
def _look_up(codes: NDArray, table: NDArray, shift: int, out: Guide) -> None:
    green, blue = (1, 2) if codes.shape[2] >= 3 else (0, 0)
    for y in range(out.shape[0]):
        last = 0
        for x in range(out.shape[1]):
            r, g = table[np.uint32(codes[y, x, 0] >> shift)], table[np.uint32(codes[y, x, green] >> shift)]
            b = table[np.uint32(codes[y, x, blue] >> shift)]
            # A pixel that is not finite takes its neighbour's colour, so that it does not steer the solve.
            last = narrow(last | UNUSABLE if (r | g | b) & NOT_FINITE else narrow(r | g << 10 | b << 20))
            out[y, x] = last
