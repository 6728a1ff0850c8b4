"""What `mdcore report` does."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from mdcore.compute.tasks import in_order
from mdcore.errors import MdcoreError
from mdcore.geometry import within
from mdcore.job.integrity import spans
from mdcore.job.job import Job, load_job
from mdcore.job.prepare import frame_indices
from mdcore.media.files import atomic_write
from mdcore.media.ledger import in_the_way
from mdcore.media.progress import SILENT, Progress
from mdcore.tools.report.beside import ImageFolder
from mdcore.tools.report.camera import camera_curves
from mdcore.tools.report.choice import LEAST_FRAMES, by_priority, worst_frames, worst_places
from mdcore.tools.report.embedded import Embedder, Entry, detail_box, spread
from mdcore.tools.report.encoding import page_bytes
from mdcore.tools.report.facts import file_name, job_facts
from mdcore.tools.report.frames import ShownFrames
from mdcore.tools.report.layers import Layers
from mdcore.tools.report.measures import Measures, Spot, glimpse
from mdcore.tools.report.slices import Slices

MEGABYTE = 1_000_000


def report(
    out: str | Path,
    page: str | Path | None = None,
    threads: int | None = None,
    progress: Progress = SILENT,
    *,
    frames: tuple[int, int] | None = None,
    full_size: bool = False,
    megabytes: float = 25,
) -> Path:
    """Write the page for those of a job's frames that are done. It is OUT/report.html, unless `page` names another.

    `frames` is the first and the last output number to cover. `full_size` also writes every frame beside the page.
    """
    job = load_job(out)
    page = _checked_page(Path(page) if page else job.folder / "report.html")
    done = _finished_frames(job, frames)
    _check_input(job, progress)
    shown, images = ShownFrames(job), ImageFolder(page)
    if full_size:
        images.check(shown, done)

    measures, slices = Measures(), Slices(range(done[0], done[-1] + 1))
    for each in progress.track("read", in_order(partial(glimpse, shown), done, threads), len(done)):
        measures.add(each)
        slices.add(each)
    worst, doubts, jumps = worst_frames(measures), worst_places(measures.doubts), worst_places(measures.jumps)
    priority = by_priority(done, [*worst, *(place.frame for place in doubts + jumps)])
    layers = Layers(shown, spread(priority[:LEAST_FRAMES], 12), threads)

    data = _geometry(shown) | {
        "numbers": [job.numbers[index] for index in done],
        "names": [file_name(job.source.files[0 if job.source.movie else index]) for index in done],
        "curves": _listed(measures.curves | camera_curves(job, done), done),
        "worst": [job.numbers[index] for index in worst],
        "doubts": _places(doubts, shown),
        "jumps": _places(jumps, shown),
        "slices": slices.page_data(),
        "images": images.address if full_size else None,
    }
    room = int(megabytes * MEGABYTE) - page_bytes(data)
    entries = Embedder(shown, layers, threads, progress).entries(priority, doubts + jumps, room)
    data["frames"] = {job.numbers[index]: entry for index, entry in entries.items()}

    images.clear()
    if full_size:
        images.write(shown, layers, done, threads, progress)
    _write_page(page, job, data, layers)
    if not full_size:
        _note_what_is_left_out(entries, len(done), shown, progress)
    return page


def _checked_page(page: Path) -> Path:
    if page.suffix.lower() not in (".html", ".htm"):
        raise MdcoreError(f"The report is a web page; give it a name that ends in .html, not {page}.")
    if page.exists() and not (page.is_file() and _is_report(page)):
        raise in_the_way(page)
    return page


def _is_report(page: Path) -> bool:
    with page.open("rb") as stream:
        return b": mdcore report</title>" in stream.read(4096)


def _finished_frames(job: Job, frames: tuple[int, int] | None) -> list[int]:
    indices = frame_indices(job, frames)
    done = [index for index in indices if all(job.path(layer, index).exists() for layer in ("plate", "displacement"))]
    if not done:
        among = f" from {frames[0]} to {frames[1]}" if frames else ""
        raise MdcoreError(f"{job.folder} has no finished frames{among}; run mdcore denoise first.")
    return done


def _check_input(job: Job, progress: Progress) -> None:
    if lost := next((path for path in job.source.paths() if not path.exists()), None):
        raise MdcoreError(f"The job's input, {lost}, is missing; put it back, since the report compares with it.")
    if job.source.has_changed():
        progress.note("The input's files have been touched since the job ran; the report shows them as they are now.")


def _geometry(shown: ShownFrames) -> dict[str, Any]:
    layout = shown.job.source.layout
    return {"size": shown.size, "to_stored": shown.placement.matrix(), "canvas": within(layout.canvas, layout.display)}


def _listed(curves: Mapping[str, Mapping[int, float]], done: Sequence[int]) -> dict[str, list[float | None]]:
    """A value for each frame that is done, with None where there is none."""
    return {
        name: [round(value, 3) if math.isfinite(value := curve.get(index, math.nan)) else None for index in done]
        for name, curve in curves.items()
        if curve
    }


def _places(spots: Sequence[Spot], shown: ShownFrames) -> list[dict[str, Any]]:
    return [
        {
            "number": shown.job.numbers[spot.frame],
            "point": (spot.x * shown.size[0], spot.y * shown.size[1]),
            "box": detail_box(spot, shown.size),
            "score": round(spot.score, 3),
        }
        for spot in spots
    ]


def _write_page(page: Path, job: Job, data: dict[str, Any], layers: Layers) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "page"), autoescape=True)
    text = pages.get_template("page.html").stream(
        title=job.names.prefix.rstrip("._- ") or job.folder.name,
        total=job.source.count,
        spans=spans(data["numbers"]),
        facts=job_facts(job),
        legends=layers.legends(),
        data=data,
    )
    with atomic_write(page) as unfinished:
        text.dump(str(unfinished), encoding="utf-8")


def _note_what_is_left_out(entries: Mapping[int, Entry], count: int, shown: ShownFrames, progress: Progress) -> None:
    whole = sum(detail["box"][2:] == shown.size for entry in entries.values() for detail in entry["details"][:1])
    if whole < count:
        progress.note(
            f"Of {count} frames, the page has {whole} in true pixels and {len(entries) - whole} as compressed copies; "
            "--full-size gives them all in true pixels."
        )
