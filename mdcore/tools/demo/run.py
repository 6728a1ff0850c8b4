"""What `mdcore demo` does."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.tasks import in_order
from mdcore.errors import MdcoreError
from mdcore.job.run import denoise
from mdcore.media.clip import open_clip
from mdcore.media.picture import plain_picture
from mdcore.media.progress import SILENT, Progress
from mdcore.media.writing import write_picture
from mdcore.tools.demo.garden import Garden
from mdcore.tools.demo.show import write_animation, write_still

SIZE, FRAMES = (768, 432), 64
CLIP, RESULT, STILL, ANIMATION = "garden", "denoised", "before-after.jpg", "before-after.webp"
MARKER = ".mdcore-demo"


def _claim(folder: Path) -> None:
    """An earlier demo is replaced; anything else is left alone."""
    taken = [folder / name for name in (CLIP, RESULT, STILL, ANIMATION) if (folder / name).exists()]
    if taken and not (folder / MARKER).exists():
        raise MdcoreError(f"{taken[0]} is not from an earlier demo; choose another folder with -o.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()


def denoise_garden(
    folder: Path, size: tuple[int, int], frames: int, progress: Progress = SILENT
) -> tuple[NDArray, NDArray]:
    """Draw the clip into files and run an ordinary job on them. Returns the input and the plate."""
    garden = Garden(*size, frames)
    paths = [folder / CLIP / f"garden.{index + 1:04d}.png" for index in range(frames)]

    def draw(index: int) -> NDArray[np.uint8]:
        frame = garden.frame(index)
        write_picture(paths[index], plain_picture(frame))
        return frame

    before = np.array(list(progress.track("draw", in_order(draw, range(frames)), frames)))
    job = denoise(paths, folder / RESULT, overwrite=True, progress=progress)
    plate = open_clip(job.folder / "plate")
    return before, np.array(list(in_order(plate.read_display, range(frames))))


def run_demo(folder: Path, progress: Progress = SILENT) -> None:
    _claim(folder)
    progress.note("Drawing a garden and denoising it. The first run after an install also compiles the solver.")
    before, after = denoise_garden(folder, SIZE, FRAMES, progress)
    write_still(before, after, folder / STILL)
    write_animation(before, after, folder / ANIMATION)
