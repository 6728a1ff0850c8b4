"""Small pictures for people to look at."""

from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Rgb = NDArray[np.uint8]
"""rows x columns x RGB, for display."""

BACKGROUND = (20, 22, 26)


def fitted(width: int, height: int, longest: int) -> tuple[int, int]:
    """The size with the same shape whose longer side is at most `longest`."""
    scale = min(1, longest / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def shrink(picture: NDArray, size: tuple[int, int]) -> NDArray:
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def to_jpeg(picture: Rgb, quality: int = 85) -> bytes:
    return encoded(Image.fromarray(picture), "JPEG", quality=quality)


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    """Writing to a file itself, Pillow does not notice that the disk took only a part."""
    buffer = BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def label(image: Image.Image, corner: tuple[int, int], text: str, size: int) -> None:
    """White text on a dark tag."""
    draw, font, margin = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(size), size // 2
    far_corner = (corner[0] + draw.textlength(text, font) + 2 * margin, corner[1] + size + margin * 1.5)
    draw.rounded_rectangle((corner, far_corner), margin // 2, fill=(*BACKGROUND, 210))
    draw.text((corner[0] + margin, corner[1] + margin // 2), text, "white", font)
