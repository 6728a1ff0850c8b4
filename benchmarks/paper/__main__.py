"""`python -m benchmarks.paper [PART...]`. Needs the bench extra."""

from collections.abc import Callable
from pathlib import Path

import click
from matplotlib.figure import Figure

from benchmarks.paper import figures
from benchmarks.paper.speed import large, speed

PARTS: dict[str, Callable[[], Figure | None]] = {
    "speed": speed,
    "signal": figures.canonical_signal,
    "filters": figures.filters,
    "convergence": figures.convergence,
    "beliefs": figures.one_pixel,
    "support": figures.support,
    "decoding": figures.decoding,
    "large": large,
}


@click.command(help="Time the paper preset and repeat the paper's comparisons.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--plots", type=click.Path(path_type=Path), default="docs/paper", help="The folder for the plots.")
def main(parts: tuple[str, ...], plots: Path) -> None:
    for name in parts or PARTS:
        print(PARTS[name].__doc__)
        if figure := PARTS[name]():
            plots.mkdir(parents=True, exist_ok=True)
            figure.savefig(plots / f"{name}.png", dpi=80)


main()
