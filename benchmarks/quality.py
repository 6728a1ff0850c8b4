"""Score each preset on the generated scenes, beside the input and the best of ffmpeg's filters."""

from collections.abc import Sequence
from itertools import product

import mdcore
from benchmarks.cache import INPUT, Scores, peer_scores
from benchmarks.peers import PEERS
from benchmarks.scenes import BASIC_SCENES, render_clips
from benchmarks.score import Clip, against_truth, closeness
from benchmarks.table import Table, verdict

PSNR_OVER_PEER = {"wind": 3, "sprouts": 3, "street": 1, "flicker": 1, "slider": 8}
DRAFT_SCENES = ("wind", "sprouts", "slider")
LAYER_GAIN = 6


def checks(scene: str, preset: str, ours: Scores, given: Scores, peer: Scores) -> dict[str, bool]:
    """Each target in words, and whether it is met. The hard scenes and the paper preset have none."""
    if preset == "draft" and scene in DRAFT_SCENES:
        return {f"PSNR over {peer['psnr']:.1f}": ours["psnr"] > peer["psnr"]}
    if preset in ("draft", "paper") or scene not in BASIC_SCENES:
        return {}
    rival = given if scene == "calm" else peer
    psnr, worst = rival["psnr"] + PSNR_OVER_PEER.get(scene, -0.1), rival["worst"] - 1
    jitter = 1.8 if scene == "street" else 1.2
    return {
        f"PSNR {psnr:.2f}": ours["psnr"] >= psnr,
        f"worst {worst:.1f}": ours["worst"] >= worst,
        f"jitter {jitter}": ours["jitter"] <= jitter,
        "detail 0.97-1.03": 0.97 <= ours["detail"] <= 1.03,
    }


def _cell(scores: Scores) -> str:
    return "{psnr:5.2f} / {worst:4.1f} / {jitter:5.2f} / {detail:.3f}".format(**scores)


def run(
    scenes: Sequence[str], presets: Sequence[str], seeds: Sequence[int], size: tuple[int, int], frames: int
) -> None:
    title = f"Known truth, {size[0]}x{size[1]}, {frames} frames. Scores: PSNR / worst frame / jitter / detail."
    table = Table(title, {"Scene": 9, "Seed": 0, "Method": 10, "Scores": 29, "Targets": 56, "Verdict": 7})
    gains = []
    for scene, seed in product(scenes, seeds):
        source, truth = render_clips(scene, seed, *size, frames)
        ranking = peer_scores(PEERS, source, closeness, truth)
        best = max(ranking, key=lambda name: ranking[name]["psnr"])
        others = peer_scores([INPUT, best], source, against_truth, truth)
        for name, scores in others.items():
            table.row(scene, seed, name, _cell(scores), "", "")
        for preset in presets:
            result = mdcore.denoise(source, mdcore.Settings.model_validate({"preset": preset}))
            ours = against_truth(result.plate, truth)
            targets = checks(scene, preset, ours, others[INPUT], others[best])
            table.row(scene, seed, preset, _cell(ours), ", ".join(targets), verdict(targets))
            if scene == "wind":
                gains.append((seed, preset, *_other_layer(result.displacement, seed, size)))
    if gains:
        _print_gains(gains)


def _other_layer(displacement: Clip, seed: int, size: tuple[int, int]) -> tuple[float, float]:
    layer, truth = render_clips("wind", seed, *size, len(displacement), layer=1)
    return closeness(layer, truth)["psnr"], closeness(mdcore.apply(displacement, layer), truth)["psnr"]


def _print_gains(gains: list[tuple[int, str, float, float]]) -> None:
    title = "The pass from wind, applied to another layer with the same motion. PSNR in dB."
    table = Table(title, {"Seed": 0, "Preset": 7, "Before": 0, "After": 0, "Gain": 5, "Verdict": 15})
    for seed, preset, before, after in gains:
        targets = {f"gain {LAYER_GAIN}": after - before >= LAYER_GAIN} if preset in ("default", "best") else {}
        table.row(seed, preset, f"{before:.1f}", f"{after:.1f}", f"{after - before:+.1f}", verdict(targets))
