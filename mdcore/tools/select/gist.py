"""The GIST descriptor of Oliva and Torralba (2001): how much structure a frame has, by scale, direction and place."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.tools.pictures import Rgb, shrink

SIDE = 48
BORDER = 8
SCALES, DIRECTIONS, GRID = 4, 8, 4
STRUCTURE = SCALES * DIRECTIONS * GRID**2
LENGTH = STRUCTURE + 3 * GRID**2
COLOUR_WEIGHT = 0.15
"""Makes the colour layout count for about as much as the structure."""


@cache
def _gabor_bank() -> NDArray[np.float32]:
    """The filters' spectra, an octave apart."""
    frequencies = np.fft.fftfreq(SIDE + 2 * BORDER)
    plane = frequencies + 1j * frequencies[:, None]
    centres = 0.3 / 2 ** np.arange(SCALES)[:, None, None, None]
    headings = np.exp(1j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)[:, None, None]
    bank = np.exp(-3.5 * (np.abs(plane) / centres - 1) ** 2 - 2 * np.pi * np.angle(plane / headings) ** 2)
    bank[..., 0, 0] = 0
    return bank.reshape(-1, *plane.shape).astype(np.float32)


def describe(picture: Rgb) -> NDArray[np.float32]:
    """Gabor energies on a 4x4 grid, then that grid's mean colours.

    The usual descriptor first evens out local contrast. This one does not, since lost contrast is what gives fog away.
    """
    small = shrink(picture, (SIDE, SIDE)).astype(np.float32) / 255
    grey = np.pad(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), BORDER, mode="symmetric")
    spectra = np.fft.fft2(grey) * _gabor_bank()
    energy = np.abs(np.fft.ifft2(spectra)[:, BORDER:-BORDER, BORDER:-BORDER])
    cells = energy.reshape(-1, GRID, SIDE // GRID, GRID, SIDE // GRID).mean((2, 4))
    return np.concatenate([cells.ravel(), COLOUR_WEIGHT * shrink(small, (GRID, GRID)).ravel()]).astype(np.float32)


def contrast(descriptors: NDArray) -> NDArray:
    return descriptors[:, :STRUCTURE].mean(1)


def brightness(descriptors: NDArray) -> NDArray:
    """0 to 1."""
    return descriptors[:, STRUCTURE:].mean(1) / COLOUR_WEIGHT
