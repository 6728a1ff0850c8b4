"""What `mdcore report` does."""

from functools import partial
from pathlib import Path

import cv2
import jinja2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.tasks import in_order
from mdcore.compute.tone import Tone
from mdcore.errors import MdcoreError
from mdcore.geometry import Box
from mdcore.job.job import Job, load_job
from mdcore.job.outputs import crop_box, plate_colour
from mdcore.media.clip import Clip
from mdcore.media.colour import display_rgb
from mdcore.media.colour_space import ColourSpace
from mdcore.media.files import atomic_write
from mdcore.media.ledger import in_the_way
from mdcore.media.passes import displacement_of, turned_offsets
from mdcore.media.picture import Picture, upright
from mdcore.media.progress import SILENT, Progress
from mdcore.media.stills import read_picture
from mdcore.tools.pictures import fitted, shrink
from mdcore.tools.report.digest import LONGEST_PASS_SIDE, LONGEST_SIDE, Digest, Glimpse, played_frames


def report(
    out: str | Path, page: str | Path | None = None, threads: int | None = None, progress: Progress = SILENT
) -> Path:
    """Write the page for those of a job's frames that are done. It is OUT/report.html, unless `page` names another."""
    job = load_job(out)
    page = Path(page) if page else job.folder / "report.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise MdcoreError(f"The report is a web page; give it a name that ends in .html, not {page}.")
    if page.exists() and not _is_report(page):
        raise in_the_way(page)
    done = _finished_frames(job)
    played = {done[place] for place in played_frames(len(done))}
    clip = _open_input(job, progress)
    glimpses = in_order(partial(_glimpse, job, clip, plate_colour(job, clip), played), done, threads)
    digest = Digest(len(done))
    for glimpse in progress.track("read", glimpses, len(done)):
        digest.add(glimpse)
    height, width, _ = glimpse.before.shape
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    text = pages.get_template("page.html").stream(
        title=job.names.prefix.rstrip("._- ") or job.folder.name,
        facts=_facts(job),
        width=width,
        height=height,
        data=digest.page_data(),
    )
    with atomic_write(page) as unfinished:
        text.dump(str(unfinished), encoding="utf-8")
    return page


def _is_report(page: Path) -> bool:
    with page.open("rb") as stream:
        return b": mdcore report</title>" in stream.read(4096)


def _finished_frames(job: Job) -> list[int]:
    indices = range(job.source.count)
    done = [index for index in indices if all(job.path(layer, index).exists() for layer in ("plate", "displacement"))]
    if not done:
        raise MdcoreError(f"{job.folder} has no finished frames; run mdcore denoise first.")
    return done


def _open_input(job: Job, progress: Progress) -> Clip:
    paths = job.source.paths()
    if lost := next((path for path in paths if not path.exists()), None):
        raise MdcoreError(f"The job's input, {lost}, is missing; put it back, since the report compares with it.")
    if job.source.has_changed():
        progress.note("The input's files have been touched since the job ran; the report shows them as they are now.")
    return job.open_clip()


def _facts(job: Job) -> list[str]:
    changed = job.settings.model_dump(exclude_defaults=True)
    settings = {"preset": job.settings.preset, "time_scale": job.settings.time_scale} | changed
    return [job.source.layout.describe(), *(f"{name.replace('_', ' ')} {value}" for name, value in settings.items())]


def _window(job: Job) -> Box:
    """What the page shows, in the files' coordinates."""
    layout, crop = job.source.layout, crop_box(job)
    return (
        crop._replace(left=layout.canvas.left + crop.left, top=layout.canvas.top + crop.top) if crop else layout.display
    )


def _glimpse(job: Job, clip: Clip, colour: tuple[Tone, ColourSpace | None], played: set[int], index: int) -> Glimpse:
    window, orientation = _window(job), job.source.layout.orientation

    def shown(picture: Picture, tone: Tone, space: ColourSpace | None) -> NDArray[np.uint8]:
        small = shrink(display_rgb(picture, tone, space=space), fitted(window.width, window.height, LONGEST_SIDE))
        return np.ascontiguousarray(upright(small, orientation))

    original, plate, displacement = clip.read(index), read_picture(job.path("plate", index)), None
    if index in played:
        path = job.path("displacement", index)
        size = fitted(window.width, window.height, LONGEST_PASS_SIDE)
        offsets = cv2.resize(
            displacement_of(read_picture(path).on(window), path), size, interpolation=cv2.INTER_NEAREST
        )
        displacement = turned_offsets(offsets, orientation)
    return Glimpse(
        number=job.numbers[index],
        name=job.source.files[0 if job.source.movie else index],
        before=shown(original.on(window), job.tone, job.colour_space(original)),
        after=shown(plate.on(window) if plate.format == "exr" else plate, *colour),  # only EXR knows where it lies
        displacement=displacement,
    )
