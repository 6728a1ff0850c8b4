"""What the best preset gains over the default, and what that costs."""

import time
from collections.abc import Sequence

import numpy as np

import mdcore
from benchmarks.cache import Scores
from benchmarks.scenes import BASIC_SCENES, render_clips
from benchmarks.score import Clip, against_truth
from benchmarks.table import Table, verdict

GAIN, TIMES_SLOWER = 0.5, 4


def _scored(source: Clip, truth: Clip, preset: str) -> Scores:
    start = time.process_time()
    plate = mdcore.denoise(source, mdcore.Settings.model_validate({"preset": preset})).plate
    return {"seconds": time.process_time() - start} | against_truth(plate, truth)


def checks(default: list[Scores], best: list[Scores]) -> dict[str, bool]:
    """Each target in words, and whether it is met over all the scenes."""
    gain = np.mean([ours["psnr"] - theirs["psnr"] for ours, theirs in zip(best, default, strict=True)])
    slower = sum(scores["seconds"] for scores in best) / sum(scores["seconds"] for scores in default)
    steadier = all(ours["jitter"] <= theirs["jitter"] for ours, theirs in zip(best, default, strict=True))
    return {
        f"gains {gain:.2f} dB of {GAIN}": bool(gain >= GAIN),
        "no more jitter": steadier,
        f"takes {slower:.1f}x of {TIMES_SLOWER}": slower <= TIMES_SLOWER,
    }


def run(seeds: Sequence[int], size: tuple[int, int], frames: int) -> None:
    title = f"best against default, {size[0]}x{size[1]}, {frames} frames. Scores: PSNR / jitter / CPU seconds."
    columns = ("default", "best")
    for preset in ("default", "best"):
        _scored(*render_clips("wind", 0, 64, 36, 4), preset)  # compiles the kernels
    for seed in seeds:
        table, rows = Table(title, {"Scene": 9, "Seed": 0} | dict.fromkeys(columns, 21)), []
        for scene in BASIC_SCENES:
            clips = render_clips(scene, seed, *size, frames)
            rows.append((_scored(*clips, "default"), _scored(*clips, "best")))
            table.row(scene, seed, *("{psnr:.2f} / {jitter:.3f} / {seconds:.0f}".format(**cell) for cell in rows[-1]))
        targets = checks([row[0] for row in rows], [row[-1] for row in rows])
        print(f"\nOver the scenes, best {', '.join(targets)}: {verdict(targets)}")
