"""RGB colour spaces: their primaries and curves, and the codes that ITU-T H.273 gives them in movies."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.tone import CURVE_VALUES, Tone, to_light

Primaries = tuple[float, ...]
"""x and y of red, green, blue and white."""

_D65, _C, _ACES = (0.3127, 0.329), (0.31, 0.316), (0.32168, 0.33767)
_SMPTE_C, _P3 = (0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *_D65), (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
REC709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *_D65)
GAMUTS = {
    "adobergb": (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *_D65),
    "ap0": (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, *_ACES),
    "ap1": (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, *_ACES),
    "p3d65": (*_P3, *_D65),
    "rec2020": (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
}
"""By their names in an EXR's colorInteropID."""

UNSPECIFIED, PQ, HLG = 2, 16, 18
REC709_CODES = (1, 1)
_CODED_PRIMARIES = {
    4: (0.67, 0.33, 0.21, 0.71, 0.14, 0.08, *_C),
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06, *_D65),
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: (0.681, 0.319, 0.243, 0.692, 0.145, 0.049, *_C),
    9: GAMUTS["rec2020"],
    11: (*_P3, 0.314, 0.351),
    12: GAMUTS["p3d65"],
    22: (0.63, 0.34, 0.295, 0.605, 0.155, 0.077, *_D65),
}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_UNSEEN = 2e-3
"""Profiles of one space differ by this much in their rounding."""


@dataclass(frozen=True)
class ColourSpace:
    name: str
    primaries: Primaries | None
    """None if no matrix describes the space."""
    curve: tuple[float, ...] | None = None
    """The light at each of CURVE_VALUES. None is sRGB's curve, unless the footage is log or linear."""
    codes: tuple[int, int] | None = None
    """H.273's for the primaries and the transfer function."""

    @property
    def is_hdr(self) -> bool:
        return self.codes is not None and self.codes[1] in (PQ, HLG)

    @property
    def looks_like_srgb(self) -> bool:
        if self.primaries is None or not np.allclose(conversion(self.primaries, REC709), np.eye(3), atol=_UNSEEN):
            return False
        return self.curve is None or np.allclose(self.curve, sampled(srgb_light), atol=_UNSEEN)


def is_gamut(primaries: Primaries) -> bool:
    """Whether they span a triangle that a matrix can be made from. Files say otherwise now and then."""
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        return bool(np.linalg.cond(conversion(primaries, REC709)) < 1000)
    return False


def sampled(light: Callable[[NDArray], NDArray]) -> tuple[float, ...]:
    """A curve that is defined from 0 to 1."""
    return tuple(light(np.clip(CURVE_VALUES, 0, 1)).tolist())


def srgb_light(values: NDArray) -> NDArray:
    return to_light(values, Tone())


def _pq_nits(values: NDArray) -> NDArray:
    root = values ** (32 / 2523)
    return 10_000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)


def _hlg_nits(values: NDArray) -> NDArray:
    scene = np.where(values <= 0.5, values**2 / 3, (np.exp((values - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * scene**1.2


def _on_ordinary_screen(nits: NDArray) -> NDArray:
    """Reinhard's curve, for viewers that know no HDR. Mid-grey, at 26 nits, stays mid-grey."""
    return nits / (nits + 100) / (nits[-1] / (nits[-1] + 100))


_CODED_CURVES: dict[int, Callable[[NDArray], NDArray]] = {
    4: lambda values: values**2.2,
    5: lambda values: values**2.8,
    8: lambda values: values,
    PQ: lambda values: _on_ordinary_screen(_pq_nits(values)),
    17: lambda values: values**2.6,
    HLG: lambda values: _on_ordinary_screen(_hlg_nits(values)),
}
"""Screens show video's other curves much as they show sRGB's."""


def coded_space(primaries: int, transfer: int) -> ColourSpace:
    curve = sampled(_CODED_CURVES[transfer]) if transfer in _CODED_CURVES else None
    name = f"H.273 primaries {primaries}, transfer {transfer}" + {PQ: " (PQ)", HLG: " (HLG)"}.get(transfer, "")
    return ColourSpace(name, _CODED_PRIMARIES.get(primaries, REC709), curve, (primaries, transfer))


def to_xyz(primaries: Primaries) -> NDArray:
    """The matrix from linear RGB."""
    x, y = np.reshape(primaries, (4, 2)).T
    corners = np.array([x, y, 1 - x - y])
    return corners[:, :3] * np.linalg.solve(corners[:, :3], corners[:, 3] / y[3])


def primaries_of(xyz: NDArray) -> Primaries:
    """The inverse of `to_xyz`."""
    corners = np.column_stack([xyz, xyz.sum(axis=1)])
    return tuple((corners[:2] / corners.sum(axis=0)).T.round(6).ravel().tolist())


def adaptation(white: NDArray, other_white: NDArray) -> NDArray:
    """Bradford's matrix, which takes the one white to the other in XYZ."""
    return np.linalg.solve(_BRADFORD, ((_BRADFORD @ other_white) / (_BRADFORD @ white))[:, None] * _BRADFORD)


def conversion(source: Primaries, target: Primaries) -> NDArray:
    """The matrix between their linear RGB. White stays white."""
    ours, theirs = to_xyz(source), to_xyz(target)
    return np.linalg.solve(theirs, adaptation(ours.sum(axis=1), theirs.sum(axis=1)) @ ours)
