"""What `mdcore select` does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count as counting
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdcore.compute.tasks import in_order
from mdcore.errors import MdcoreError
from mdcore.job.folder import protect_input
from mdcore.job.settings import Options
from mdcore.media.clip import Clip, open_clip
from mdcore.media.files import write_bytes
from mdcore.media.find import absolute
from mdcore.media.labels import colour_space, labelled
from mdcore.media.ledger import Ledger
from mdcore.media.picture import upright
from mdcore.media.progress import SILENT, Progress
from mdcore.media.writing import write_picture
from mdcore.tools.pictures import encoded, fitted, shrink, to_jpeg
from mdcore.tools.select import gist, sheet
from mdcore.tools.select.choose import Choice, check_count, choose

MAX_FRAMES = 100_000


@dataclass(frozen=True)
class Selection:
    frame_list: Path
    sheets: list[Path]
    total: int
    choice: Choice


def select(
    inputs: Sequence[str | Path],
    out: str | Path,
    count: int | None = None,
    options: Options | None = None,
    *,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Selection:
    """`out` is a .txt file for the list, or a folder for frames.txt. Of `options`, step, skip_bad and threads count."""
    options, out = options or Options(), absolute(out)
    frame_list = out if out.suffix.lower() == ".txt" else out / "frames.txt"
    if frame_list.exists() and not overwrite:
        raise MdcoreError(
            f"{frame_list} is already there; add --overwrite to replace it, or choose another name with -o."
        )
    clip = open_clip(inputs, step=options.step, skip_bad=options.skip_bad, quick=True, progress=progress)
    progress.note(f"Found {clip.describe()}.")
    if len(clip) > MAX_FRAMES:
        raise MdcoreError(f"select takes up to {MAX_FRAMES:,} frames, not {len(clip):,}; thin them with --step.")
    check_count(count, len(clip))
    protect_input(clip.paths, [] if clip.source.movie else [frame_list.parent])
    ledger, sheets = Ledger(frame_list.parent), list(islice(_sheet_paths(frame_list), -(-len(clip) // sheet.PAGE)))
    numbers = [f"{number:06d}" for number in clip.numbers or ()]
    # A list names files, so a movie's chosen frames become stills.
    folder = frame_list.with_name(f"{frame_list.stem}-stills")
    stills = [folder / f"{clip.naming.prefix}{number}.tif" for number in numbers] if clip.source.movie else []
    ledger.refuse_others([*sheets, *stills])
    frame_list.parent.mkdir(parents=True, exist_ok=True)

    descriptors, thumbnails = _look(clip, options.threads, progress)
    choice = choose(descriptors, count)
    if stills:
        _extract(clip, {index: stills[index] for index in choice.kept}, ledger, progress)
    paths, names = (stills, numbers) if stills else (clip.paths, [path.stem for path in clip.paths])
    for page, path in zip(sheet.pages(thumbnails, names, choice), sheets, strict=True):
        write_bytes(path, encoded(page, "JPEG", quality=85), ledger.writing)
    write_bytes(frame_list, "".join(f"{paths[index]}\n" for index in choice.kept).encode())
    for path in takewhile(ledger.made, islice(_sheet_paths(frame_list), len(sheets), None)):
        path.unlink()
    return Selection(frame_list, sheets, len(clip), choice)


def _sheet_paths(frame_list: Path) -> Iterable[Path]:
    return (frame_list.with_name(f"{frame_list.stem}-sheet-{page:02d}.jpg") for page in counting(1))


def _look(clip: Clip, threads: int | None, progress: Progress) -> tuple[NDArray[np.float32], list[bytes]]:
    """Each frame's descriptor and thumbnail: a few kilobytes, whatever its size."""

    def look_at(index: int) -> tuple[NDArray[np.float32], bytes]:
        picture = clip.read_display(index)
        stride = max(1, min(picture.shape[:2]) // 512)
        small = shrink(picture[::stride, ::stride], fitted(picture.shape[1], picture.shape[0], sheet.THUMBNAIL_SIDE))
        return gist.describe(small), to_jpeg(upright(small, clip.layout.orientation), 75)

    descriptors, thumbnails = np.empty((len(clip), gist.LENGTH), np.float32), []
    looks = progress.track("describe", in_order(look_at, range(len(clip)), threads), len(clip))
    for index, (descriptor, thumbnail) in enumerate(looks):
        descriptors[index] = descriptor
        thumbnails.append(thumbnail)
    return descriptors, thumbnails


def _extract(clip: Clip, paths: dict[int, Path], ledger: Ledger, progress: Progress) -> None:
    for index, path in progress.track("extract", paths.items(), len(paths)):
        picture = clip.read(index)
        picture = labelled(picture, "tiff", clip.layout.encoding, colour_space(picture.main.spec))
        write_picture(path, picture, ledger.writing)
