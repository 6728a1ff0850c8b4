"""python -m benchmarks"""

import os
import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click

import mdcore
from benchmarks import best, farm, features, quality, real, speed, stages
from benchmarks.clips import FORMATS, Stock
from benchmarks.flows import FLOWS
from benchmarks.scenes import SCENES
from mdcore.compute.tasks import usable_cores
from mdcore.errors import MdcoreError

Size = tuple[int, int]
PRESETS = get_args(mdcore.Settings.model_fields["preset"].annotation)
EXISTING = click.Path(exists=True, path_type=Path)
POSITIVE = click.IntRange(1)


def _listed(flag: str, kind: click.ParamType, default: Iterable[object], text: str = "") -> Callable[[Any], Any]:
    """An option that takes values with commas between them."""

    def values(typed: str) -> list[Any]:
        return [kind(word.strip()) for word in typed.split(",")]

    choices = f"Any of {', '.join(kind.choices)}." if isinstance(kind, click.Choice) else ""
    typed = ",".join(map(str, default))
    return click.option(flag, type=values, metavar="A,B...", default=typed, help=f"{text} {choices}".strip())


def _size(typed: str) -> Size:
    if not (size := re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", typed.lower())):
        raise ValueError(f"{typed!r}; give a width and a height, such as 480x270.")
    return int(size[1]), int(size[2])


def size_option(default: str) -> Callable[[Any], Any]:
    return click.option("--size", type=_size, metavar="WxH", default=default)


presets_option = _listed("--presets", click.Choice(PRESETS), ("default", "draft"))
footage_option = click.option("--footage", type=EXISTING, help="A real clip, in place of generated frames.")
scratch_option = click.option("--scratch", type=EXISTING, help="A folder for the frames. Left out, the temporary one.")


@contextmanager
def _stock(size: Size, longest: int, footage: Path | None, scratch: Path | None) -> Iterator[Stock]:
    with tempfile.TemporaryDirectory(prefix="mdcore-benchmark-", dir=scratch) as folder:
        yield Stock(Path(folder), size, longest, footage)


@click.group(invoke_without_command=True, context_settings={"show_default": True, "max_content_width": 120})
@footage_option
@click.pass_context
def main(context: click.Context, footage: Path | None) -> None:
    """Print quality and speed beside ffmpeg. With no part named, run them all; `real` then needs --footage."""
    if not shutil.which("ffmpeg"):
        raise click.ClickException("The benchmarks compare with ffmpeg; install it, and put it on the PATH.")
    if footage and context.invoked_subcommand:
        raise click.UsageError(f"Put the footage after '{context.invoked_subcommand}'.")
    machine = f"{usable_cores()} of {os.cpu_count()} cores, {platform.platform()}"
    click.echo(f"mdcore {mdcore.__version__}, Python {platform.python_version()}, {machine}")
    if not context.invoked_subcommand:
        context.invoke(quality_part)
        context.invoke(best_part)
        if footage:
            context.invoke(real_part, clips=[footage])
        context.invoke(speed_part, footage=footage)
        context.invoke(features_part, footage=footage)
        context.invoke(farm_part, footage=footage)


@main.command("quality")
@_listed("--scenes", click.Choice(list(SCENES)), SCENES)
@presets_option
@_listed("--seeds", click.IntRange(0), [0])
@size_option("480x270")
@click.option("--frames", type=click.IntRange(2), default=64)
def quality_part(scenes: list[str], presets: list[str], seeds: list[int], size: Size, frames: int) -> None:
    """Scores on generated scenes whose truth is known."""
    quality.run(scenes, presets, seeds, size, frames)


@main.command("best")
@_listed("--seeds", click.IntRange(0), [0])
@size_option("480x270")
@click.option("--frames", type=click.IntRange(2), default=64)
def best_part(seeds: list[int], size: Size, frames: int) -> None:
    """The best preset against the default."""
    best.run(seeds, size, frames)


preset_option = click.option("--preset", type=click.Choice(PRESETS), default="default")
width_option = click.option("--width", type=click.IntRange(0), default=480, help="At most. 0 is the clip's own.")
length_option = click.option("--frames", type=click.IntRange(3), default=48, help="How many, from the clip's start.")
FOLDER = click.Path(file_okay=False, path_type=Path)


@main.command("real")
@click.argument("clips", type=EXISTING, nargs=-1, required=True)
@preset_option
@click.option("--flow", type=click.Choice(list(FLOWS)), default="own")
@width_option
@length_option
@click.option("--step", type=POSITIVE, default=1, help="Take every Nth frame, to make a time-lapse of video.")
@click.option("--sheets", type=FOLDER, help="Write a picture of each clip's result here.")
def real_part(clips: list[Path], preset: str, **trial: Any) -> None:
    """Scores on real clips: folders of stills, folders of those, or movies.

    NAME.background.png beside a clip is its empty scene.
    """
    real.run(clips, real.Trial(mdcore.Settings.model_validate({"preset": preset}), **trial))


@main.command("stages")
@click.argument("clip", type=EXISTING)
@click.argument("index", type=click.IntRange(0))
@click.argument("folder", type=FOLDER)
@width_option
@length_option
def stages_part(clip: Path, index: int, folder: Path, width: int, frames: int) -> None:
    """Write into FOLDER a picture of each stage's result, for the frame INDEX of CLIP, counted from 0."""
    source = real.load(clip, frames, width)
    if index >= len(source):
        raise click.BadParameter(f"{index}; {len(source)} frames were read.", param_hint="INDEX")
    stages.run(source, mdcore.Settings(), index, folder)


@main.command("speed")
@footage_option
@size_option("1920x1080")
@_listed("--frames", POSITIVE, [60], "The clip's length. Past 60, its frames play back and forth.")
@presets_option
@_listed("--formats", click.Choice(FORMATS), ["tiff"])
@_listed("--threads", click.IntRange(0), [0], "0 is all cores.")
@click.option("--peer/--no-peer", default=True, help="Also time ffmpeg's median: TIFF to TIFF, and JPEG to H.264.")
@scratch_option
def speed_part(footage: Path | None, size: Size, frames: list[int], scratch: Path | None, **choices: Any) -> None:
    """Frames a second and peak memory of mdcore denoise."""
    with _stock(size, max(frames), footage, scratch) as stock:
        speed.run(stock, frames, **choices)


@main.command("features")
@footage_option
@size_option("1920x1080")
@click.option("--frames", type=POSITIVE, default=60, help="The clip's length.")
@click.option("--format", "kind", type=click.Choice(FORMATS), default="tiff")
@_listed("--only", click.Choice(features.FEATURES), features.FEATURES)
@scratch_option
def features_part(
    footage: Path | None, size: Size, frames: int, kind: str, only: list[str], scratch: Path | None
) -> None:
    """Times of compiling, start-up, a preview, masks, apply, report, select, movies and the Python API."""
    with _stock(size, frames, footage, scratch) as stock:
        features.run(stock, frames, kind, only)


@main.command("farm")
@footage_option
@size_option("1920x1080")
@click.option("--frames", type=POSITIVE, default=400, help="The clip's length.")
@click.option("--format", "kind", type=click.Choice(FORMATS), default="tiff")
@click.option("--tasks", type=click.IntRange(0), default=8, help="For the CPU times, at --size. 0 leaves those out.")
@click.option("--shot-size", type=_size, metavar="WxH", default="3840x2160", help="For the projection.")
@_listed("--machines", click.IntRange(0), (10, 50), "For the projection. 0 leaves it out.")
@scratch_option
def farm_part(
    footage: Path | None,
    size: Size,
    frames: int,
    kind: str,
    tasks: int,
    shot_size: Size,
    machines: list[int],
    scratch: Path | None,
) -> None:
    """CPU time of a farm's steps against a local run, and a projection of a shot's wall time."""
    if tasks:
        with _stock(size, frames, footage, scratch) as stock:
            farm.overhead(stock, kind, frames, tasks)
    if counts := [count for count in machines if count]:
        with _stock(shot_size, frames, footage, scratch) as stock:
            farm.projection(stock, kind, frames, counts)


if __name__ == "__main__":
    try:
        main()
    except MdcoreError as error:
        raise SystemExit(f"Error: {error}") from None
